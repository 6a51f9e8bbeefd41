package main

import (
	"context"
	"errors"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/compress"
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/molecules"
	"github.com/graphfold/graphfold/mpi"
	"github.com/graphfold/graphfold/screen"
)

// modelOnData is what predict and eval share.
type modelOnData struct {
	Model string `arg:"" help:"A model file, a checkpoint or a bundle."`
	Data  string `arg:"" help:"A table with SMILES, an SD file, - for standard input, or a dataset; for a bundle, a folder with tables of new nodes and their edges."`
	Fold  string `enum:"exact,off" default:"exact" help:"exact, or off to give each node its own row. Both give the same answers."`

	OneByOne    bool `group:"Bundles" help:"Answer each new node as if it had come alone."`
	SkipUnknown bool `group:"Bundles" help:"Leave out and count the edges to ids that are neither new nor known."`

	Precision model.Precision `placeholder:"P" help:"f32 (default), bf16, or on a GPU tf32. The last two are faster and round more."`
	layoutFlags
	strictFlag
	deviceFlag
	threadsFlag
	jsonFlag
}

func (c *modelOnData) files() []string { return []string{c.Model, c.Data} }

// answerer is a model or a bundle, and how to run it.
type answerer struct {
	model  *graphfold.Model
	bundle *graphfold.Bundle // optional
	data   string
	asking graphfold.Asking
	opts   graphfold.RunOptions
}

func (c *modelOnData) load(job *mpi.Job, p *progress) (a answerer, err error) {
	a.data, a.asking = c.Data, graphfold.Asking{OneByOne: c.OneByOne, SkipUnknown: c.SkipUnknown}
	a.opts = graphfold.RunOptions{Ranks: job.Ranks, Precision: c.Precision, OnProgress: func(done, total int) { p.show("predicting", done, total) }}
	a.opts.Table = model.TableOptions{Layout: c.layout(), Strict: c.Strict}
	a.opts.Fold, _ = fold.ParseMode(c.Fold) // the flag admits nothing else
	loaded, bundle, err := compress.LoadAny(c.Model)
	if a.model, a.bundle = loaded.Model, bundle; err == nil && bundle == nil && a.asking != (graphfold.Asking{}) {
		err = wrongCall{errors.New("--one-by-one and --skip-unknown are for a bundle; compress makes one")}
	}
	if err != nil {
		return a, err
	}
	if p.items = keyOf(a.model); a.model.Nodes == nil && molecules.Holds(c.Data) {
		p.items = "molecules"
	} else if c.layoutFlags != (layoutFlags{}) {
		return a, wrongCall{errors.New("--smiles and --sheet are for a table of molecules")}
	}
	a.opts.Device, err = c.find(job, c.Precision)
	return a, err
}

func (a answerer) predict(ctx context.Context, use func(*graphfold.Predictions) error) (*screen.Tally, error) {
	if a.bundle == nil {
		return graphfold.PredictEach(ctx, a.model, a.data, a.opts, use)
	}
	p, err := graphfold.PredictNew(ctx, a.bundle, a.data, a.asking, a.opts)
	if err != nil {
		return nil, err
	}
	return screen.Whole(p, a.opts.Table.Strict, use)
}

func (a answerer) evaluate(ctx context.Context, split string) (*graphfold.Evaluation, error) {
	if a.bundle != nil {
		return graphfold.EvaluateNew(ctx, a.bundle, a.data, split, a.asking, a.opts)
	}
	return graphfold.Evaluate(ctx, a.model, a.data, split, a.opts)
}

func noteUnknown(p *progress, nodes, edges int) {
	if nodes > 0 {
		p.note("%d nodes have a type or attribute that the model does not know, which it reads as __UNK__", nodes)
	}
	if edges > 0 {
		p.note("skipped %d edges to ids that are neither new nor known", edges)
	}
}

func noteOtherSplit(p *progress) {
	p.note("the model was trained on this data with another split, so every part may hold %s that it has seen", p.items)
}
