package compress

import (
	"context"
	"runtime/debug"
	"slices"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/dense"
	"github.com/graphfold/graphfold/internal/kmeans"
	"github.com/graphfold/graphfold/nn"
	"github.com/graphfold/graphfold/nodes"
)

// source is the graph of the nodes that a bundle is to know, with what the methods derive from it. That is kept between fits.
type source struct {
	*engine
	*nodes.Part
	knownAs []int32 // each of the data's nodes' place in the part, or -1

	axes       *codeAxes
	points     dense.Matrix // the nodes on those axes
	inputs     dense.Matrix // the nodes as they are clustered
	columnSums []float32    // of the propagation
	clusters   map[clustering]kmeans.Clusters
}

func newSource(e *engine, part *nodes.Part) *source {
	return &source{engine: e, Part: part, knownAs: graph.Places(part.Data.Count, part.Nodes), clusters: map[clustering]kmeans.Clusters{}}
}

// propagation returns some rows of the matrix that each layer multiplies by, in p's memory. For SAGE and GIN it leaves out a node's own term.
func (s *source) propagation(p *fold.Plan, rows []int32) *graph.Sparse {
	s.reach.BuildRows(p, s.Edges, rows)
	return &p.Levels[0].In
}

// release frees what the source holds on the device.
func (s *source) release() {
	dense.Free(s.points, s.inputs)
	s.points, s.inputs = dense.Matrix{}, dense.Matrix{}
	s.makeRoom()
}

// makeRoom gives back what the last request took, if the graph is large.
func (s *source) makeRoom() {
	if s.Swept() {
		s.device.Arena().Release()
		s.batch.Plan = fold.Plan{}
		debug.FreeOSMemory()
	}
}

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
	s.inputs, _ = s.project(ctx, parts, newAxes(mean, covariance, dense.Identity(len(mean)), s.seed()), ones, nil)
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

// featuresOf returns the standardised rows of the nodes at some places.
func (s *source) featuresOf(places []int32) []float32 {
	cells, width := make([]float32, len(places)*s.Data.Width), s.Data.Width
	for i, place := range places {
		s.Features(cells[i*width:][:width], place)
	}
	return cells
}

func (s *source) seed() uint64 { return s.Model.Training.Settings.Seed }

// fullBytes counts float32 features and weights of edges, and 32-bit compressed rows.
func (s *source) fullBytes() int {
	return 4 * (len(s.Nodes)*s.Data.Width + len(s.Edges.Start) + len(s.Edges.From) + len(s.Edges.Weight))
}

// share returns that share of the known nodes: at least one, and at most all.
func (s *source) share(ratio float64) int {
	return min(max(int(ratio*float64(len(s.Nodes))+0.5), 1), len(s.Nodes))
}
