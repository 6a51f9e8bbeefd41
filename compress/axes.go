package compress

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/dense"
)

// axes holds the known nodes' joined messages on their principal axes, in the metric of the sensitivity. There a plain
// squared distance is what an error costs. The weights have mean 1, and the weighted variances add up to at most 1.
type axes struct {
	weights   []float32 // how much each node's error counts
	variances []float64 // descending
	points    []float32 // nodes × axes
	mean      []float64
	basis     *mat.Dense // axes × width: a message is mean + point·basis
	costs     []float64  // of a unit error in each column of a message
}

const (
	mostAxes       = 128
	varianceSample = 1 << 15
)

// Under symmetric normalisation a known node's message is divided by the root of its degree, which codes do not
// store. Half of that is folded into the message before it is coded, and a typical degree stands in for the rest.
func folded(degree float32) float32 { return float32(math.Pow(float64(degree)+1, -0.25)) }

func (s *source) folding() []float32 {
	factors := slices.Repeat([]float32{1}, len(s.Nodes))
	for v, degree := range s.exactMessages().degrees {
		factors[v] = folded(degree)
	}
	return factors
}

func (s *source) principalAxes() *axes {
	if s.axes != nil {
		return s.axes
	}
	g, factors := s.sensitivity(), s.folding()
	a := &axes{weights: s.importance(factors)}
	mean, covariance := s.moments(a.weights, factors)
	var overlap mat.Dense
	overlap.MulElem(g, covariance)
	if total := mat.Sum(&overlap); total > 0 {
		g.Scale(1/total, g)
	}

	// Subspace iteration for the leading eigenvectors of covariance·g, kept orthonormal in g.
	const rounds, rounding = 5, 1e-13
	width := len(mean)
	q := dense.Random(width, min(mostAxes, width), s.seed())
	gq := dense.Mul(g, q)
	for range rounds {
		q = dense.Mul(covariance, gq)
		gq = dense.Mul(g, q)
		w := dense.Whitener(dense.Mul(q.T(), gq), rounding)
		q, gq = dense.Mul(q, w), dense.Mul(gq, w)
	}
	variances, turn := dense.Eigen(dense.Mul(gq.T(), dense.Mul(covariance, gq)), mostAxes, rounding)
	a.mean, a.variances, a.basis = mean, variances, mat.DenseCopyOf(dense.Mul(q, turn).T())
	for i := range width {
		a.costs = append(a.costs, g.At(i, i))
	}
	a.points = s.project(dense.Mul(gq, turn), mean, factors)
	s.axes = a
	return a
}

// moments returns the weighted mean and covariance of a sample of the joined messages, each times its factor.
func (s *source) moments(weights, factors []float32) (mean []float64, covariance *mat.Dense) {
	sample := s.shuffled()[:min(len(s.Nodes), varianceSample)]
	total := 0.0
	for _, v := range sample {
		total += float64(weights[v])
	}
	roots, scaled := make([]float32, len(sample)), make([]float32, len(sample))
	for i, v := range sample {
		roots[i] = float32(math.Sqrt(float64(weights[v]) / total))
		scaled[i] = roots[i] * factors[v]
	}
	picks, parts := graph.Picks(len(s.Nodes), sample, scaled), []backend.Rows{}
	for _, part := range s.messages {
		parts = append(parts, s.space.Gather(picks, part))
	}
	rows := s.space.Compute(dense.Join(parts))
	centre := s.space.Compute(s.space.Gather(graph.Dense(1, len(sample), roots), rows))
	for i := range roots {
		roots[i] = -roots[i]
	}
	centred := s.space.Compute(&backend.Sum{Terms: []backend.Rows{rows, s.space.Gather(graph.Dense(len(sample), 1, roots), centre)}})
	defer dense.Free(rows, centre, centred)
	return s.space.ReadDense(centre).RawRowView(0), s.space.Gram(centred)
}

// project returns (factor·message − mean)·encoder for each node.
func (s *source) project(encoder *mat.Dense, mean []float64, factors []float32) []float32 {
	_, count := encoder.Dims()
	sum, first := new(backend.Sum), 0
	for _, part := range s.messages {
		weight := s.space.Upload(encoder.Slice(first, first+part.Cols, 0, count))
		defer dense.Free(weight)
		sum.Terms, first = append(sum.Terms, &backend.Product{X: part, Weight: weight}), first+part.Cols
	}
	points, centre := s.space.Read(sum), dense.Cells(dense.Mul(mat.NewDense(1, len(mean), mean), encoder))
	for v, factor := range factors {
		for k, x := range points[v*count:][:count] {
			points[v*count+k] = factor*x - centre[k]
		}
	}
	return points
}
