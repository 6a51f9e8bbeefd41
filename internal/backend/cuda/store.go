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
	a, _ := x.(*backend.Activation)
	if a != nil {
		x = a.X
	}
	if src, stored := x.(backend.Matrix); stored {
		b.activate(dst, src, backend.Matrix{}, a, false)
	} else if bias := b.storeUnbiased(dst, x); a != nil || bias.Exists() {
		b.activate(dst, dst, bias, a, false)
	}
}

// storeUnbiased returns a bias that it left out, for the next pass over dst to add.
func (b *Backend) storeUnbiased(dst backend.Matrix, x backend.Rows) (bias backend.Matrix) {
	switch x := x.(type) {
	case backend.Matrix, *backend.Activation:
		b.store(dst, x)
	case *backend.Product:
		b.product(dst, x, false)
		return x.Bias
	case *backend.Sum:
		bias = b.storeUnbiased(dst, x.Terms[0])
		for _, term := range x.Terms[1:] {
			b.add(dst, term)
		}
	case *backend.Gather:
		b.gather(dst, x, false)
	case *backend.Shift:
		b.shift(dst, x, false)
	case *backend.NormGradient:
		s := size(x)
		launch(b, overRows[kernel.NormBack](b, s, 0), kernel.NormBack{
			Dst: matrix(dst), Grad: matrix(x.Grad), Src: matrix(x.X), Slope: x.Slope, Size: s,
			Count: b.count(x.Count), Affine: floats(x.Affine), Weight: floats(x.Weight), Bias: floats(x.Bias),
		})
	default:
		panic(fmt.Sprintf("cuda: unknown expression %T", x))
	}
	return bias
}

// add adds x to dst.
func (b *Backend) add(dst backend.Matrix, x backend.Rows) {
	switch x := x.(type) {
	case *backend.Gather:
		b.gather(dst, x, true)
		return
	case *backend.Shift:
		b.shift(dst, x, true)
		return
	case *backend.Product:
		if !x.Bias.Exists() {
			b.product(dst, x, true)
			return
		}
	}
	src, a, ok := backend.Gatherable(x)
	if !ok {
		src, a = b.borrow(x, dst.Half), nil
		b.store(src, x)
	}
	b.activate(dst, src, backend.Matrix{}, a, true)
}

func (b *Backend) shift(dst backend.Matrix, x *backend.Shift, add bool) {
	src, stored := x.X.(backend.Matrix)
	if !stored {
		src = b.borrow(x.X, dst.Half)
		b.store(src, x.X)
	}
	s := size(dst)
	launch(b, overRows[kernel.Shift](b, s, 0), kernel.Shift{
		Dst: matrix(dst), Src: matrix(src), Size: s, By: int32(x.By), First: int32(max(x.By, 0)), End: int32(min(x.By+src.Cols, x.Cols)), Add: flag(add),
	})
}

func (b *Backend) activate(dst, src, bias backend.Matrix, a *backend.Activation, add bool) {
	s := size(dst)
	launch(b, overRows[kernel.Activate](b, s, 0), kernel.Activate{
		Dst: matrix(dst), Src: matrix(src), Bias: floats(bias), Act: activation(a), Size: s, Add: flag(add),
	})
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

// PassBack implements backend.Backend.
func (b *Backend) PassBack(x backend.Rows, grad backend.Matrix, to backend.Sink) {
	defer b.enter().leave()
	if stored, a, _ := backend.Gatherable(x); a != nil {
		b.carry(to, grad, stored, a)
	} else {
		b.activate(to.Grad, grad, backend.Matrix{}, nil, to.Add)
	}
}

// carry takes the gradient of an activation of stored rows to its sink.
func (b *Backend) carry(to backend.Sink, grad, stored backend.Matrix, a *backend.Activation) {
	s := size(a)
	shape := overRows[kernel.Carry](b, s, 2)
	var sums kernel.Totals
	if a.Affine.Exists() {
		sums = toNorm(b.shares(shape, 2, s.Cols), to, a)
	}
	launch(b, shape, kernel.Carry{Dst: matrix(to.Grad), Grad: matrix(grad), Src: matrix(stored), Act: activation(a), Shares: sums.Shares, Size: s})
	b.addUp(sums)
}

// toNorm sends the first two of the sums to the normalisation in a, if there is one.
func toNorm(sums kernel.Totals, to backend.Sink, a *backend.Activation) kernel.Totals {
	if a != nil && a.Affine.Exists() {
		sums.Bias, sums.Weight, sums.Affine = floats(to.Bias), floats(to.Weight), floats(a.Affine)
	}
	return sums
}
