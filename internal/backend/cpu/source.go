package cpu

import (
	"fmt"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
)

// source yields an expression's rows, a block at a time. It computes them in
// space, or returns them from where they are stored.
type source func(s span, space kernel.Block) kernel.Block

// source does the work that all blocks of x share, and sets scratch aside for them.
func (b *Backend) source(x backend.Rows, k blocking) source {
	switch x := x.(type) {
	case backend.Matrix:
		whole := block(x)
		return func(s span, _ kernel.Block) kernel.Block { return s.of(whole) }
	case *backend.Product:
		return b.productSource(x, k)
	case *backend.Activation:
		return b.activationSource(x, k)
	case *backend.Gather:
		return b.gatherSource(x)
	case *backend.NormGradient:
		return b.normGradientSource(x, k)
	case *backend.Shift:
		return b.shiftSource(x, k)
	case *backend.Sum:
		return b.sumSource(x, k)
	}
	panic(fmt.Sprintf("cpu: unknown expression %T", x))
}

// reader is a source with a space of its own for each worker.
func (b *Backend) reader(x backend.Rows, k blocking) func(span) kernel.Block {
	_, cols := shape(x)
	from, space := b.source(x, k), b.perWorker(k, cols)
	return func(s span) kernel.Block { return from(s, space(s)) }
}

// fill leaves the rows in dst, even if they are stored elsewhere.
func (from source) fill(dst kernel.Block, s span, cols int) {
	if got := from(s, dst); &got.Data[0] != &dst.Data[0] {
		copyRows(dst, got, s.rows, cols)
	}
}

func copyRows(dst, src kernel.Block, rows, cols int) {
	for i := range rows {
		copy(dst.Row(i, cols), src.Row(i, cols))
	}
}

// Store implements backend.Backend.
func (b *Backend) Store(dst backend.Matrix, x backend.Rows) {
	b.scratch.Reset()
	b.store(block(dst), x)
}

func (b *Backend) store(dst kernel.Block, x backend.Rows) {
	rows, cols := shape(x)
	k := blocksOf(rows)
	from := b.source(x, k)
	b.eachBlock(k, func(s span) { from.fill(s.of(dst), s, cols) })
}
