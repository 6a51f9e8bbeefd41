package cpu

import (
	"math"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
)

// cell returns the one value in an entry's row of a float32 matrix.
func cell(m kernel.Block, entry int32) *float32 { return &m.Data[int(entry)*backend.Align] }

// eachRowsEntries visits the range of each row's entries.
func (b *Backend) eachRowsEntries(in *graph.Sparse, visit func(first, end int32)) {
	b.eachBlock(blocksOf(in.Rows()), func(s span) {
		for row := s.first; row < s.first+s.rows; row++ {
			visit(in.Start[row], in.Start[row+1])
		}
	})
}

// Softmax implements backend.Backend.
func (b *Backend) Softmax(weights, scores backend.Matrix, in *graph.Sparse, scale float32) {
	dst, src := block(weights), block(scores)
	b.eachRowsEntries(in, func(first, end int32) {
		clear(dst.Data[int(first)*backend.Align : int(end)*backend.Align])
		top, total := float32(math.Inf(-1)), 0.0
		for e := first; e < end; e++ {
			top = max(top, src.Cell(int(e), 0))
		}
		for e := first; e < end; e++ {
			*cell(dst, e) = in.Coef[e] * float32(math.Exp(float64(scale*(src.Cell(int(e), 0)-top))))
			total += float64(*cell(dst, e))
		}
		for e := first; e < end; e++ {
			*cell(dst, e) /= float32(total)
		}
	})
}

// SoftmaxBack implements backend.Backend.
func (b *Backend) SoftmaxBack(grad, weights backend.Matrix, in *graph.Sparse, scale float32) {
	g, w := block(grad), block(weights)
	b.eachRowsEntries(in, func(first, end int32) {
		var mean float64
		for e := first; e < end; e++ {
			mean += float64(*cell(w, e) * g.Cell(int(e), 0))
		}
		for e := first; e < end; e++ {
			g.SetCell(int(e), 0, scale**cell(w, e)*(g.Cell(int(e), 0)-float32(mean)))
		}
	})
}

// WeightsBack implements backend.Backend.
func (b *Backend) WeightsBack(g *backend.Gather, grad backend.Matrix, weights backend.Sink) {
	b.scratch.Reset()
	rows, cols := shape(g)
	dst := b.wholeStandIn(weights.Grad)
	if weights.Add {
		b.copyRows(dst, block(weights.Grad), weights.Grad.Rows, backend.Align)
	} else {
		clear(dst.Data)
	}
	b.eachBlock(blocksOf(rows), func(s span) {
		b.kernels.Dots(kernel.Dots{
			Dst: dst, Own: s.of(block(grad)), Other: block(g.X.(backend.Matrix)), Rows: s.rows, Cols: cols, Entries: entries(g.In, s),
		})
	})
	b.copyRows(block(weights.Grad), dst, weights.Grad.Rows, backend.Align)
}

// weighed returns m with its Coef taken from weights, if those exist.
func (b *Backend) weighed(m *graph.Sparse, weights backend.Matrix) *graph.Sparse {
	if !weights.Exists() {
		return m
	}
	coef, w := block(b.scratch.Matrix(1, len(m.Kind))).Data, block(weights)
	for e, number := range m.Kind {
		coef[e] = *cell(w, number)
	}
	return &graph.Sparse{Start: m.Start, Index: m.Index, Coef: coef}
}
