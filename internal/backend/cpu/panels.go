package cpu

import (
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
)

// panels is the right-hand side of a product, as strips of Set.Panel columns.
type panels struct {
	first kernel.Block
	gap   int // floats from one strip to the next
}

func (p panels) strip(i int) kernel.Block {
	return kernel.Block{Data: p.first.Data[i*p.gap:], Stride: p.first.Stride}
}

// multiply is Gemm for any number of columns.
func (b *Backend) multiply(g kernel.Gemm, right panels) {
	dst, init, cols, width := g.Dst, g.Init, g.Cols, b.kernels.Panel
	for col := 0; col < cols; col += width {
		g.Dst, g.Init, g.B, g.Cols = dst.At(0, col), init.At(0, col), right.strip(col/width), min(width, cols-col)
		b.kernels.Gemm(g)
	}
}

// inPlace reads the strips from where they lie.
func (b *Backend) inPlace(m kernel.Block) panels { return panels{m, b.kernels.Panel} }

// pack makes each strip contiguous, so that it streams from the cache.
func (b *Backend) pack(depth, cols int, fill func(strip kernel.Block, col, width int)) panels {
	width := min(b.kernels.Panel, cols)
	strips := ceilDiv(cols, width)
	p := panels{block(b.scratch.Matrix(strips*depth, width)), depth * width}
	b.team.each(strips, func(_, i int) { fill(p.strip(i), i*width, min(width, cols-i*width)) })
	return p
}

// weightPanels packs a weight, unless too few rows will use it to repay that.
func (b *Backend) weightPanels(weight backend.Matrix, uses int) panels {
	w := block(weight)
	if uses <= maxBlockRows {
		return b.inPlace(w)
	}
	return b.pack(weight.Rows, w.Stride, func(strip kernel.Block, col, width int) {
		copyRows(strip, w.At(0, col), weight.Rows, width)
	})
}

// transposedPanels packs a weight's transpose.
func (b *Backend) transposedPanels(weight backend.Matrix) panels {
	w := block(weight)
	return b.pack(w.Stride, backend.Pad(weight.Rows), func(strip kernel.Block, first, width int) {
		rows := min(width, weight.Rows-first)
		whole := rows &^ 7
		if rows < width {
			clear(strip.Data[:w.Stride*strip.Stride])
		}
		b.kernels.Transpose(kernel.Transpose{Dst: strip, Src: w.At(first, 0), Rows: whole, Cols: w.Stride})
		kernel.Reference.Transpose(kernel.Transpose{Dst: strip.At(0, whole), Src: w.At(first+whole, 0), Rows: rows - whole, Cols: w.Stride})
	})
}
