package compress

import (
	"context"
	"slices"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/dense"
	"github.com/graphfold/graphfold/internal/kmeans"
	"github.com/graphfold/graphfold/nn"
)

// nodeWeights returns the sums of the propagation's columns, kept above zero, or else ones.
func (s *source) nodeWeights(weighted bool) []float32 {
	if !weighted {
		return slices.Repeat([]float32{1}, len(s.Nodes))
	}
	if s.columnSums == nil {
		s.columnSums = make([]float32, len(s.Nodes))
		var p fold.Plan
		for run := range slices.Chunk(graph.Numbers(len(s.Nodes)), nn.RunOf(len(s.Nodes))) {
			s.propagation(&p, run).AddColumns(s.columnSums)
		}
	}
	sums, total := slices.Clone(s.columnSums), 0.0
	for _, sum := range sums {
		total += float64(sum)
	}
	floor := float32(max(1e-3*total/float64(len(sums)), 1e-20))
	for v, sum := range sums {
		sums[v] = max(sum, floor)
	}
	return sums
}

type clustering struct {
	count    int
	weighted bool
}

// mostClustered is the cells of all layers' inputs beyond which nodes are clustered on the principal axes of those. Tests lower it.
var mostClustered = 1 << 27

func (s *source) clusteredRows(ctx context.Context) dense.Matrix {
	if s.inputs.Exists() {
		return s.inputs
	}
	parts := s.inputParts()
	if width := widthOf(parts); len(s.Nodes)*width <= mostClustered || width <= mostAxes {
		s.inputs = s.space.New(len(s.Nodes), width)
		s.sweep(ctx, nil, func(layer, first int, rows dense.Matrix) {
			s.space.Add(s.inputs.Window(first, rows.Rows), &backend.Shift{X: rows, By: widthOf(parts[:layer]), Cols: width})
		})
		return s.inputs
	}
	sample := s.newPicker(parts, s.sample(varianceSample))
	defer sample.free()
	s.sweep(ctx, nil, sample.read)
	ones := s.nodeWeights(false)
	mean, covariance := s.moments(sample, s.nodeWeights(true), ones)
	s.inputs, _ = s.project(ctx, parts, newAxes(mean, covariance, dense.Identity(len(mean)), len(sample.places), s.seed()), ones, nil)
	return s.inputs
}

// cluster groups the nodes by their layers' inputs.
func (s *source) cluster(ctx context.Context, how clustering) kmeans.Clusters {
	c, done := s.clusters[how]
	if !done {
		c = kmeans.Fit(ctx, s.space, s.clusteredRows(ctx), s.nodeWeights(how.weighted), how.count, s.seed())
		stopIfDone(ctx)
		s.clusters[how] = c
	}
	return c
}
