package cpu

import "github.com/graphfold/graphfold/internal/backend/cpu/kernel"

// blocking cuts rows into blocks.
type blocking struct{ rows, size int }

// A block of maxBlockRows rows stays in the second-level cache beside the weights.
const (
	maxBlockRows = 16 * kernel.TileRows
	minBlockRows = 4 * kernel.TileRows
)

// blocksOf aims at a multiple of eight equal blocks, so that the threads end together.
func blocksOf(rows int) blocking {
	blocks := 8 * ceilDiv(max(rows, 1), 8*maxBlockRows)
	return blocking{rows, max(evenSize(rows, blocks), minBlockRows)}
}

// evenSize returns the smallest size, in whole tiles, at which so many blocks hold the rows.
func evenSize(rows, blocks int) int { return ceilDiv(rows, blocks*kernel.TileRows) * kernel.TileRows }

func (k blocking) count() int { return ceilDiv(k.rows, k.size) }

func ceilDiv(n, d int) int { return (n + d - 1) / d }

// span is one block of rows, in the hands of a worker.
type span struct{ worker, index, first, rows int }

func (k blocking) span(worker, index int) span {
	return span{worker, index, index * k.size, min(k.size, k.rows-index*k.size)}
}

// after returns the block that s's worker will most likely take next.
func (k blocking) after(s span) span { return k.span(s.worker, min(s.index+1, k.count()-1)) }

// of returns the span's rows of a whole matrix.
func (s span) of(whole kernel.Block) kernel.Block { return whole.At(s.first, 0) }

func (b *Backend) eachBlock(k blocking, run func(span)) {
	b.team.each(k.count(), func(worker, index int) { run(k.span(worker, index)) })
}

// perWorker returns a function that gives each worker a scratch block of its own.
func (b *Backend) perWorker(k blocking, cols int) func(span) kernel.Block {
	return b.typedPerWorker(k, cols, false)
}

func (b *Backend) typedPerWorker(k blocking, cols int, half bool) func(span) kernel.Block {
	all := b.typedTemporary(b.team.size*k.size, cols, half)
	return func(s span) kernel.Block { return all.At(s.worker*k.size, 0) }
}
