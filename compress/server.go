package compress

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nodes"
)

// Server answers for new nodes from a bundle. It serves one goroutine at a time; open one for each.
type Server struct {
	*engine
	bundle        *Bundle // without its ids and contents, once they are decoded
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
		s = &Server{e, &Bundle{Model: b.Model, Summary: b.Summary}, e.open(b), b.finder(), nodes.ScalingOf(b.Model), opts.Probabilities}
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
		if err := withEngine(b.Model, opts, func(e *engine) error { next.engine = e; return nil }); err != nil {
			for _, s := range servers {
				s.Close()
			}
			return nil, err
		}
		if kept, ok := first.memory.(*subgraph); ok { // the only memory that a request writes to
			next.memory = kept.sibling()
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
	if err := nodes.Suits(s.bundle.Model, data); err != nil {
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
	r.edges = graph.NewAdjacency(r.count+len(r.known), s.bundle.Model.EdgesRead(data.Edges), s.bundle.Model.Directed)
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

// Predict answers for the data's nodes. On the data that the bundle was made from, its validation
// and test nodes arrive as new, and only they are answered for.
func (s *Server) Predict(ctx context.Context, data *dataset.Nodes, how Asking) (p *model.Predictions, err error) {
	defer backend.Recover(&err)
	start := time.Now()
	g, own, err := s.bind(data, "")
	if err != nil {
		return nil, err
	}
	var outputs []float32
	fresh, skipped := graph.Numbers(data.Count), 0
	if own {
		if fresh = s.strangers(g); len(fresh) == 0 {
			fresh = heldOut(g)
		}
		outputs = s.answer(ctx, s.arrival(g, fresh), how)
	} else if outputs, skipped, err = s.Outputs(ctx, data, how); err != nil {
		return nil, err
	}
	p = g.Predictions(fresh, outputs, s.probabilities)
	p.SkippedEdges, p.Elapsed = skipped, time.Since(start)
	return p, nil
}

// bind also reports whether the data is that which the bundle was made from.
func (s *Server) bind(data *dataset.Nodes, split string) (g *nodes.Graph, own bool, err error) {
	if g, err = nodes.Bind(s.bundle.Model, data); err != nil {
		return nil, false, err
	} else if g.Source.Fingerprint == s.bundle.Graph {
		return g, true, chooseSplit(g, split)
	}
	for row := int32(0); data.IDs == nil && len(data.Edges.From) > 0 && int(row) < data.Count; row++ {
		if s.find(g.ID(row)) >= 0 {
			return nil, false, fmt.Errorf("%s is not the data that the bundle was made from, and an edge to %d could mean its own row or the bundle's node; give new nodes new ids", data.Path, row)
		}
	}
	return g, false, nil
}

// strangers returns the nodes of the bundle's own data that it does not know: those held out by the split that it was made with.
func (s *Server) strangers(g *nodes.Graph) []int32 {
	return slices.DeleteFunc(graph.Numbers(g.Data.Count), func(v int32) bool { return s.find(g.ID(v)) >= 0 })
}

func heldOut(g *nodes.Graph) []int32 {
	return slices.Sorted(slices.Values(slices.Concat(g.Split.Valid, g.Split.Test)))
}

func (s *Server) arrival(g *nodes.Graph, fresh []int32) request {
	knownAs := make([]int32, g.Data.Count)
	for v := range knownAs {
		knownAs[v] = s.find(g.ID(int32(v)))
	}
	return arrival(g, knownAs, fresh)
}

// Evaluate scores the nodes that Predict answers for. The validation nodes arrive without the test nodes.
func (s *Server) Evaluate(ctx context.Context, data *dataset.Nodes, split string, how Asking) (e *model.Evaluation, err error) {
	defer backend.Recover(&err)
	g, own, err := s.bind(data, split)
	if err != nil {
		return nil, err
	} else if err := g.ReadLabels(); err != nil {
		return nil, err
	}
	if !own {
		outputs, skipped, err := s.Outputs(ctx, data, how)
		if err != nil {
			return nil, err
		}
		if e, err = g.Score(g.Exam("all", graph.Numbers(data.Count), outputs)); err == nil {
			e.SkippedEdges = skipped
		}
		return e, err
	}
	if strangers := s.strangers(g); len(strangers) > 0 {
		// The model's record may have moved some of the held-out nodes to training.
		isKnown := func(v int32) bool { return s.find(g.ID(v)) >= 0 }
		unknown := func(part []int32) []int32 { return slices.DeleteFunc(slices.Clone(part), isKnown) }
		g.Split = &dataset.Split{Name: g.Split.Name, Train: g.Split.Train, Valid: unknown(g.Split.Valid), Test: unknown(g.Split.Test)}
		if !slices.Equal(strangers, heldOut(g)) {
			return nil, fmt.Errorf("%s: the bundle knows only the training nodes of another split than %q; name that with --split", data.Path, g.Split.Name)
		}
	}
	valid, both := s.arrival(g, g.Split.Valid), s.arrival(g, slices.Concat(g.Split.Test, g.Split.Valid))
	e, err = g.Score(g.Exam("valid", g.Split.Valid, s.answer(ctx, valid, how)), g.Exam("test", g.Split.Test, s.answer(ctx, both, how)))
	if err == nil {
		e.AlreadyKnown = cmp.Or(valid.repeat, both.repeat)
	}
	return e, err
}
