package dense

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/graphfold/graphfold/internal/backend"
)

// FromCells widens rows × cols cells.
func FromCells(rows, cols int, cells []float32) *mat.Dense {
	wide := make([]float64, len(cells))
	for i, x := range cells {
		wide[i] = float64(x)
	}
	return mat.NewDense(rows, cols, wide)
}

// Cells returns a's rows in float32.
func Cells(a mat.Matrix) []float32 {
	rows, cols := a.Dims()
	cells := make([]float32, 0, rows*cols)
	for i := range rows {
		for j := range cols {
			cells = append(cells, float32(a.At(i, j)))
		}
	}
	return cells
}

// Mul returns a·b.
func Mul(a, b mat.Matrix) *mat.Dense {
	var product mat.Dense
	product.Mul(a, b)
	return &product
}

// Identity returns the identity matrix.
func Identity(n int) *mat.Dense {
	return mat.DenseCopyOf(mat.NewDiagDense(n, slices.Repeat([]float64{1}, n)))
}

// Random returns seeded normal cells.
func Random(rows, cols int, seed uint64) *mat.Dense {
	rng, a := rand.New(rand.NewPCG(seed, 0)), mat.NewDense(rows, cols, nil)
	a.Apply(func(_, _ int, _ float64) float64 { return rng.NormFloat64() }, a)
	return a
}

// Eigen returns the largest eigenvalues of a symmetric matrix, in descending order, and their vectors as
// columns. It keeps at most so many, and only those over a share of the first. A zero matrix gives one, which is 0.
func Eigen(symmetric *mat.Dense, most int, share float64) (values []float64, vectors *mat.Dense) {
	n, _ := symmetric.Dims()
	var eigen mat.EigenSym
	var all mat.Dense
	if sum := mat.Sum(symmetric); sum-sum != 0 || !eigen.Factorize(mat.NewSymDense(n, mat.DenseCopyOf(symmetric).RawMatrix().Data), true) {
		panic(backend.Failure{Err: errors.New("the nodes' vectors overflowed; features or weights of edges may be far from any that the model was trained on")})
	}
	eigen.VectorsTo(&all)
	ascending := eigen.Values(nil)
	for i := n - 1; i >= max(n-most, 0) && (values == nil || ascending[i] > share*values[0]); i-- {
		values = append(values, max(ascending[i], 0))
	}
	vectors = mat.NewDense(n, len(values), nil)
	vectors.Apply(func(i, j int, _ float64) float64 { return all.At(i, n-1-j) }, vectors)
	return values, vectors
}

// OverRoots divides each column of a, in place, by the root of its value. One whose value is 0 becomes 0.
func OverRoots(a *mat.Dense, values []float64) *mat.Dense {
	a.Apply(func(_, j int, x float64) float64 {
		if values[j] == 0 {
			return 0
		}
		return x / math.Sqrt(values[j])
	}, a)
	return a
}

// Whitener returns w such that wᵀ·gram·w is the identity, on the directions that gram has to within a share of its largest.
func Whitener(gram *mat.Dense, share float64) *mat.Dense {
	values, vectors := Eigen(gram, math.MaxInt, share)
	return OverRoots(vectors, values)
}

// SVD returns a ≈ u·diag(√squares)·vᵀ, from the Gram matrix of a's shorter side. It keeps
// at most so many singular values, and only those over a share of the first.
func SVD(a mat.Matrix, most int, share float64) (u *mat.Dense, squares []float64, v *mat.Dense) {
	if rows, cols := a.Dims(); rows < cols {
		v, squares, u = SVD(a.T(), most, share)
		return u, squares, v
	}
	squares, v = Eigen(Mul(a.T(), a), most, share*share)
	return OverRoots(Mul(a, v), squares), squares, v
}
