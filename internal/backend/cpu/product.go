package cpu

import (
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
)

func (b *Backend) productSource(p *backend.Product, k blocking) source {
	rows, cols := shape(p)
	input, weight := b.reader(p.X, k), b.weightPanels(p.Weight, rows)
	bias := kernel.Block{Data: b.zeroRow(cols)}
	if p.Bias.Exists() {
		bias.Data = row(p.Bias, 0)
	}
	return func(s span, space kernel.Block) kernel.Block {
		x := input(s)
		b.multiply(kernel.Gemm{
			Dst: space, Init: bias, A: x.Data, ARow: x.Stride, AStep: 1, Rows: s.rows, Cols: cols, Depth: p.Weight.Rows,
		}, weight)
		return space
	}
}

// The weight's gradient is a sum over all rows. They are computed a slab at a
// time, small enough for the last-level cache, and summed in runs of runRows.
// Slabs hold whole runs, so their size does not change the result.
const (
	runRows  = 2 * maxBlockRows
	slabRows = 8 * runRows
)

// ProductBack implements backend.Backend.
func (b *Backend) ProductBack(p *backend.Product, grad backend.Rows, weight, bias backend.Matrix, x backend.Sink) {
	b.scratch.Reset()
	rows, outputs := shape(p)
	_, inputs := shape(p.X)
	k := blocksOf(rows)
	gradSource, inputSource := b.source(grad, k), b.source(p.X, k)
	to, biasSum := b.sink(x, p.X, k), b.partialsOf(block(bias).Data, k)
	var transposed panels
	if x.Grad.Exists() {
		transposed = b.transposedPanels(p.Weight)
	}
	zeros, ones := kernel.Block{Data: b.zeroRow(max(inputs, outputs))}, b.oneRow(k.size)

	slab := slabRows * ceilDiv(b.team.size, 4)
	gradSlab, inputSlab := b.temporary(min(slab, rows), outputs), b.temporary(min(slab, rows), inputs)
	if rows == 0 {
		clear(block(weight).Data)
	}
	for first := 0; first < rows; first += slab {
		last := min(first+slab, rows)
		b.eachBlockIn(k, first/k.size, ceilDiv(last, k.size), func(s span) {
			g := gradSlab.At(s.first-first, 0)
			gradSource.fill(g, s, outputs)
			if bias.Exists() {
				b.multiply(kernel.Gemm{
					Dst: kernel.Block{Data: biasSum.start(s)}, Init: zeros, A: ones, AStep: 1, Rows: 1, Cols: outputs, Depth: s.rows,
				}, b.inPlace(g))
			}
			if x.Grad.Exists() {
				b.multiply(kernel.Gemm{
					Dst: s.of(to.grad), Init: zeros, A: g.Data, ARow: g.Stride, AStep: 1, Rows: s.rows, Cols: inputs, Depth: p.Weight.Cols,
				}, transposed)
				to.carry(s)
			}
			inputSource.fill(inputSlab.At(s.first-first, 0), s, inputs)
		})
		b.addOuterProducts(weight, inputSlab, gradSlab, last-first, first == 0)
	}
	b.addUp(biasSum)
	b.addUp(to.sums)
}

// addOuterProducts adds xᵀ·y to sum, or sets it if fresh. Each task owns a tile of sum.
func (b *Backend) addOuterProducts(sum backend.Matrix, x, y kernel.Block, rows int, fresh bool) {
	dst := block(sum)
	tileRows, tileCols := sum.Rows, dst.Stride
	for ceilDiv(sum.Rows, tileRows)*ceilDiv(dst.Stride, tileCols) < 2*b.team.size && max(tileRows, tileCols) > 64 {
		if tileCols >= tileRows {
			tileCols = ceilDiv(tileCols, 2*64) * 64
		} else {
			tileRows = ceilDiv(tileRows, 2*kernel.TileRows) * kernel.TileRows
		}
	}
	across, zeros := ceilDiv(dst.Stride, tileCols), kernel.Block{Data: b.zeroRow(dst.Stride)}
	b.team.each(ceilDiv(sum.Rows, tileRows)*across, func(_, task int) {
		i, j := task/across*tileRows, task%across*tileCols
		for first := 0; first < rows; first += runRows {
			g := kernel.Gemm{
				Dst: dst.At(i, j), Init: dst.At(i, j), A: x.At(first, i).Data, ARow: 1, AStep: x.Stride,
				Rows: min(tileRows, sum.Rows-i), Cols: min(tileCols, dst.Stride-j), Depth: min(runRows, rows-first),
			}
			if fresh && first == 0 {
				g.Init = zeros
			}
			b.multiply(g, b.inPlace(y.At(first, j)))
		}
	})
}
