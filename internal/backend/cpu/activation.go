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
