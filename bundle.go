package graphfold

import (
	"cmp"
	"context"
	"fmt"

	"github.com/graphfold/graphfold/compress"
	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/nodes"
)

// The types of the package compress that this one's functions use.
type (
	Bundle          = compress.Bundle
	CompressOptions = compress.Options
	CompressResult  = compress.Result
	Asking          = compress.Asking
)

// LoadBundle reads a bundle.
func LoadBundle(path string) (*Bundle, error) { return compress.Load(path) }

// Compress bundles a model for nodes with a small stand-in for the graph at one
// path, and saves that at another. The split is named as for Evaluate. Of opts.Ranks, only rank 0 writes.
func Compress(ctx context.Context, m *Model, dataPath, split, bundlePath string, how CompressOptions, opts RunOptions) (_ *CompressResult, err error) {
	defer backend.Recover(&err) // of a wait for the other ranks
	if m.Nodes == nil {
		return nil, fmt.Errorf("only a model for the nodes of one large graph leans on its graph; one trained on %s needs nothing but its own file", m.Training.Data.Name)
	}
	err = how.Validate()
	if opts.Ranks.Leads() {
		err = cmp.Or(err, CheckOutput(bundlePath, BundleFile, dataPath))
	}
	if err := opts.Ranks.LeadersError(err); err != nil {
		return nil, err
	}
	data, err := dataset.ReadNodes(ctx, dataPath, nodes.ReadOptions(m, split))
	if err != nil {
		return nil, err
	}
	c, err := compress.New(m, data, split, opts)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	result, err := c.Compress(ctx, how)
	if err != nil {
		return nil, err
	}
	if opts.Ranks.Leads() {
		err = result.Save(bundlePath)
	}
	return result, opts.Ranks.LeadersError(err)
}

// PredictNew answers for the new nodes at a path, whose edges may name the nodes that the bundle knows.
func PredictNew(ctx context.Context, b *Bundle, dataPath string, how Asking, opts RunOptions) (*Predictions, error) {
	server, data, err := openFor(ctx, b, dataPath, "", opts)
	if err != nil {
		return nil, err
	}
	defer server.Close()
	p, err := server.Predict(ctx, data, how) // new nodes hear from one another, so all are answered together
	if err != nil {
		return nil, err
	}
	return p.Only(opts.Shard), nil
}

// EvaluateNew scores those answers.
func EvaluateNew(ctx context.Context, b *Bundle, dataPath, split string, how Asking, opts RunOptions) (*Evaluation, error) {
	server, data, err := openFor(ctx, b, dataPath, split, opts)
	if err != nil {
		return nil, err
	}
	defer server.Close()
	return server.Evaluate(ctx, data, split, how)
}

func openFor(ctx context.Context, b *Bundle, dataPath, split string, opts RunOptions) (*compress.Server, *dataset.Nodes, error) {
	read := nodes.ReadOptions(b.Model, split)
	read.Outside = true
	data, err := dataset.ReadNodes(ctx, dataPath, read)
	if err != nil {
		return nil, nil, err
	}
	server, err := b.Open(opts)
	return server, data, err
}
