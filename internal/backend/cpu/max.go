package cpu

import (
	"math"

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

// Largest implements backend.Backend. It takes a row as a stack of vectors, whose
// lanes' largest cells the kernel Max finds.
func (b *Backend) Largest(dst backend.Matrix, x backend.Rows) {
	b.scratch.Reset()
	rows, cols := x.Shape()
	k, padded := blocksOf(rows), backend.Pad(cols)
	from, space, tops, winners := b.source(x, k), b.perWorker(k, padded), b.perWorker(k, kernel.Lanes), b.perWorker(k, kernel.Lanes)
	stride := space(span{}).Stride / kernel.Lanes
	var stacks graph.Sparse
	stacks.Reset(0)
	for i := range k.size {
		for vector := range padded / kernel.Lanes {
			stacks.Add(int32(i*stride+vector), 1)
		}
		stacks.EndRow()
	}
	b.eachBlock(k, func(s span) {
		cells, top, winner := space(s), tops(s), winners(s)
		b.fill(cells, from, s, padded)
		for i := range s.rows {
			for col := cols; col < padded; col++ {
				cells.Data[i*cells.Stride+col] = -math.MaxFloat32
			}
		}
		cells.Stride = kernel.Lanes
		b.kernels.Max(kernel.Max{Dst: top, Winners: winner, Src: cells, Rows: s.rows, Cols: kernel.Lanes, Entries: entries(&stacks, span{})})
		for i := range s.rows {
			lanes, best := top.Row(i, kernel.Lanes), 0
			for lane, cell := range lanes {
				if cell > lanes[best] {
					best = lane
				}
			}
			out := cleared(row(dst, s.first+i))
			out[0], out[1] = lanes[best], float32((int(winner.Cell(i, best))-i*stride)*kernel.Lanes+best)
		}
	})
}
