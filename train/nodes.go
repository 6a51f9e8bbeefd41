package train

import (
	"context"
	"fmt"
	"iter"
	"math/rand/v2"
	"runtime/debug"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
	"github.com/graphfold/graphfold/nodes"
)

// RunNodes is Run for the nodes of one large graph. Start its settings from model.NodesPreset.
func RunNodes(ctx context.Context, data *dataset.Nodes, s model.Settings, opts Options) (*Result, error) {
	if s.Batch == 0 && opts.From != nil {
		s.Batch = opts.From.Training.Settings.Batch
	}
	g, err := nodes.Untrained(data, s)
	if err != nil {
		return nil, err
	}
	g.Ranks = opts.Ranks
	p := &problem{path: g.Data.Path, model: g.Model, truth: g.Truth, notes: g.Data.Notes}
	p.train, p.valid, p.test = g.Labelled(g.Split.Train), g.Labelled(g.Split.Valid), g.Labelled(g.Split.Test)
	p.leftOut = len(g.Split.Train) + len(g.Split.Valid) + len(g.Split.Test) - len(p.train) - len(p.valid) - len(p.test)
	if len(p.train) < 2 || p.truth.OneClass(p.train) {
		return nil, fmt.Errorf("%s: its %d labelled training nodes do not hold two classes, so there is nothing to learn", p.path, len(p.train))
	}
	return p.solve(ctx, opts, func(r *run) course { return &nodeCourse{run: r, graph: g, seen: g.ForTraining()} })
}

// nodeCourse is the course of the nodes of one graph.
type nodeCourse struct {
	*run
	graph      *nodes.Graph
	seen       *nodes.Part // by training
	validating *nodes.Part
	validation *nn.Batch // unless the graph is swept
	device     backend.Backend
	pins       bool // steps that draw their neighbours pick features from a table on the device
}

func uncut(batch []int32) [][]int32 { return [][]int32{batch} }
func alike(int32) int               { return 1 }

func (r *nodeCourse) batches(first int) iter.Seq[*nn.Batch] {
	settings := r.model.Training.Settings
	if settings.Batch < len(r.train) {
		return func(yield func(*nn.Batch) bool) {
			seen := r.seen
			if r.pins {
				table := r.network.NewTable(seen.Nodes, r.graph.Features)
				defer table.Memory.Free()
				seen = seen.Pinned(table)
			}
			feed := r.network.NewFeedFrom(func() nn.Builder { return seen.Builder(r.network, settings.Fanout, true) })
			feed.Batches(shares(r.orders(first, uncut), r.opts.Ranks, alike))(yield)
		}
	}
	return func(yield func(*nn.Batch) bool) {
		b := r.seen.SharedBatch(r.network, shareOf(nn.Order{Graphs: r.train}, r.opts.Ranks, alike))
		r.network.Pin(b)
		defer b.Unpin()
		debug.FreeOSMemory() // before the passes take their memory
		for number := first; ; number++ {
			if b.Masks = ownSeed(rand.NewPCG(settings.Seed, uint64(number)).Uint64(), r.opts.Ranks); !yield(b) {
				return
			}
		}
	}
}

func (r *nodeCourse) answerValid(context.Context) (model.Answers, float64, error) {
	outputs := r.validOutputs()
	return r.model.Task.Decode(r.valid, outputs), r.network.MeanLoss(r.model.Task.Loss(), outputs, nn.Labels{Values: r.truth.AppendLabels(nil, r.valid)}), nil
}

func (r *nodeCourse) validOutputs() []float32 {
	if r.graph.Swept() {
		if r.validating == nil {
			r.validating = r.graph.ForValidation()
		}
		return r.validating.Outputs(r.network, r.valid)
	}
	if r.validation == nil {
		r.validation = r.graph.ForValidation().Batch(r.network, r.valid, false)
		if r.device.Traits().Bytes > 0 { // the CPU's arena has room to spare for its features
			r.network.Pin(r.validation)
		}
		debug.FreeOSMemory()
	}
	return nodes.Outputs(r.network, r.validation)
}

func (r *nodeCourse) answerTest(context.Context) (model.Answers, error) {
	r.validation.Unpin()
	if r.validation, r.validating, r.seen = nil, nil, nil; r.graph.Swept() {
		r.device.Arena().Release()
	}
	debug.FreeOSMemory()
	return r.graph.Whole().Answer(r.network, r.test), nil
}

func (r *nodeCourse) overflow(a model.Answers) error { return r.graph.Overflow(a) }
