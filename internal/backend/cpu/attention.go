package cpu

import (
	"math"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
)

// cell returns the one value in an entry's row of a float32 matrix.
func cell(m kernel.Block, entry int32) *float32 { return &m.Data[int(entry)*backend.Align] }

// Softmax implements backend.Backend. It finds a block's scores in the place of its weights.
func (b *Backend) Softmax(weights backend.Matrix, scores backend.Rows, in *graph.Sparse, scale float32) {
	b.scratch.Reset()
	k := blocksOf(weights.Rows)
	dst, from := block(weights), b.source(scores, k)
	b.eachBlock(blocksOf(in.Rows()), func(s span) {
		starts := in.Start[s.first:][:s.rows+1]
		for first, end := int(starts[0]), int(starts[s.rows]); first < end; first += k.size {
			part := span{s.worker, first / k.size, first, min(k.size, end-first)}
			b.fill(part.of(dst), from, part, backend.Align)
		}
		for row, first := range starts[:s.rows] {
			softmax(dst.Data[int(first)*backend.Align:], in.Coef[first:starts[row+1]], scale)
		}
	})
}

// softmax works in place on padded rows of one cell, as many as there are coefficients.
func softmax(cells, coef []float32, scale float32) {
	top, total := float32(math.Inf(-1)), 0.0
	for i := range coef {
		top = max(top, cells[i*backend.Align])
	}
	for i, c := range coef {
		cell := &cells[i*backend.Align]
		*cell = c * float32(math.Exp(float64(scale*(*cell-top))))
		total += float64(*cell)
	}
	for i := range coef {
		cells[i*backend.Align] /= float32(total)
	}
}

// SoftmaxBack implements backend.Backend.
func (b *Backend) SoftmaxBack(grad, weights backend.Matrix, in *graph.Sparse, scale float32) {
	g, w := block(grad), block(weights)
	b.eachBlock(blocksOf(in.Rows()), func(s span) {
		for row := s.first; row < s.first+s.rows; row++ {
			var mean float64
			for e := in.Start[row]; e < in.Start[row+1]; e++ {
				mean += float64(*cell(w, e) * g.Cell(int(e), 0))
			}
			for e := in.Start[row]; e < in.Start[row+1]; e++ {
				g.SetCell(int(e), 0, scale**cell(w, e)*(g.Cell(int(e), 0)-float32(mean)))
			}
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
	b.eachBlock(blocking{len(m.Kind), 1 << 12}, func(s span) {
		for e := s.first; e < s.first+s.rows; e++ {
			coef[e] = *cell(w, m.Kind[e])
		}
	})
	return &graph.Sparse{Start: m.Start, Index: m.Index, Coef: coef}
}
