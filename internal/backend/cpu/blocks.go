package cpu

import "github.com/graphfold/graphfold/internal/backend/cpu/kernel"

// blocking cuts rows into blocks.
type blocking struct{ rows, size int }

// A block of maxBlockRows rows stays in the second-level cache beside the
// weights. Fewer rows get smaller blocks, so that the threads end together.
const (
	maxBlockRows = 16 * kernel.TileRows
	minBlockRows = 4 * kernel.TileRows
)

func blocksOf(rows int) blocking {
	size := maxBlockRows
	for size > minBlockRows && rows < 32*size {
		size /= 2
	}
	return blocking{rows, size}
}

func (k blocking) count() int { return ceilDiv(k.rows, k.size) }

func ceilDiv(n, d int) int { return (n + d - 1) / d }

// span is one block of rows, in the hands of a worker.
type span struct{ worker, index, first, rows int }

// of returns the span's rows of a whole matrix.
func (s span) of(whole kernel.Block) kernel.Block { return whole.At(s.first, 0) }

func (b *Backend) eachBlock(k blocking, run func(span)) { b.eachBlockIn(k, 0, k.count(), run) }

func (b *Backend) eachBlockIn(k blocking, from, to int, run func(span)) {
	b.team.each(to-from, func(worker, task int) {
		index := from + task
		run(span{worker, index, index * k.size, min(k.size, k.rows-index*k.size)})
	})
}

// perWorker returns a function that gives each worker a scratch block of its own.
func (b *Backend) perWorker(k blocking, cols int) func(span) kernel.Block {
	all := b.temporary(b.team.size*k.size, cols)
	return func(s span) kernel.Block { return all.At(s.worker*k.size, 0) }
}

// partials holds each block's share of a sum, until all are added up in order.
type partials struct {
	shares kernel.Block
	blocks int
	total  []float32
}

// partialsOf prepares a sum that will end in total, which may be empty.
func (b *Backend) partialsOf(total []float32, k blocking) partials {
	return partials{b.temporary(k.count(), len(total)), k.count(), total}
}

// start returns the block's share, set to zero.
func (p partials) start(s span) []float32 {
	share := p.shares.Row(s.index, len(p.total))
	clear(share)
	return share
}

func (b *Backend) addUp(p partials) {
	if p.blocks == 0 {
		clear(p.total)
		return
	}
	const colsPerTask = 512
	ones, zeros := b.oneRow(p.blocks), b.zeroRow(colsPerTask)
	b.team.each(ceilDiv(len(p.total), colsPerTask), func(_, task int) {
		col := task * colsPerTask
		b.multiply(kernel.Gemm{
			Dst: kernel.Block{Data: p.total[col:]}, Init: kernel.Block{Data: zeros},
			A: ones, AStep: 1, Rows: 1, Cols: min(colsPerTask, len(p.total)-col), Depth: p.blocks,
		}, b.inPlace(p.shares.At(0, col)))
	})
}
