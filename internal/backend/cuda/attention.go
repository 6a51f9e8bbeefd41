package cuda

import (
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cuda/kernel"
)

// Softmax implements backend.Backend.
func (b *Backend) Softmax(weights backend.Matrix, scores backend.Rows, in *graph.Sparse, scale float32) {
	defer b.enter().leave()
	stored := b.borrow(scores, false)
	b.store(stored, scores)
	launch(b, flat(in.Rows()), kernel.Softmax{Weights: floats(weights), Scores: floats(stored), In: b.segments(in), Scale: scale})
}

// SoftmaxBack implements backend.Backend.
func (b *Backend) SoftmaxBack(grad, weights backend.Matrix, in *graph.Sparse, scale float32) {
	defer b.enter().leave()
	launch(b, flat(in.Rows()), kernel.SoftmaxBack{Grad: floats(grad), Weights: floats(weights), In: b.segments(in), Scale: scale})
}

// WeightsBack implements backend.Backend.
func (b *Backend) WeightsBack(g *backend.Gather, grad backend.Matrix, weights backend.Sink) {
	defer b.enter().leave()
	cols := size(g).Cols
	shape := adding(cols, 0, 1)
	shape.Blocks = [2]int{ceilDiv(len(g.In.Index), shape.Threads[1]), 1}
	launch(b, shape, kernel.Dots{
		Dst: floats(weights.Grad), Grad: matrix(grad), X: matrix(g.X.(backend.Matrix)), In: b.segments(g.In), Cols: cols, Add: flag(weights.Add),
	})
}
