package cpu

import (
	"slices"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
)

// The kernels around a product wait on memory, and the product hardly uses it.
// So each product fetches what the next kernels will read.

// fetchPart spreads one of several equal parts of cells evenly over the product.
func fetchPart(g *kernel.Gemm, cells []float32, part, parts int) {
	g.Ahead = cells[part*len(cells)/parts:]
	g.AheadStep = ceilDiv(4*len(cells), parts*ceilDiv(g.Rows, kernel.TileRows)*g.Depth)
}

// reads is the stored matrices that an expression's rows come from.
type reads struct {
	matrices []kernel.Block
	self     []int32 // for a gather, each row's own row in the matrix
}

func readsOf(x backend.Rows) reads {
	switch x := x.(type) {
	case backend.Matrix:
		return reads{matrices: []kernel.Block{block(x)}}
	case *backend.Activation:
		return readsOf(x.X)
	case *backend.NormGradient:
		return reads{matrices: []kernel.Block{block(x.Grad), block(x.X)}}
	case *backend.Gather:
		if x.Self != nil && len(x.Self.Index) == x.Self.Rows() {
			return reads{readsOf(x.X).matrices, x.Self.Index}
		}
	}
	return reads{}
}

// append appends what the span will read first. Rows are numbered by their first
// node, so a gather meets its source's rows for the first time in nearly their order.
func (r reads) append(regions [][]float32, s span) [][]float32 {
	first, end := s.first, s.first+s.rows
	if r.self != nil {
		end = int(slices.Max(r.self[first:end])) + 1
		first = max(end-s.rows, 0)
	}
	for _, m := range r.matrices {
		regions = append(regions, m.Data[first*m.Stride:end*m.Stride])
	}
	return regions
}
