package cpu

import (
	"math"
	"math/rand/v2"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
)

// activation puts a in the kernels' terms. A nil a gives the zero value.
func (b *Backend) activation(a *backend.Activation) kernel.Activation {
	if a == nil {
		return kernel.Activation{}
	}
	_, cols := shape(a)
	act := kernel.Activation{Scale: b.oneRow(cols), Shift: b.zeroRow(cols), Slope: a.Slope}
	if a.Affine.Exists() {
		act.Scale, act.Shift = row(a.Affine, backend.AffineScale), row(a.Affine, backend.AffineShift)
	}
	if rate := float64(a.Dropout.Rate); rate > 0 {
		act.Threshold, act.Boost = int32(math.MinInt32+rate*(1<<32)), float32(1/(1-rate))
		act.ColumnKeys = make([]uint32, cols)
		keys := rand.NewPCG(a.Dropout.Key, 0)
		for i := range act.ColumnKeys {
			act.ColumnKeys[i] = uint32(keys.Uint64())
		}
	}
	return act
}

func (b *Backend) activationSource(a *backend.Activation, k blocking) source {
	_, cols := shape(a)
	input, act := b.source(a.X, k), b.activation(a)
	return func(s span, space kernel.Block) kernel.Block {
		b.kernels.Activate(kernel.Activate{Dst: space, Src: input(s, space), Rows: s.rows, Cols: cols, FirstRow: s.first, Act: act})
		return space
	}
}

// sink carries a gradient through the activation that an operation read, while
// each block is still in the cache.
type sink struct {
	kernels *kernel.Set // nil if there is no such activation
	grad    kernel.Block
	input   kernel.Block
	act     kernel.Activation
	mean    []float32
	sums    partials
	affine  backend.Matrix // optional
	norm    backend.Sink
}

func (b *Backend) sink(to backend.Sink, x backend.Rows, k blocking) *sink {
	stored, a, ok := backend.Gatherable(x)
	if !ok || a == nil || !to.Grad.Exists() {
		return &sink{grad: block(to.Grad)}
	}
	_, cols := shape(a)
	mean, sums := b.zeroRow(cols), block(b.scratch.Matrix(2, cols)).Data
	if a.Affine.Exists() {
		mean = row(a.Affine, backend.AffineMean)
	}
	return &sink{b.kernels, block(to.Grad), block(stored), b.activation(a), mean, b.partialsOf(sums, k.count()), a.Affine, to}
}

// finish is called when all of the gradient has been carried.
func (b *Backend) finish(to *sink) {
	if !to.affine.Exists() {
		return
	}
	b.addUp(to.sums)
	cross, weightGrad := to.sums.total[copy(row(to.norm.Bias, 0), to.sums.total):], row(to.norm.Weight, 0)
	for col, inverse := range row(to.affine, backend.AffineInverseDeviation) {
		weightGrad[col] = cross[col] * inverse
	}
}

// carry is called when some columns of the span's rows of grad have been written.
func (to *sink) carry(s span, col, cols int) {
	if to.kernels == nil {
		return
	}
	act, sums := to.act, to.sums.share(s.index)[col:]
	act.Scale, act.Shift = act.Scale[col:], act.Shift[col:]
	if act.ColumnKeys != nil {
		act.ColumnKeys = act.ColumnKeys[col:]
	}
	to.kernels.ActivateBack(kernel.ActivateBack{
		Grad: to.grad.At(s.first, col), Src: to.input.At(s.first, col), Rows: s.rows, Cols: cols, FirstRow: s.first,
		Act: act, Mean: to.mean[col:], Sum: cleared(sums[:cols]), Cross: cleared(sums[len(to.mean):][:cols]),
	})
}
