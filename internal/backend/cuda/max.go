package cuda

import (
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cuda/driver"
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

// Largest implements backend.Backend.
func (b *Backend) Largest(dst backend.Matrix, x backend.Rows) {
	defer b.enter().leave()
	const threads = 64
	stored := b.borrow(x, false)
	b.store(stored, x)
	launch(b, driver.Shape{Blocks: [2]int{dst.Rows, 1}, Threads: [2]int{threads, 1}, SharedBytes: 4 * threads},
		kernel.Largest{Dst: matrix(dst), X: matrix(stored), Cols: int32(stored.Cols)})
}
