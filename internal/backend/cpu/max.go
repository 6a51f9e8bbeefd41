package cpu

import (
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
)

// Max implements backend.Backend.
func (b *Backend) Max(dst, winners, x backend.Matrix, in *graph.Sparse) {
	rows, cols := shape(dst)
	b.eachBlock(blocksOf(rows), func(s span) {
		b.kernels.Max(kernel.Max{Dst: s.of(block(dst)), Winners: s.of(block(winners)), Src: block(x), Rows: s.rows, Cols: cols, Entries: entries(in, s)})
	})
}

// MaxBack implements backend.Backend. Many rows may have one winner, so each thread owns some columns.
func (b *Backend) MaxBack(x, grad, winners backend.Matrix, _ *graph.Sparse) {
	b.scratch.Reset()
	if x.Rows == 0 {
		return
	}
	rows, cols := shape(grad)
	dst, upstream, from, standIn := block(x), block(grad), block(winners), b.standIn(blocking{size: x.Rows}, kernel.Lanes)
	if !x.Half {
		b.eachBlock(blocksOf(x.Rows), func(s span) { clear(s.of(dst).Data[:s.rows*cols]) })
	}
	b.team.each(cols/kernel.Lanes, func(worker, task int) {
		first := task * kernel.Lanes
		sums := standIn(span{worker: worker}, dst.At(0, first))
		if x.Half {
			clear(sums.Data[:x.Rows*sums.Stride])
		}
		for i := range rows {
			for j, winner := range from.At(i, first).Data[:kernel.Lanes] {
				sums.Data[int(winner)*sums.Stride+j] += upstream.Cell(i, first+j)
			}
		}
		b.copyRows(dst.At(0, first), sums, x.Rows, kernel.Lanes)
	})
}
