package cpu

import (
	"fmt"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
)

// source yields an expression's rows, a block at a time. It computes them in
// space, or returns them from elsewhere, where they may have another type.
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
		return b.inFloat32(b.gatherSource(x), x, k)
	case *backend.NormGradient:
		return b.normGradientSource(x, k)
	case *backend.Shift:
		return b.inFloat32(b.shiftSource(x, k), x, k)
	case *backend.Sum:
		return b.inFloat32(b.sumSource(x, k), x, k)
	}
	panic(fmt.Sprintf("cpu: unknown expression %T", x))
}

// reader is a source with a float32 space of its own for each worker.
func (b *Backend) reader(x backend.Rows, k blocking) func(span) kernel.Block {
	_, cols := shape(x)
	from, space := b.source(x, k), b.perWorker(k, cols)
	return func(s span) kernel.Block { return from(s, space(s)) }
}

// fill leaves the rows in dst, even if the source has them elsewhere.
func (b *Backend) fill(dst kernel.Block, from source, s span, cols int) {
	b.copyRows(dst, from(s, dst), s.rows, cols)
}

// copyRows converts where the types differ, and does nothing if the blocks are one.
func (b *Backend) copyRows(dst, src kernel.Block, rows, cols int) {
	if rows > 0 && &dst.Data[0] != &src.Data[0] {
		b.kernels.Copy(kernel.Copy{Dst: dst, Src: src, Rows: rows, Cols: cols})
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
	b.eachBlock(k, func(s span) { b.fill(s.of(dst), from, s, cols) })
}
