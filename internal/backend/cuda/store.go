package cuda

import (
	"fmt"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cuda/kernel"
)

// Store implements backend.Backend.
func (b *Backend) Store(dst backend.Matrix, x backend.Rows) {
	defer b.enter().leave()
	b.store(dst, x)
}

func (b *Backend) store(dst backend.Matrix, x backend.Rows) {
	switch x := x.(type) {
	case backend.Matrix, *backend.Product:
		b.activate(dst, x, nil)
	case *backend.Activation:
		b.activate(dst, x.X, x)
	case *backend.Gather:
		b.gather(dst, x)
	case *backend.NormGradient:
		s := size(x)
		launch(b, overRows[kernel.NormBack](b, s, 0), kernel.NormBack{
			Dst: matrix(dst), Grad: matrix(x.Grad), Src: matrix(x.X), Size: s,
			Count: b.count(x.Count), Affine: floats(x.Affine), Weight: floats(x.Weight), Bias: floats(x.Bias),
		})
	default:
		panic(fmt.Sprintf("cuda: unknown expression %T", x))
	}
}

// activate stores a of x, where a may be nil. A product's bias is added in the same pass.
func (b *Backend) activate(dst backend.Matrix, x backend.Rows, a *backend.Activation) {
	src, stored := x.(backend.Matrix)
	var bias backend.Matrix
	if !stored {
		src, bias = dst, b.storeUnbiased(dst, x)
	}
	if s := size(dst); stored || a != nil || bias.Exists() {
		launch(b, overRows[kernel.Activate](b, s, 0), kernel.Activate{Dst: matrix(dst), Src: matrix(src), Bias: floats(bias), Act: activation(a), Size: s})
	}
}

// storeUnbiased returns the bias that it left out, if x has one.
func (b *Backend) storeUnbiased(dst backend.Matrix, x backend.Rows) backend.Matrix {
	p, ok := x.(*backend.Product)
	if !ok {
		b.store(dst, x)
		return backend.Matrix{}
	}
	b.multiply(dst, factor{Matrix: b.operand(p.X, backend.Matrix{})}, factor{Matrix: b.weight(p)})
	return p.Bias
}

// activation puts a in the kernels' terms. A nil a changes nothing.
func activation(a *backend.Activation) kernel.Activation {
	if a == nil {
		return kernel.Activation{Boost: 1, Slope: 1}
	}
	rate := float64(a.Dropout.Rate)
	return kernel.Activation{
		Affine: floats(a.Affine), Slope: a.Slope, Key: a.Dropout.Key, Threshold: uint32(rate * (1 << 32)), Boost: float32(1 / (1 - rate)),
	}
}

// carry takes the gradient of x on through its activation, if it is one.
func (b *Backend) carry(to backend.Sink, x backend.Rows) {
	stored, a, ok := backend.Gatherable(x)
	if !ok || a == nil {
		return
	}
	s := size(x)
	shape := overRows[kernel.Carry](b, s, 2)
	var sums kernel.Totals
	if a.Affine.Exists() {
		sums = toNorm(b.shares(shape, 2, s.Cols), to, a)
	}
	launch(b, shape, kernel.Carry{Grad: matrix(to.Grad), Src: matrix(stored), Act: activation(a), Shares: sums.Shares, Size: s})
	b.addUp(sums)
}

// toNorm sends the first two of the sums to the normalisation in a, if there is one.
func toNorm(sums kernel.Totals, to backend.Sink, a *backend.Activation) kernel.Totals {
	if a != nil && a.Affine.Exists() {
		sums.Bias, sums.Weight, sums.Affine = floats(to.Bias), floats(to.Weight), floats(a.Affine)
	}
	return sums
}
