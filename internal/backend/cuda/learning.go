package cuda

import (
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cuda/driver"
	"github.com/graphfold/graphfold/internal/backend/cuda/kernel"
)

// Loss implements backend.Backend.
func (b *Backend) Loss(kind backend.Loss, total, grad, outputs backend.Matrix, labels backend.Labels, scale float32) {
	defer b.enter().leave()
	const warp = 32
	threads, losses := min(ceilDiv(outputs.Cols, warp)*warp, kernel.Threads), b.borrowFloats(1, outputs.Rows)
	launch(b, driver.Shape{Blocks: [2]int{outputs.Rows, 1}, Threads: [2]int{threads, 1}, SharedBytes: 4 * threads}, kernel.RowLosses{
		Grad: matrix(grad), Outputs: matrix(outputs), Labels: matrix(labels.Values), Weights: matrix(labels.Weights), Sides: matrix(labels.Sides),
		Losses: losses, Kind: int32(kind), Cols: int32(outputs.Cols), Scale: scale,
	})
	b.addUp(kernel.Totals{Scalar: floats(total), Terms: losses, TermCount: int32(outputs.Rows), Scale: scale})
}

// Adam implements backend.Backend.
func (b *Backend) Adam(weight, grad, first, second backend.Matrix, step backend.AdamStep) {
	defer b.enter().leave()
	cols := size(weight).Cols
	rate, rootScale := step.Corrected()
	launch(b, flat(int(cols)/4), kernel.Adam{
		Weight: matrix(weight), Grad: matrix(grad), First: matrix(first), Second: matrix(second), Rounded: matrix(twin(weight)), Cols: cols,
		FirstGain: float32(1 - step.Beta1), SecondGain: float32(1 - step.Beta2), Rate: rate, RootScale: rootScale, Epsilon: float32(step.Epsilon),
		Decay: float32(step.Decay),
	})
}
