package cpu

import (
	"math"

	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
)

// A product in bfloat16 takes its factors in pairs of cells that follow one another in depth.
// Where the depth runs along a factor's rows, a Half block is such pairs as it lies. Where it
// runs down the columns, the rows must be paired. Without Backend.paired, all here changes nothing.

// steps returns a product's depth as its kernel counts it.
func (b *Backend) steps(depth int) int {
	if b.paired {
		return ceilDiv(depth, 2)
	}
	return depth
}

// downColumns returns a function that readies a block for a product that sums over its rows.
// The function takes the block's width, which is at most cols.
func (b *Backend) downColumns(k blocking, cols int) func(s span, rows kernel.Block, cols int) kernel.Block {
	if !b.paired {
		return func(_ span, rows kernel.Block, _ int) kernel.Block { return rows }
	}
	space := b.perWorker(blocking{size: b.steps(k.size)}, cols)
	return func(s span, rows kernel.Block, cols int) kernel.Block {
		b.kernels.PairRows(kernel.PairRows{Dst: space(s), Src: rows, Rows: s.rows, Cols: cols})
		return space(s)
	}
}

// factorOfOnes returns the left factor that sums so many rows.
func (b *Backend) factorOfOnes(rows int) []float32 {
	if b.paired {
		const twoOnes = 0x3F80_3F80
		return filled(&b.pairedOnes, math.Float32frombits(twoOnes), b.steps(rows))
	}
	return b.oneRow(rows)
}
