package compress

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/dense"
)

// The paper only names its five baselines. These are our readings.

// choose returns the nodes that Random, Degree or KMeans keeps, in ascending order.
func (s *source) choose(ctx context.Context, method Method, ratio float64) []int32 {
	order, count := s.shuffled(), s.share(ratio)
	switch method {
	case Degree:
		slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(s.Edges.Degree(b), s.Edges.Degree(a)) })
	case KMeans:
		c := s.cluster(ctx, clustering{count: count})
		order, count = slices.Repeat([]int32{-1}, c.Count), c.Count
		for v, j := range c.Of {
			if order[j] < 0 || c.Distance[v] < c.Distance[order[j]] {
				order[j] = int32(v)
			}
		}
	}
	return slices.Sorted(slices.Values(order[:count]))
}

func (s *source) wholePropagation() *graph.Sparse {
	return s.propagation(new(fold.Plan), graph.Numbers(len(s.Nodes)))
}

// fitSVD keeps the propagation and the features at one rank, which takes about a share of the full bytes.
func (s *source) fitSVD(share float64) contents {
	c, n, width := newContents(), len(s.Nodes), s.Data.Width
	rank := min(max(int(share*float64(s.fullBytes())/float64(4*(3*n+width))), 1), n)

	features := s.space.Set(s.space.New(n, width), s.featuresOf(graph.Numbers(n)))
	_, directions := dense.Eigen(s.space.Gram(features), rank, 0)
	mixes := s.multiply(features, s.space.Upload(directions))
	c.putFactors("features", s.space.ReadDense(mixes), directions.T())

	// Subspace iteration, with spare columns to hasten it.
	const rounds, spare, rounding = 8, 8, 1e-6
	in := s.wholePropagation()
	apply := func(m *graph.Sparse, x dense.Matrix) dense.Matrix {
		defer dense.Free(x)
		return s.space.Compute(s.space.Gather(m, x))
	}
	basis := s.space.Upload(dense.Random(n, min(rank+spare, n), s.seed()))
	for range rounds {
		for _, m := range []*graph.Sparse{in.Transposed(), in} {
			basis = apply(m, basis)
			basis = s.multiply(basis, s.space.Upload(dense.Whitener(s.space.Gram(basis), rounding)))
		}
	}
	left := s.space.ReadDense(basis)
	right := apply(in.Transposed(), basis)
	_, kept := dense.Eigen(s.space.Gram(right), rank, 0)
	c.putFactors("adjacency", dense.Mul(left, kept), dense.Mul(s.space.ReadDense(right), kept).T())
	dense.Free(mixes, right)
	return s.addDegrees(c)
}

// multiply returns a·b, and frees both.
func (s *source) multiply(a, b dense.Matrix) dense.Matrix {
	defer dense.Free(a, b)
	return s.space.Compute(&backend.Product{X: a, Weight: b})
}

// fitSparse keeps the largest entries of the propagation and of the features. Each takes eight bytes, where a full graph's takes four.
func (s *source) fitSparse(share float64) contents {
	c := newContents()
	requireNumbered(len(s.Nodes), s.Data.Width)
	c.putSparse("adjacency", largestEntries(s.wholePropagation(), share/2))
	c.putSparse("features", largestEntries(graph.Dense(len(s.Nodes), s.Data.Width, s.featuresOf(graph.Numbers(len(s.Nodes)))), share/2))
	return s.addDegrees(c)
}

// largestEntries returns that share of m's entries which are farthest from zero, and no zeros.
func largestEntries(m *graph.Sparse, share float64) *graph.Sparse {
	size := func(x float32) uint32 { return math.Float32bits(x) &^ (1 << 31) }
	sizes := make([]uint32, len(m.Coef))
	for e, x := range m.Coef {
		sizes[e] = size(x)
	}
	slices.Sort(sizes)
	least, ties := uint32(math.MaxUint32), 0
	if first := len(sizes) - int(min(share, 1)*float64(len(sizes))+0.5); first < len(sizes) {
		least = sizes[first]
		above, _ := slices.BinarySearch(sizes, least+1)
		ties = above - first
	}
	kept := new(graph.Sparse)
	kept.Reset(m.Cols)
	for row := range m.Rows() {
		cols, coef := m.Row(row)
		for i, x := range coef {
			if size(x) == least {
				ties--
			}
			if x != 0 && (size(x) > least || size(x) == least && ties >= 0) {
				kept.Add(cols[i], x)
			}
		}
		kept.EndRow()
	}
	return kept
}
