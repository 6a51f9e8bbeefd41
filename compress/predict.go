package compress

import (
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
	if g, err = nodes.Bind(s.model, data); err != nil {
		return nil, false, err
	} else if g.Source.Fingerprint == s.fingerprint {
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
		e.AlreadyKnown = valid.repeat || both.repeat
	}
	return e, err
}
