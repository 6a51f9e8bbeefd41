package cpu

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
)

// mix makes the same matrices for one seed, and leaves the type of each to half.
type mix struct {
	*Backend
	rng      *rand.Rand
	half     func() bool
	matrices []backend.Matrix
}

// random fills a matrix with sixteenths, which either type holds exactly.
func (m *mix) random(rows, cols int, half bool) backend.Matrix {
	matrix, cells := m.Arena().Like(backend.Matrix{Rows: rows, Cols: cols, Half: half}), make([]float32, rows*cols)
	for i := range cells {
		cells[i] = float32(m.rng.IntN(65)-32) / 16
	}
	m.Upload(matrix, cells)
	m.matrices = append(m.matrices, matrix)
	return matrix
}

func (m *mix) either(rows, cols int) backend.Matrix { return m.random(rows, cols, m.half()) }
func (m *mix) full(rows, cols int) backend.Matrix   { return m.random(rows, cols, false) }

// sparse gives each row two entries, whose kinds are taken in turn.
func (m *mix) sparse(rows, kinds int) *graph.Sparse {
	in := new(graph.Sparse)
	in.Reset(rows)
	for row := range rows {
		from := m.rng.Int32N(int32(rows - 1))
		in.AddEdge(from, int32(2*row%kinds), 0.5)
		in.AddEdge(from+1, int32((2*row+1)%kinds), 1)
		in.EndRow()
	}
	return in
}

// runAll runs each operation on matrices of its own, and returns them all, with their padding.
func (m *mix) runAll() (results [][]float32) {
	const rows, cols = 53, 37
	m.Arena().Reset()
	x, none := func() backend.Matrix { return m.either(rows, cols) }, backend.Matrix{}
	affine := func() backend.Matrix { return m.full(backend.AffineRows, cols) }
	sink := func(add bool) backend.Sink {
		return backend.Sink{Grad: x(), Add: add, Weight: m.full(1, cols), Bias: m.full(1, cols)}
	}
	normGradient := func() backend.Rows {
		return &backend.NormGradient{Sink: sink(false), X: x(), Count: m.oneRow(rows), Affine: affine(), Slope: 0.5}
	}
	for _, kinds := range []int{3, 2 * fewKinds} {
		for _, add := range []bool{false, true} {
			var input backend.Rows = x()
			if !add {
				input = &backend.Activation{X: input, Affine: affine(), Slope: 0.25, Dropout: backend.Dropout{Rate: 0.5, Key: 1}}
			}
			g := &backend.Gather{X: input, In: m.sparse(rows, kinds), Self: m.sparse(rows, 1), Eps: m.full(1, 1), Edge: m.either(kinds, cols)}
			p := &backend.Product{X: input, Weight: m.full(cols, cols), Bias: m.full(1, cols)}
			for _, expression := range []backend.Rows{
				input, g, p, normGradient(), &backend.Sum{Terms: []backend.Rows{x(), g, x(), p}}, &backend.Shift{X: input, By: 3, Cols: cols},
			} {
				m.Store(x(), expression)
			}
			m.GatherBack(g, x(), m.either(kinds, cols), m.full(1, 1), sink(add))
			m.ProductBack(p, x(), m.full(cols, cols), m.full(1, cols), sink(add))
			m.ProductBack(p, normGradient(), m.full(cols, cols), none, sink(add))
			m.PassBack(input, x(), sink(add))
		}
	}
	m.StoreAndFit(x(), x(), m.oneRow(rows), backend.Norm{
		Weight: m.full(1, cols), Bias: m.full(1, cols), Mean: m.full(1, cols), Variance: m.full(1, cols), Affine: affine(),
	})
	in, winners, weights := m.sparse(rows, 2*rows), m.full(rows, cols), m.full(2*rows, 1)
	m.Max(x(), winners, x(), in)
	m.MaxBack(x(), x(), winners, in)
	m.Softmax(weights, m.either(2*rows, 1), in, 1)
	m.SoftmaxBack(m.either(2*rows, 1), weights, in, 1)
	for _, add := range []bool{false, true} {
		m.WeightsBack(&backend.Gather{X: x(), In: in, Weights: weights}, x(), backend.Sink{Grad: m.either(2*rows, 1), Add: add})
	}
	m.Loss(backend.SquaredError, m.full(1, 1), x(), m.full(rows, cols), backend.Labels{Values: m.full(rows, cols)}, 0.3)

	for _, matrix := range m.matrices {
		matrix.Cols = backend.Pad(matrix.Cols)
		cells := make([]float32, matrix.Rows*matrix.Cols)
		m.Download(cells, matrix)
		results = append(results, cells)
	}
	return results
}

// The common suite has all activations Half or none.
func TestAnyMixOfTypesDiffersOnlyByRounding(t *testing.T) {
	eachBackend(t, backend.BF16, 2, func(t *testing.T, device *Backend) {
		run := func(half func() bool) [][]float32 {
			return (&mix{Backend: device, rng: rand.New(rand.NewPCG(1, 1)), half: half}).runAll()
		}
		want, coin := run(func() bool { return false }), rand.New(rand.NewPCG(2, 2))
		for range 40 {
			for i, got := range run(func() bool { return coin.IntN(2) == 0 }) {
				var off, length float64
				for j, x := range want[i] {
					off, length = math.Hypot(off, float64(got[j]-x)), math.Hypot(length, float64(x))
				}
				if !(off <= 0x1p-7*length) { // two roundings at the most
					t.Fatalf("matrix %d is off by %g of its length", i, off/length)
				}
			}
		}
	})
}

func TestNaNSurvivesEveryProduct(t *testing.T) {
	eachBackend(t, backend.BF16, 1, func(t *testing.T, device *Backend) {
		for _, half := range []bool{false, true} {
			m := &mix{Backend: device, rng: rand.New(rand.NewPCG(1, 1))}
			x, y, xGrad, weightGrad := m.random(1, 1, half), m.random(1, 1, half), m.random(1, 1, half), m.full(1, 1)
			p, cell := &backend.Product{X: x, Weight: m.full(1, 1)}, []float32{math.Float32frombits(0x7F800001)} // cut short, it is infinity
			m.Upload(p.Weight, cell)
			m.Store(y, p)
			m.ProductBack(p, y, weightGrad, backend.Matrix{}, backend.Sink{Grad: xGrad})
			for name, result := range map[string]backend.Matrix{"output": y, "input's gradient": xGrad, "weight's gradient": weightGrad} {
				if m.Download(cell, result); !math.IsNaN(float64(cell[0])) {
					t.Errorf("half=%t: the %s is %g", half, name, cell[0])
				}
			}
		}
	})
}

func TestTheNameWarnsWhereBF16IsNoFaster(t *testing.T) {
	for _, p := range []backend.Precision{backend.F32, backend.BF16} {
		eachBackend(t, p, 1, func(t *testing.T, device *Backend) {
			name, want := device.Traits().Name, p == backend.BF16 && !device.kernels.FastPairs
			if strings.Contains(name, "will not be faster") != want {
				t.Errorf("the name is %q", name)
			}
		})
	}
}

func TestOnlyTF32IsRefused(t *testing.T) {
	for _, p := range []backend.Precision{backend.F32, backend.TF32, backend.BF16} {
		if err := (Device{}).Check(p); (err != nil) != (p == backend.TF32) {
			t.Errorf("%v: got %v", p, err)
		}
	}
}
