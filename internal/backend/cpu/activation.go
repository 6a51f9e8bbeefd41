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
	grad  kernel.Block
	carry func(span) // call it when the span's rows of grad are written
	sums  partials   // add them up at the end
}

func (b *Backend) sink(to backend.Sink, input backend.Rows, k blocking) sink {
	out := sink{grad: block(to.Grad), carry: func(span) {}}
	stored, a, ok := backend.Gatherable(input)
	if !ok || a == nil || !to.Grad.Exists() {
		return out
	}
	_, cols := shape(a)
	args := kernel.ActivateBack{Cols: cols, Act: b.activation(a), Mean: b.zeroRow(cols)}
	total := b.temporary(1, 2*cols).Data[:2*cols]
	if a.Affine.Exists() {
		args.Mean, total = row(a.Affine, backend.AffineMean), block(to.Sums).Data
	}
	out.sums = b.partialsOf(total, k)
	grad, sums := out.grad, out.sums
	out.carry = func(s span) {
		args, share := args, sums.start(s)
		args.Grad, args.Src, args.Rows, args.FirstRow = s.of(grad), s.of(block(stored)), s.rows, s.first
		args.Sum, args.Cross = share[:cols], share[cols:]
		b.kernels.ActivateBack(args)
	}
	return out
}
