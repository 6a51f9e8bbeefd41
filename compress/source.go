package compress

import (
	"math/rand/v2"
	"runtime/debug"
	"slices"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/dense"
	"github.com/graphfold/graphfold/internal/kmeans"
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

// featuresOf returns the standardised rows of the nodes at some places.
func (s *source) featuresOf(places []int32) []float32 {
	cells, width := make([]float32, len(places)*s.Data.Width), s.Data.Width
	for i, place := range places {
		s.Features(cells[i*width:][:width], place)
	}
	return cells
}

func (s *source) seed() uint64 { return s.Model.Training.Settings.Seed }

// shuffled returns the known nodes' places in a seeded order.
func (s *source) shuffled() []int32 {
	order := graph.Numbers(len(s.Nodes))
	rand.New(rand.NewPCG(s.seed(), 0)).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	return order
}

// sample returns the ascending places of at most so many nodes, drawn at random.
func (s *source) sample(most int) []int32 {
	if len(s.Nodes) <= most {
		return graph.Numbers(len(s.Nodes))
	}
	return slices.Sorted(slices.Values(s.shuffled()[:most]))
}

// fullBytes counts float32 features and weights of edges, and 32-bit compressed rows.
func (s *source) fullBytes() int {
	return 4 * (len(s.Nodes)*s.Data.Width + len(s.Edges.Start) + len(s.Edges.From) + len(s.Edges.Weight))
}

// share returns that share of the known nodes: at least one, and at most all.
func (s *source) share(ratio float64) int {
	return min(max(int(ratio*float64(len(s.Nodes))+0.5), 1), len(s.Nodes))
}

// ids returns nil if the nodes are all of the data's rows.
func (s *source) ids() (ids []string) {
	if len(s.Nodes) == s.Data.Count {
		return slices.Clone(s.Data.IDs)
	}
	for _, node := range s.Nodes {
		ids = append(ids, s.ID(node))
	}
	return ids
}
