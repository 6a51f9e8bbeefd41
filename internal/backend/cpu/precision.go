package cpu

import (
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
)

// Sums are taken in float32, and rounded once. So where one is bound for a Half block
// it is found in a stand-in, and copyRows, which passes over a block that is its own, delivers it.

// standIn returns a function that gives dst itself if it is float32, and otherwise the worker's scratch block.
func (b *Backend) standIn(k blocking, cols int) func(s span, dst kernel.Block) kernel.Block {
	if b.precision != backend.BF16 {
		return func(_ span, dst kernel.Block) kernel.Block { return dst }
	}
	space := b.perWorker(k, cols)
	return func(s span, dst kernel.Block) kernel.Block {
		if dst.Half {
			return space(s)
		}
		return dst
	}
}

// wholeStandIn is standIn for all of a matrix at once.
func (b *Backend) wholeStandIn(m backend.Matrix) kernel.Block {
	if m.Half {
		m = b.scratch.Matrix(m.Shape())
	}
	return block(m)
}

// inFloat32 keeps a Half space from a source that cannot work in one.
func (b *Backend) inFloat32(from source, x backend.Rows, k blocking) source {
	_, cols := shape(x)
	standIn := b.standIn(k, cols)
	return func(s span, space kernel.Block) kernel.Block { return from(s, standIn(s, space)) }
}

// typedReader is reader for a caller that takes only one type of cell.
func (b *Backend) typedReader(x backend.Rows, k blocking, half bool) func(span) kernel.Block {
	_, cols := shape(x)
	from, space := b.source(x, k), b.typedPerWorker(k, cols, half)
	return func(s span) kernel.Block {
		dst := space(s)
		got := from(s, dst)
		if got.Half == half {
			return got
		}
		b.copyRows(dst, got, s.rows, cols)
		return dst
	}
}

// typedTemporary is temporary for either type of cell.
func (b *Backend) typedTemporary(rows, cols int, half bool) kernel.Block {
	if half {
		cols = backend.Pad(cols / 2)
	}
	space := b.temporary(rows, cols)
	space.Half = half
	return space
}
