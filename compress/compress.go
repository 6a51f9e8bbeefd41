package compress

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nodes"
)

// Compressor makes bundles of one model and graph. It serves one goroutine at a time.
type Compressor struct {
	*engine
	graph       *nodes.Graph
	training    *source // all but the validation and test nodes
	valid, test exam
	full, alone Scores

	validAmongAll []float32 // the validation nodes' outputs in the whole graph
}

// Result is a bundle, and what was learnt in making it.
type Result struct {
	*Bundle
	Sizes
	// Trials lists the sizes that a search by loss tried.
	Trials []Trial
	// Unquantised is the validation agreement of exact messages, after such a search.
	Unquantised model.Number
	// FellBack says that no bundle of the method was good enough and smaller than the graph, so this one is Full.
	FellBack bool
	// Spoilt says that the method did much worse on all nodes than on the training nodes. Unless FellBack, the scores flatter the bundle.
	Spoilt error
	// Needless says that the model loses no more than was allowed with no training graph at all.
	Needless bool
	// Elapsed is how long the validation and test nodes took to answer together, from their lists of edges.
	Elapsed time.Duration
	// OtherSplit is as in model.Evaluation.
	OtherSplit bool
	// Notes say how the data was read.
	Notes []string
}

// Trial is a bundle of the training nodes, scored on the validation nodes.
type Trial struct {
	Bytes            int
	Valid, Agreement model.Number
	Passed           bool
}

// chooseSplit draws one if the data has none.
func chooseSplit(g *nodes.Graph, name string) error {
	err := g.ChooseSplit(name)
	if err == nil && g.Split == nil {
		g.DrawSplit()
	}
	return err
}

// New measures the model on the data's split, which is named as in model.Settings. The caller must close
// the compressor. With opts.Ranks, all ranks make the same calls, share the rows, and get the same bundles.
func New(m *model.Model, data *dataset.Nodes, split string, opts model.RunOptions) (c *Compressor, err error) {
	g, err := nodes.Bind(m, data)
	if err != nil {
		return nil, err
	} else if len(data.Outside) > 0 {
		return nil, fmt.Errorf("%s: an edge names %q, which is not among its nodes", data.Path, data.Outside[0])
	} else if err := cmp.Or(g.ReadLabels(), chooseSplit(g, split)); err != nil {
		return nil, err
	}
	g.KeepTestUnseen(g.Split)
	part := g.Without(g.Split.Valid, g.Split.Test)
	if len(part.Nodes) == 0 || data.Count > maxKnown {
		return nil, fmt.Errorf("%s has %d training nodes of %d; a bundle needs one, and holds at most %d", data.Path, len(part.Nodes), data.Count, maxKnown)
	}
	err = withEngine(m, opts, func(e *engine) error {
		g.Ranks, e.space.Ranks = opts.Ranks, opts.Ranks
		if err := g.Ranks.Agree("their data or its split", g.Source.Fingerprint+model.SplitFingerprint(g.Split)); err != nil {
			return err
		}
		c = &Compressor{engine: e, graph: g, training: newSource(e, part)}
		return c.setExams()
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// setExams also scores the full graph and none on them.
func (c *Compressor) setExams() error {
	g, task := c.graph, c.graph.Model.Task
	valid, test := g.Split.Valid, g.Split.Test
	beforeTest, amongAll := g.Without(test).Outputs(c.network, valid), g.Whole().Outputs(c.network, slices.Concat(test, valid))
	tested := len(test) * task.Outputs()
	c.valid, c.test, c.validAmongAll = c.training.newExam(valid, nil, beforeTest), c.training.newExam(test, valid, amongAll[:tested]), amongAll[tested:]
	if err := cmp.Or(g.Overflow(task.Decode(c.valid.scored, c.valid.full)), g.Overflow(task.Decode(c.test.scored, c.test.full))); err != nil {
		return err
	}
	c.full = c.scores(func(x exam) []float32 { return x.full })
	nothing := &subgraph{edges: graph.NewAdjacency(0, graph.EdgeList{}, true)}
	c.alone = c.scores(func(x exam) []float32 { return c.outputs(nothing, x.request.alone()) })
	return nil
}

func (c *Compressor) scores(outputs func(exam) []float32) (s Scores) {
	s.Valid, s.ValidAgreement = c.valid.mark(outputs(c.valid))
	s.Test, s.Agreement = c.test.mark(outputs(c.test))
	return s
}

// Compress makes a bundle. The test nodes are only reported on, and steer nothing.
func (c *Compressor) Compress(ctx context.Context, opts Options) (r *Result, err error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	} else if name := c.graph.Model.Network.Model; !opts.method().Serves(name) {
		return nil, fmt.Errorf("%s has no fixed weights of edges for the method %s to approximate; use codes", name, opts.Method)
	}
	defer backend.Recover(&err)
	if err := c.graph.Ranks.Agree("their options", opts.describe()); err != nil {
		return nil, err
	}
	final := c.training
	if !opts.TrainOnly && len(c.training.Nodes) < c.graph.Data.Count {
		final = newSource(c.engine, c.graph.Whole())
		defer final.release()
	}
	r = &Result{Unquantised: model.Undefined(), OtherSplit: c.graph.OtherSplit(), Notes: c.graph.Data.Notes}
	r.Needless = float64(100*(c.full.Valid-c.alone.Valid)) <= opts.maxLoss()

	var chosen fitted
	switch {
	case opts.Method == Full || opts.Ratio > 0 && opts.method() != Codes:
		chosen = final.fit(ctx, opts.Ratio, opts)
	case opts.Ratio > 0 || opts.Size > 0:
		chosen, err = final.fitWithin(ctx, cmp.Or(opts.Size, int(opts.Ratio*float64(final.fullBytes()))), opts)
	case len(c.valid.scored) == 0:
		err = errors.New("there are no validation nodes to choose a size by; give --size, or --split random")
	default:
		if chosen, r.FellBack = c.search(ctx, opts, r); r.FellBack {
			opts.Method = Full
			chosen = final.fit(ctx, 0, opts)
		}
	}
	if err != nil {
		return nil, err
	}
	twin := chosen
	if twin.source != c.training {
		final.release()
		twin = c.training.fit(ctx, chosen.effort, opts)
	}
	c.training.release()
	scores, elapsed := c.measure(twin)
	if chosen.source != final {
		chosen = final.extend(ctx, twin, opts)
		final.release()
	}
	if r.Spoilt = c.likeTwin(chosen, scores); r.Spoilt != nil && r.Trials != nil {
		opts.Method, r.FellBack = Full, true
		chosen = final.fit(ctx, 0, opts)
		scores, elapsed = c.measure(c.training.fit(ctx, 0, opts))
	} else if errors.Is(r.Spoilt, errWild) { // a full one would not have the size asked for
		return nil, r.Spoilt
	}
	r.Bundle, r.Elapsed = chosen.Bundle, elapsed
	r.Full, r.Alone, r.Own, r.ids = c.full, c.alone, scores, final.ids()
	r.Sizes, err = r.Bundle.Sizes()
	return r, err
}

// measure scores a bundle of the training nodes, and times its answers for the test.
func (c *Compressor) measure(f fitted) (scores Scores, elapsed time.Duration) {
	m := c.open(f.Bundle)
	defer c.training.makeRoom()
	defer m.free()
	scores = c.scores(func(x exam) []float32 {
		start := time.Now()
		defer func() { elapsed = time.Since(start) }() // the test's comes last
		return c.outputs(m, x.request)
	})
	return scores, elapsed
}
