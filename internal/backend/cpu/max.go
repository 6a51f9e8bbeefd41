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
	rows, cols := shape(grad)
	dst, upstream, from := block(x), block(grad), block(winners)
	b.eachBlock(blocksOf(x.Rows), func(s span) { clear(s.of(dst).Data[:s.rows*cols]) })
	b.team.each(cols/kernel.Lanes, func(_, task int) {
		first := task * kernel.Lanes
		for i := range rows {
			for j, g := range upstream.At(i, first).Data[:kernel.Lanes] {
				dst.Data[int(from.Data[i*cols+first+j])*cols+first+j] += g
			}
		}
	})
}
