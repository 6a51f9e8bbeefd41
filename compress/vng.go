package compress

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/dense"
	"github.com/graphfold/graphfold/internal/kmeans"
	"github.com/graphfold/graphfold/nn"
)

// Singular values of the clusters' means under this share of the first are dropped. Virtual nodes'
// states are not quite those means, and the inverses of smaller ones would magnify the difference.
const negligible = 1e-4

// virtualGraph is the paper's P and Q: the clusters' means of every layer's input, before and after propagation.
type virtualGraph struct {
	kmeans.Clusters
	before, after *mat.Dense
}

func (s *source) virtualGraph(ctx context.Context, how clustering) virtualGraph {
	c := s.cluster(ctx, how)
	means, parts := c.Means(s.nodeWeights(how.weighted)), s.inputParts()
	before, after := s.space.New(c.Count, widthOf(parts)), s.space.New(c.Count, widthOf(parts))
	defer dense.Free(before, after)
	if s.Swept() {
		s.release()
	}
	var plan fold.Plan
	pass, run := s.Sweep(), nn.RunOf(len(s.Nodes))
	pass.OnLayer = func(layer int, inputs dense.Matrix) {
		add := func(dst dense.Matrix, by *graph.Sparse, x dense.Matrix) {
			s.space.Add(dst, &backend.Shift{X: s.space.Gather(by, x), By: widthOf(parts[:layer]), Cols: dst.Cols})
		}
		add(before, means, inputs)
		// The members of a cluster have neighbours in common, so in this order more of those are in the processor's cache.
		for first := 0; first < len(s.Nodes); first += run {
			stopIfDone(ctx)
			members := means.Index[first:min(first+run, len(s.Nodes))]
			sums, clusters := s.space.Compute(s.space.Gather(s.propagation(&plan, members), inputs)), make([]int32, len(members))
			for i, member := range members {
				clusters[i] = c.Of[member] - c.Of[members[0]]
			}
			count := int(clusters[len(clusters)-1]) + 1
			add(after.Window(int(c.Of[members[0]]), count), graph.Picks(count, clusters, means.Coef[first:][:len(members)]).Transposed(), sums)
			dense.Free(sums)
		}
	}
	s.network.Sweep(pass, nil)
	return virtualGraph{c, s.space.ReadDense(before), s.space.ReadDense(after)}
}

// lowRankMap returns the factors of the A that minimises |A·p − q| among those
// of at most a rank. With p = UΣVᵀ, that is (qV)ₖ·Σ⁻¹·Uᵀ: the paper's Theorem 1.
func lowRankMap(p, q *mat.Dense, rank int) (left, right *mat.Dense) {
	u, squares, v := dense.SVD(p, math.MaxInt, negligible)
	left, inverse := dense.Mul(q, v), dense.OverRoots(u, squares)
	if rank < len(squares) {
		_, _, kept := dense.SVD(left, rank, 0)
		left, inverse = dense.Mul(left, kept), dense.Mul(inverse, kept)
	}
	return left, mat.DenseCopyOf(inverse.T())
}

// unturnedMap returns that A of any rank without its last factor, Uᵀ. It has A's singular values, and is only as wide as p.
func unturnedMap(p, q *mat.Dense) *mat.Dense {
	_, squares, v := dense.SVD(p, math.MaxInt, negligible)
	return dense.OverRoots(dense.Mul(q, v), squares)
}

func (s *source) fitVNG(ctx context.Context, ratio float64, opts Options) (c contents, rows int) {
	c, g := newContents(), s.virtualGraph(ctx, clustering{s.share(ratio), !opts.Unweighted})
	left, right := lowRankMap(g.before, g.after, opts.rank())
	if opts.Prune > 0 {
		requireNumbered(g.Count, g.Count)
		whole := dense.Cells(dense.Mul(left, right))
		c.putSparse("adjacency", largestEntries(graph.Dense(g.Count, g.Count, whole), 1-opts.Prune))
	} else {
		c.putFactors("adjacency", left, right)
	}
	c.putDense("features", g.before.Slice(0, g.Count, 0, s.Data.Width))
	c.putIntegers("clusters", g.Of)
	return s.addDegrees(c), g.Count
}
