package compress

import (
	"context"
	"slices"

	"github.com/graphfold/graphfold/graph"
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

	whole    *nn.Batch
	inputs   dense.Matrix
	messages []dense.Matrix
	axes     *axes
	clusters map[clustering]kmeans.Clusters
}

func newSource(e *engine, part *nodes.Part) *source {
	return &source{engine: e, Part: part, knownAs: graph.Places(part.Data.Count, part.Nodes), clusters: map[clustering]kmeans.Clusters{}}
}

func (s *source) all() *nn.Batch {
	if s.whole == nil {
		s.whole = s.Batch(s.network, s.Nodes, false)
	}
	return s.whole
}

// propagation returns the matrix that each layer multiplies by. For SAGE and GIN it leaves out a node's own term.
func (s *source) propagation() *graph.Sparse { return &s.all().Plan.Levels[0].In }

// layerInputs returns what each layer reads of each node, side by side. The features come first.
func (s *source) layerInputs() dense.Matrix {
	if !s.inputs.Exists() {
		parts := s.network.LayerInputs(s.all())
		s.inputs = s.space.Compute(dense.Join(parts))
		dense.Free(parts...)
	}
	return s.inputs
}

// exactMessages returns the memory of unquantised messages. It stays the source's.
func (s *source) exactMessages() *storedMessages {
	if s.messages == nil {
		s.messages = s.network.Messages(s.all())
	}
	m := &storedMessages{tables: tablesOf(s.messages), spell: ownRow}
	if readsDegrees(s.network) {
		for v := range s.Nodes {
			m.degrees = append(m.degrees, s.Edges.Degree(int32(v)))
		}
	}
	return m
}

// release frees what the source holds on the device.
func (s *source) release() {
	dense.Free(append(s.messages, s.inputs)...)
	s.whole, s.inputs, s.messages = nil, dense.Matrix{}, nil
}

// nodeWeights returns the sums of the propagation's columns, kept above zero, or else ones.
func (s *source) nodeWeights(weighted bool) []float32 {
	if !weighted {
		return slices.Repeat([]float32{1}, len(s.Nodes))
	}
	sums, total := s.propagation().ColumnSums(), 0.0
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

// cluster groups the nodes by their layers' inputs.
func (s *source) cluster(ctx context.Context, how clustering) kmeans.Clusters {
	c, done := s.clusters[how]
	if !done {
		c = kmeans.Fit(ctx, s.space, s.layerInputs(), s.nodeWeights(how.weighted), how.count, s.seed())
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
