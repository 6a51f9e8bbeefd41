package compress

import (
	"context"
	"math"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/dense"
	"github.com/graphfold/graphfold/model"
)

// What is here serves reports, on bundles of the training nodes.

// Point is a bundle's size and scores.
type Point struct {
	Bytes int
	Scores
}

// Ends returns the points of the full graph and of none.
func (c *Compressor) Ends() (full, alone Point) {
	return Point{c.training.fullBytes(), c.full}, Point{0, c.alone}
}

// Sweep measures a method at a few sizes, from the smallest.
func (c *Compressor) Sweep(ctx context.Context, method Method) (points []Point, err error) {
	defer backend.Recover(&err)
	efforts := []float64{0.001, 0.003, 0.01, 0.03, 0.1}
	if method == Codes {
		efforts = []float64{16, 64, 256, 1024}
	} else if !method.CountsNodes() {
		efforts = []float64{0.03, 0.1, 0.3}
	}
	for _, effort := range efforts {
		if f := c.training.fit(ctx, effort, Options{Method: method}); points == nil || f.bytes > points[len(points)-1].Bytes {
			scores, _ := c.measure(f)
			points = append(points, Point{f.bytes, scores})
		}
	}
	return points, nil
}

// Sample returns the standardised features of at most so many training nodes, drawn at random.
func (c *Compressor) Sample(most int) []float32 {
	return c.training.featuresOf(c.training.shuffled()[:min(most, c.Known())])
}

// VirtualNodes returns the features of at most so many of VNG's, and the singular values of their adjacency with no limit of rank.
func (c *Compressor) VirtualNodes(ctx context.Context, count int) (features []float32, singularValues []float64, err error) {
	defer backend.Recover(&err)
	g := c.training.virtualGraph(ctx, clustering{max(count, 1), true})
	_, squares, _ := dense.SVD(unturnedMap(g.before, g.after), math.MaxInt, 1e-6)
	for _, square := range squares {
		singularValues = append(singularValues, math.Sqrt(square))
	}
	return dense.Cells(g.before.Slice(0, g.Count, 0, c.graph.Data.Width)), singularValues, nil
}

// Known returns the number of training nodes.
func (c *Compressor) Known() int { return len(c.training.Nodes) }

// OneByOne scores a bundle on at most so many test nodes, evenly spaced, each arriving alone.
func (c *Compressor) OneByOne(ctx context.Context, b *Bundle, most int) (score model.Number, err error) {
	defer backend.Recover(&err)
	m, all := c.open(b), c.test.request.oneByOne()
	defer m.free()
	var scored []int32
	var singles []request
	count := min(most, len(c.test.scored))
	for i := range count {
		i = i * len(c.test.scored) / count
		scored, singles = append(scored, c.test.scored[i]), append(singles, all[i])
	}
	return c.graph.Metric(c.graph.Exam("", scored, c.outputsOneByOne(ctx, m, singles))), nil
}

// OtherSplit is as in model.Evaluation.
func (c *Compressor) OtherSplit() bool { return c.graph.OtherSplit() }
