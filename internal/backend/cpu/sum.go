package cpu

import (
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
)

func (b *Backend) sumSource(x *backend.Sum, k blocking) source {
	_, cols := shape(x)
	first, add := b.source(x.Terms[0], k), b.adder(k)
	var rest []func(span) kernel.Block
	for _, term := range x.Terms[1:] {
		rest = append(rest, b.reader(term, k))
	}
	return func(s span, space kernel.Block) kernel.Block {
		b.fill(space, first, s, cols)
		for _, term := range rest {
			add(space, term(s), s.rows, cols)
		}
		return space
	}
}

func (b *Backend) shiftSource(x *backend.Shift, k blocking) source {
	_, cols := x.X.Shape()
	input := b.typedReader(x.X, k, false)
	return func(s span, space kernel.Block) kernel.Block {
		src := input(s)
		for i := range s.rows {
			copy(cleared(space.Row(i, backend.Pad(x.Cols)))[max(x.By, 0):x.Cols], src.Row(i, cols)[max(-x.By, 0):])
		}
		return space
	}
}

// adder returns a function that adds a block to one in float32, as a gather through the identity matrix.
func (b *Backend) adder(k blocking) func(dst, src kernel.Block, rows, cols int) {
	numbers := b.numbersTo(k.size)
	identity := kernel.Entries{Start: numbers, Index: numbers, Coef: b.oneRow(k.size)}
	return func(dst, src kernel.Block, rows, cols int) {
		b.kernels.Gather(kernel.Gather{Dst: dst, Src: src, Rows: rows, Cols: cols, Keep: 1, Entries: identity})
	}
}
