package compress

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/dense"
)

// axes are the principal ones of some rows, in a metric. On them a plain squared distance is that metric's.
type axes struct {
	variances []float64 // descending
	mean      []float64
	encoder   *mat.Dense // width × axes: a row's point is (row − mean)·encoder
	basis     *mat.Dense // axes × width: a row is about mean + point·basis
}

// codeAxes are those of the known nodes' joined messages, in the metric of the sensitivity.
// The weights have mean 1, and the weighted variances add up to at most 1.
type codeAxes struct {
	axes
	weights []float32 // how much each node's error counts
	costs   []float64 // of a unit error in each column of a message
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
	for v := 0; readsDegrees(s.network) && v < len(factors); v++ {
		factors[v] = folded(s.Edges.Degrees[v])
	}
	return factors
}

// principalAxes also sets s.points.
func (s *source) principalAxes(ctx context.Context) *codeAxes {
	if s.axes == nil {
		s.axes = s.findAxes(ctx)
	}
	if !s.points.Exists() {
		s.points, _ = s.project(ctx, s.messageParts(), s.axes.axes, s.folding(), nil)
	}
	return s.axes
}

// borrowAxes takes those of a part of the graph, which saves a sweep.
func (s *source) borrowAxes(ctx context.Context, a codeAxes) {
	factors := s.folding()
	points, outputs := s.project(ctx, s.messageParts(), a.axes, factors, graph.Numbers(len(s.Nodes)))
	a.weights = s.importance(outputs, factors)
	s.axes, s.points = &a, points
}

func (s *source) findAxes(ctx context.Context) *codeAxes {
	r, factors := s.rehearsal(), s.folding()
	sent, sample := s.newPicker(s.messageParts(), r.known), s.newPicker(s.messageParts(), s.sample(varianceSample))
	defer sample.free()
	a := &codeAxes{weights: s.importance(s.sweep(ctx, graph.Numbers(len(s.Nodes)), sent.read, sample.read), factors)}
	g := s.sensitivity(r, s.memoryOf(sent))
	mean, covariance := s.moments(sample, a.weights, factors)
	var overlap mat.Dense
	overlap.MulElem(g, covariance)
	if total := mat.Sum(&overlap); total > 0 {
		g.Scale(1/total, g)
	}
	for i := range mean {
		a.costs = append(a.costs, g.At(i, i))
	}
	a.axes = newAxes(mean, covariance, g, len(sample.places), s.seed())
	return a
}

// newAxes finds the leading eigenvectors of covariance·metric by subspace iteration, and keeps them orthonormal in the metric.
func newAxes(mean []float64, covariance, metric *mat.Dense, samples int, seed uint64) axes {
	const rounding = 1e-13
	count, rounds := min(mostAxes, len(mean)), 5
	if samples <= count { // they bound the covariance's rank, so one round finds all of its range
		count, rounds = samples, 1
	}
	q := dense.Random(len(mean), count, seed)
	gq := dense.Mul(metric, q)
	for range rounds {
		q = dense.Mul(covariance, gq)
		gq = dense.Mul(metric, q)
		w := dense.Whitener(dense.Mul(q.T(), gq), rounding)
		q, gq = dense.Mul(q, w), dense.Mul(gq, w)
	}
	variances, turn := dense.Eigen(dense.Mul(gq.T(), dense.Mul(covariance, gq)), mostAxes, rounding)
	return axes{variances, mean, dense.Mul(gq, turn), mat.DenseCopyOf(dense.Mul(q, turn).T())}
}

// moments returns the weighted mean and covariance of a sample's joined parts, each node's times its factor.
func (s *source) moments(picked *picker, weights, factors []float32) (mean []float64, covariance *mat.Dense) {
	sample, total := picked.places, 0.0
	for _, v := range sample {
		total += float64(weights[v])
	}
	roots, scaled := make([]float32, len(sample)), make([]float32, len(sample))
	for i, v := range sample {
		roots[i] = float32(math.Sqrt(float64(weights[v]) / total))
		scaled[i] = roots[i] * factors[v]
	}
	picks, parts := graph.Picks(len(sample), graph.Numbers(len(sample)), scaled), []backend.Rows{}
	for _, part := range picked.rows {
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

// project returns each node's point, for its joined parts times its factor, and the outputs at some places.
func (s *source) project(ctx context.Context, parts []part, a axes, factors []float32, places []int32) (dense.Matrix, []float32) {
	count := len(a.variances)
	shift := dense.Mul(mat.NewDense(1, len(a.mean), a.mean), a.encoder)
	shift.Scale(-1, shift)
	points, products := s.space.New(len(s.Nodes), count), make([]backend.Product, len(parts))
	products[0].Bias = s.space.Upload(shift)
	for i := range parts {
		products[i].Weight = s.space.Upload(a.encoder.Slice(widthOf(parts[:i]), widthOf(parts[:i+1]), 0, count))
		defer dense.Free(products[i].Weight, products[i].Bias)
	}
	outputs := s.sweep(ctx, places, func(layer, first int, rows dense.Matrix) {
		scale := graph.Picks(rows.Rows, graph.Numbers(rows.Rows), factors[first:][:rows.Rows])
		for i, part := range parts {
			if part.layer == layer {
				products[i].X = part.of(s.space.Gather(scale, rows))
				s.space.Add(points.Window(first, rows.Rows), &products[i])
			}
		}
	})
	return points, outputs
}
