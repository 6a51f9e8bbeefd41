package cpu

import (
	"math"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
)

func (b *Backend) productSource(p *backend.Product, k blocking) source {
	rows, cols := shape(p)
	input, weight := b.typedReader(p.X, k, b.paired), b.weightPanels(p.Weight, rows)
	bias := kernel.Block{Data: b.zeroRow(cols)}
	if p.Bias.Exists() {
		bias.Data = row(p.Bias, 0)
	}
	reads := readsOf(p.X)
	return func(s span, space kernel.Block) kernel.Block {
		x := input(s)
		var next [2][]float32
		b.multiply(kernel.Gemm{
			Dst: space, Init: bias, A: x.Data, ARow: x.Stride, AStep: 1, Rows: s.rows, Cols: cols, Depth: b.steps(p.Weight.Rows),
		}, weight, reads.append(next[:0], k.after(s))...)
		return space
	}
}

// A weight's gradient is a sum over all rows. They are cut into a few lanes, each
// summed by one thread while it has the rows in its own cache, and the lanes' sums
// are added in order. Like blocks, lanes depend on the shapes alone.
const (
	maxLanes      = 8
	minLaneRows   = laneBlockRows
	maxLaneFloats = 1 << 22 // in all lanes' sums together
	laneBlockRows = 2 * maxBlockRows
)

func lanesOf(rows, weights int) (k blocking, lanes, blocksEach int) {
	for lanes = 1; lanes < maxLanes && 2*lanes*minLaneRows <= rows && 2*lanes*weights <= maxLaneFloats; {
		lanes *= 2
	}
	blocksEach = ceilDiv(rows, lanes*laneBlockRows)
	k = blocking{rows, evenSize(rows, lanes*blocksEach)}
	return k, ceilDiv(k.count(), blocksEach), blocksEach
}

// partWidth cuts the inputs into parts, so that several threads can go down one lane where the lanes
// would leave some idle. It changes no result. Each part computes both factors' rows for itself.
func (b *Backend) partWidth(lanes, inputs int) (best int) {
	repeated, least := inputs/12, math.MaxInt // the factors cost about as much as so many columns
	for width := ceilDiv(inputs, b.kernels.Panel) * b.kernels.Panel; width > 0; width -= b.kernels.Panel {
		rounds := ceilDiv(lanes*ceilDiv(inputs, width), b.team.size)
		if cost := rounds * (min(width, inputs) + repeated); cost < least {
			best, least = width, cost
		}
	}
	return best
}

// repaysCopies reports whether the factors of a weight's gradient are best made contiguous in depth. A narrow
// panel uses one cache line of each row, and rows that lie a power of two apart evict one another.
func (b *Backend) repaysCopies(inputs, outputs int) bool {
	return b.kernels.Panel == kernel.Lanes && min(inputs, outputs) >= 128
}

// ProductBack implements backend.Backend.
func (b *Backend) ProductBack(p *backend.Product, grad backend.Rows, weight, bias backend.Matrix, x backend.Sink) {
	b.scratch.Reset()
	rows, outputs := shape(p)
	_, inputs := shape(p.X)
	if rows == 0 {
		clear(block(weight).Data)
		clear(block(bias).Data)
		clear(block(x.Weight).Data)
		clear(block(x.Bias).Data)
		return
	}
	k, lanes, blocksEach := lanesOf(rows, weight.Floats())
	gradRows, inputRows := b.typedReader(grad, k, b.paired), b.typedReader(p.X, k, b.paired)
	gradColumns, inputColumns := b.downColumns(k, outputs), b.downColumns(k, inputs)
	gradReads, inputReads := readsOf(grad), readsOf(p.X)
	to, biasSum, weightSum := b.sink(x, p.X, k), b.partialsOf(block(bias).Data, k.count()), b.partialsOf(block(weight).Data, lanes)
	var transposed panels
	if x.Grad.Exists() {
		transposed = b.transposedPanels(p.Weight)
	}
	zeros, ones := kernel.Block{Data: b.zeroRow(max(inputs, outputs))}, b.factorOfOnes(k.size)

	partCols := b.partWidth(lanes, inputs)
	parts := ceilDiv(inputs, partCols)
	var turned, strip func(span) kernel.Block
	if b.repaysCopies(min(partCols, inputs), outputs) {
		turned, strip = b.perWorker(blocking{size: partCols}, backend.Pad(k.size)), b.perWorker(k, b.kernels.Panel)
	}
	b.team.each(lanes*parts, func(worker, task int) {
		lane, col := task/parts, task%parts*partCols
		cols := min(partCols, inputs-col)
		sum, sumSoFar := kernel.Block{Data: weightSum.share(lane), Stride: outputs}.At(col, 0), zeros
		for index := lane * blocksEach; index < min((lane+1)*blocksEach, k.count()); index++ {
			s := k.span(worker, index)
			g := gradRows(s)
			var next [4][]float32
			if x.Grad.Exists() {
				b.multiply(kernel.Gemm{
					Dst: to.space(s).At(0, col), Init: zeros, A: g.Data, ARow: g.Stride, AStep: 1, Rows: s.rows, Cols: cols, Depth: b.steps(p.Weight.Cols),
				}, transposed.from(col/b.kernels.Panel), inputReads.append(next[:0], s)...)
				to.carry(s, col, cols)
			}
			input := inputColumns(s, inputRows(s).At(0, col), cols)
			right, depth := b.inPlace(gradColumns(s, g, outputs), b.paired), b.steps(s.rows)
			if bias.Exists() && col == 0 {
				b.multiply(kernel.Gemm{Dst: kernel.Block{Data: biasSum.share(index)}, Init: zeros, A: ones, AStep: 1, Rows: 1, Cols: outputs, Depth: depth}, right)
			}
			product := kernel.Gemm{
				Dst: sum, Init: sumSoFar, A: input.Data, ARow: 1, AStep: input.Stride, Rows: min(cols, weight.Rows-col), Cols: outputs, Depth: depth,
			}
			if turned != nil {
				left := turned(s)
				b.kernels.TransposeAny(left, input, depth, cols)
				product.A, product.ARow, product.AStep, right.copyTo = left.Data, left.Stride, 1, strip(s)
			}
			b.multiply(product, right, gradReads.append(next[:0], k.after(s))...)
			sumSoFar = sum
		}
	})
	b.addUp(weightSum)
	b.addUp(biasSum)
	b.finish(to)
}
