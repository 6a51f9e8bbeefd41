package compress

import (
	"context"
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nodes"
)

// Server answers for new nodes from a bundle. It serves one goroutine at a time; open one for each.
type Server struct {
	*engine
	model         *model.Model
	fingerprint   string // of the data that the bundle was made from
	memory        memory
	find          func(id string) int32
	scaling       *nodes.Scaling
	probabilities bool
}

// Asking says how new nodes are answered. The zero value has them arrive together.
type Asking struct {
	// OneByOne answers each node as if it had come alone, without its edges to the other new ones.
	OneByOne bool
	// SkipUnknown leaves out the edges to ids that are neither new nor known, which are otherwise an error.
	SkipUnknown bool
}

// Open puts the bundle on a device. The caller must close the server.
func (b *Bundle) Open(opts model.RunOptions) (s *Server, err error) {
	err = withEngine(b.Model, opts, func(e *engine) error {
		s = &Server{e, b.Model, b.Graph, e.open(b), b.finder(), nodes.ScalingOf(b.Model), opts.Probabilities}
		return nil
	})
	return s, err
}

// OpenSeveral returns servers of one CPU thread each, which share the decoded tables and the ids.
// They may answer at the same time, but none may once any is closed.
func (b *Bundle) OpenSeveral(count int) ([]*Server, error) {
	opts := model.RunOptions{Threads: 1}
	first, err := b.Open(opts)
	if err != nil {
		return nil, err
	}
	servers := []*Server{first}
	for len(servers) < count {
		next := *first
		next.memory = first.memory.sibling()
		if err := withEngine(b.Model, opts, func(e *engine) error { next.engine = e; return nil }); err != nil {
			for _, s := range servers {
				s.Close()
			}
			return nil, err
		}
		servers = append(servers, &next)
	}
	return servers, nil
}

// UnknownIDError is the error of an edge to an id that is neither new nor known.
type UnknownIDError struct{ ID string }

func (e UnknownIDError) Error() string {
	return fmt.Sprintf("an edge names %q, which is neither new nor known to the bundle", e.ID)
}

// Outputs returns the network's outputs for each of the data's nodes, whose Outside are
// distinct known ids, and the number of edges that were skipped.
func (s *Server) Outputs(ctx context.Context, data *dataset.Nodes, how Asking) (outputs []float32, skipped int, err error) {
	defer backend.Recover(&err)
	r, skipped, err := s.request(data, how.SkipUnknown)
	if err != nil {
		return nil, 0, err
	}
	return s.answer(ctx, r, how), skipped, nil
}

func (s *Server) answer(ctx context.Context, r request, how Asking) []float32 {
	if how.OneByOne {
		return s.outputsOneByOne(ctx, s.memory, r.oneByOne())
	}
	return s.outputs(s.memory, r)
}

func (s *Server) request(data *dataset.Nodes, skipUnknown bool) (r request, skipped int, err error) {
	if err := nodes.Suits(s.model, data); err != nil {
		return r, 0, err
	}
	r = request{count: data.Count, known: make([]int32, len(data.Outside))}
	r.features = func(dst []float32, node int32) {
		s.scaling.Standardise(dst, data.Features[int(node)*data.Width:])
	}
	for _, id := range data.IDs {
		if s.find(id) >= 0 {
			return r, 0, fmt.Errorf("%s: the bundle already knows a node %q, so an edge to it could mean either; give new nodes new ids", data.Path, id)
		}
	}
	for i, id := range data.Outside {
		if r.known[i] = s.find(id); r.known[i] < 0 && !skipUnknown {
			return r, 0, fmt.Errorf("%s: %w; give --skip-unknown to leave such edges out", data.Path, UnknownIDError{id})
		}
	}
	if known, found := repeated(r.known); found { // it would have two degrees, and an edge to both would count twice
		return r, 0, fmt.Errorf("%s: Outside lists %q twice", data.Path, data.Outside[slices.Index(r.known, known)])
	}
	for i, from := range data.Edges.From {
		first, last := int(min(from, data.Edges.To[i]))-r.count, int(max(from, data.Edges.To[i]))-r.count
		if first >= 0 {
			return r, 0, fmt.Errorf("%s: the edge between %q and %q has no new node at either end", data.Path, data.Outside[first], data.Outside[last])
		} else if last >= 0 && r.known[last] < 0 {
			skipped++
		}
	}
	r.edges = graph.NewAdjacency(r.count+len(r.known), s.model.EdgesRead(data.Edges), s.model.Directed)
	return r, skipped, nil
}

// repeated finds a known node that is listed twice.
func repeated(known []int32) (int32, bool) {
	sorted := slices.Clone(known)
	slices.Sort(sorted)
	for i := 1; i < len(sorted); i++ {
		if sorted[i] >= 0 && sorted[i] == sorted[i-1] {
			return sorted[i], true
		}
	}
	return 0, false
}
