package cpu

import (
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
)

// Adam implements backend.Backend.
func (b *Backend) Adam(weight, grad, first, second backend.Matrix, step backend.AdamStep) {
	const perTask = 1 << 14
	_, cols := shape(weight)
	rate, rootScale := step.Corrected()
	b.team.each(ceilDiv(cols, perTask), func(_, task int) {
		col := task * perTask
		b.kernels.Adam(kernel.Adam{
			Weight: row(weight, 0)[col:], Grad: row(grad, 0)[col:], First: row(first, 0)[col:], Second: row(second, 0)[col:],
			Cols: min(perTask, cols-col), FirstGain: float32(1 - step.Beta1), SecondGain: float32(1 - step.Beta2),
			Rate: rate, RootScale: rootScale, Epsilon: float32(step.Epsilon), Decay: float32(step.Decay),
		})
	})
}
