package cpu

import (
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
)

// sink carries a gradient through the activation that an operation read, or adds
// it to other readers', while each block is still in the cache.
type sink struct {
	backend.Sink
	// space is where to write a block's gradient, and carry is called when some of its columns are there.
	space func(span) kernel.Block
	carry func(s span, col, cols int)

	affine backend.Matrix // optional
	sums   partials
}

func (b *Backend) sink(to backend.Sink, x backend.Rows, k blocking) *sink {
	grad := block(to.Grad)
	out := &sink{Sink: to, space: func(s span) kernel.Block { return s.of(grad) }, carry: func(span, int, int) {}}
	_, width := shape(x)
	if to.Add {
		add := b.adder(k)
		out.space = b.perWorker(k, width)
		out.carry = func(s span, col, cols int) {
			total, fresh := grad.At(s.first, col), out.space(s).At(0, col)
			if total.Half {
				add(fresh, total, s.rows, cols)
				b.copyRows(total, fresh, s.rows, cols)
			} else {
				add(total, fresh, s.rows, cols)
			}
		}
	}
	stored, a, ok := backend.Gatherable(x)
	if !ok || a == nil || !to.Grad.Exists() {
		return out
	}
	mean, whole := b.zeroRow(width), b.activation(a)
	if out.affine = a.Affine; a.Affine.Exists() {
		mean = row(a.Affine, backend.AffineMean)
	}
	out.sums = b.partialsOf(block(b.scratch.Matrix(2, width)).Data, k.count())
	out.carry = func(s span, col, cols int) {
		act, sums := whole, out.sums.share(s.index)[col:]
		act.Scale, act.Shift = act.Scale[col:], act.Shift[col:]
		if act.ColumnKeys != nil {
			act.ColumnKeys = act.ColumnKeys[col:]
		}
		b.kernels.ActivateBack(kernel.ActivateBack{
			Grad: grad.At(s.first, col), Src: block(stored).At(s.first, col), Rows: s.rows, Cols: cols, FirstRow: s.first,
			Act: act, Mean: mean[col:], Sum: cleared(sums[:cols]), Cross: cleared(sums[width:][:cols]),
		})
	}
	return out
}

// finish is called when all of the gradient has been carried.
func (b *Backend) finish(to *sink) {
	if !to.affine.Exists() {
		return
	}
	b.addUp(to.sums)
	cross, weightGrad := to.sums.total[copy(row(to.Bias, 0), to.sums.total):], row(to.Weight, 0)
	for col, inverse := range row(to.affine, backend.AffineInverseDeviation) {
		weightGrad[col] = cross[col] * inverse
	}
}

// PassBack implements backend.Backend.
func (b *Backend) PassBack(x backend.Rows, grad backend.Matrix, to backend.Sink) {
	b.scratch.Reset()
	rows, cols := shape(x)
	k := blocksOf(rows)
	into := b.sink(to, x, k)
	b.eachBlock(k, func(s span) {
		b.copyRows(into.space(s), s.of(block(grad)), s.rows, cols)
		into.carry(s, 0, cols)
	})
	b.finish(into)
}
