package cpu

import (
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
)

// panels is the right-hand side of a product, as strips of Set.Panel columns.
type panels struct {
	first  kernel.Block
	gap    int          // floats from one strip to the next
	paired bool         // its cells are pairs; see kernel.Gemm
	copyTo kernel.Block // optional: each strip is read from a copy here
}

// from drops the strips before the i-th.
func (p panels) from(i int) panels {
	p.first.Data = p.first.Data[i*p.gap:]
	return p
}

func (p panels) strip(i int) kernel.Block { return p.from(i).first }

// multiply is Gemm for any number of columns. The strips share out the fetching of next.
func (b *Backend) multiply(g kernel.Gemm, right panels, next ...[]float32) {
	dst, init, cols, width := g.Dst, g.Init, g.Cols, b.kernels.Panel
	strips, gemm := ceilDiv(cols, width), b.kernels.Gemm
	if right.paired {
		gemm = b.kernels.GemmPairs
	}
	for i := range strips {
		col := i * width
		g.Dst, g.Init, g.B, g.Cols = dst.At(0, col), init.At(0, col), right.strip(i), min(width, cols-col)
		if right.copyTo.Data != nil {
			b.copyRows(right.copyTo, g.B, g.Depth, g.Cols)
			g.B = right.copyTo
		}
		g.Ahead, g.AheadStep = g.A, 0
		if n := len(next); n > 0 {
			fetchPart(&g, next[i%n], i/n, ceilDiv(strips-i%n, n))
		}
		gemm(g)
	}
}

// inPlace reads the strips from where they lie.
func (b *Backend) inPlace(m kernel.Block, paired bool) panels {
	return panels{first: m, gap: b.kernels.Panel, paired: paired}
}

// pack makes each strip contiguous, so that it streams from the cache.
func (b *Backend) pack(depth, cols int, fill func(strip kernel.Block, col, width int)) panels {
	width := min(b.kernels.Panel, cols)
	strips := ceilDiv(cols, width)
	p := panels{first: block(b.scratch.Matrix(strips*b.steps(depth), width)), gap: b.steps(depth) * width, paired: b.paired}
	b.team.each(strips, func(_, i int) { fill(p.strip(i), i*width, min(width, cols-i*width)) })
	return p
}

// weightPanels packs a weight, unless it can be read as it lies and too few rows will use it to repay that.
func (b *Backend) weightPanels(weight backend.Matrix, uses int) panels {
	w := block(weight)
	if b.paired {
		return b.pack(weight.Rows, w.Stride, func(strip kernel.Block, col, width int) {
			b.kernels.PairRows(kernel.PairRows{Dst: strip, Src: w.At(0, col), Rows: weight.Rows, Cols: width})
		})
	}
	const cachedFloats = 1 << 18 // a weight this small stays in the cache as it lies
	if uses <= maxBlockRows || uses <= 16*maxBlockRows && weight.Floats() <= cachedFloats {
		return b.inPlace(w, false)
	}
	return b.pack(weight.Rows, w.Stride, func(strip kernel.Block, col, width int) {
		b.copyRows(strip, w.At(0, col), weight.Rows, width)
	})
}

// transposedPanels packs a weight's transpose. Pairs move as one cell.
func (b *Backend) transposedPanels(weight backend.Matrix) panels {
	w := block(weight)
	factor, steps := w, b.steps(w.Stride)
	if b.paired {
		factor = b.typedTemporary(weight.Rows, w.Stride, true)
	}
	return b.pack(w.Stride, backend.Pad(weight.Rows), func(strip kernel.Block, first, width int) {
		rows, src := min(width, weight.Rows-first), factor.At(first, 0)
		b.copyRows(src, w.At(first, 0), rows, w.Stride)
		src.Half = false
		if rows < width {
			clear(strip.Data[:steps*strip.Stride])
		}
		b.kernels.TransposeAny(strip, src, rows, steps)
	})
}
