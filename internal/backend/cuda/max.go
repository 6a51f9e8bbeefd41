package cuda

import (
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cuda/kernel"
)

// Max implements backend.Backend.
func (b *Backend) Max(dst, winners, x backend.Matrix, in *graph.Sparse) {
	defer b.enter().leave()
	s := size(dst)
	launch(b, spread[kernel.Max](b, s.Cols, in.Rows(), 0, 0), kernel.Max{Dst: matrix(dst), Winners: matrix(winners), X: matrix(x), In: b.segments(in), Size: s})
}

// MaxBack implements backend.Backend.
func (b *Backend) MaxBack(x, grad, winners backend.Matrix, in *graph.Sparse) {
	defer b.enter().leave()
	w, s := b.sparse(backend.Links{In: in, Segments: true}, byColumn), size(x)
	launch(b, spread[kernel.MaxBack](b, s.Cols, int(w.RunCount), int(w.HubCount), 1), kernel.MaxBack{
		Dst: matrix(x), Grad: matrix(grad), Winners: matrix(winners), Wiring: w, Size: s,
	})
}
