package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/compress"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/mpi"
)

type compressCommand struct {
	Model  string `arg:"" help:"A model for nodes."`
	Data   string `arg:"" help:"Its graph."`
	Output string `short:"o" required:"" placeholder:"BUNDLE" help:"The bundle to write."`

	Method compress.Method `default:"codes" placeholder:"NAME" help:"codes (default), vng, kmeans, random, degree, svd, sparse or full."`
	Known  string          `enum:"all,train" default:"all" help:"Which nodes new ones may have edges to: all, or train to leave out the validation and test nodes."`
	Split  string          `placeholder:"NAME" help:"random, or one of the data's splits (default: the split that the model was trained with)."`

	MaxLoss *float64 `group:"Size" placeholder:"POINTS" help:"The smallest bundle that loses at most so many points on the validation nodes (default 1)."`
	Size    size     `group:"Size" placeholder:"BYTES" help:"The largest within so many bytes, such as 100kB, apart from weights and ids."`
	Ratio   *float64 `group:"Size" placeholder:"SHARE" help:"A share of the known nodes for vng, kmeans, random and degree, and of their bytes for the rest."`

	Rank       *int    `group:"VNG" placeholder:"K" help:"The rank of the virtual adjacency (default 32); 0 sets no limit."`
	Unweighted bool    `group:"VNG" help:"Cluster with plain k-means."`
	Prune      float64 `group:"VNG" placeholder:"SHARE" help:"Drop this share of the virtual adjacency's entries, in place of limiting its rank."`

	deviceFlag
	threadsFlag
	jsonFlag
}

func (c *compressCommand) options() (compress.Options, error) {
	opts := compress.Options{Method: c.Method, MaxLoss: c.MaxLoss, Size: int(c.Size), TrainOnly: c.Known == "train", Unweighted: c.Unweighted, Prune: c.Prune}
	if override(&opts.Rank, c.Rank); c.Rank != nil && *c.Rank == 0 {
		opts.Rank = compress.AnyRank
	}
	if override(&opts.Ratio, c.Ratio); c.Ratio != nil && *c.Ratio == 0 {
		return opts, errors.New("a ratio must be above 0")
	}
	return opts, opts.Validate()
}

func (c *compressCommand) files() []string { return []string{c.Model, c.Data, c.Output} }

func (c *compressCommand) Run(ctx context.Context, job *mpi.Job) error {
	opts, err := c.options()
	if err != nil {
		return wrongCall{err}
	}
	if job.Ranks.Leads() {
		if err := checkOutput(graphfold.BundleFile, c.Output, c.Model, c.Data); err != nil {
			return err
		}
	}
	m, err := graphfold.Load(c.Model)
	if err != nil {
		return err
	}
	device, err := c.find(job, model.F32)
	if err != nil {
		return err
	}
	p := newProgress()
	p.items = itemsOf(m)
	opts.OnTrial = func(t compress.Trial) {
		p.note("%9s  valid %s %v  agreement %v  %s", byteSize(t.Bytes), m.Task.Metric, t.Valid, t.Agreement, map[bool]string{true: "enough", false: "too small"}[t.Passed])
	}
	r, err := graphfold.Compress(ctx, m, c.Data, c.Split, c.Output, opts, graphfold.RunOptions{Device: device, Ranks: job.Ranks})
	p.finish()
	if err != nil {
		return err
	}
	p.noteReading(r.Notes, nil)
	if r.OtherSplit {
		noteOtherSplit(p)
	}
	switch {
	case r.Spoilt != nil && r.FellBack:
		p.note("this bundle is full, since %v", r.Spoilt)
	case r.Spoilt != nil:
		p.note("the scores below flatter this bundle, since %v", r.Spoilt)
	case r.FellBack:
		p.note("no bundle of the method %s was both good enough and smaller than the graph, so this one is full", c.Method)
	}
	if r.Needless {
		p.note("the training graph was not worth keeping: with none, valid %s is %v, against %v with all of it", m.Task.Metric, r.Alone.Valid, r.Full.Valid)
	}
	var lines summary
	lines.add("bundle", "%s", c.Output)
	lines.addBundle(m, graphfold.BundleDescription{Summary: r.Summary, Sizes: r.Sizes})
	scores := r.Own
	return c.print(map[string]any{
		"bundle": c.Output, "method": r.Method, "metric": m.Task.Metric, "known": r.Known, "rows": r.Rows,
		"bytes": r.Bytes, "full_bytes": r.FullBytes, "weight_bytes": r.Weights, "id_bytes": r.IDs, "file_bytes": r.File,
		"valid": scores.Valid, "test": scores.Test, "agreement": scores.Agreement, "valid_agreement": scores.ValidAgreement,
		"full_valid": r.Full.Valid, "full_test": r.Full.Test,
		"no_graph_valid": r.Alone.Valid, "no_graph_test": r.Alone.Test, "no_graph_agreement": r.Alone.Agreement,
		"unquantised_agreement": r.Unquantised, "fell_back": r.FellBack, "spoilt": r.Spoilt != nil, "graph_needless": r.Needless,
	}, lines)
}

func (s *summary) addBundle(m *graphfold.Model, b graphfold.BundleDescription) {
	kept := map[compress.Method]string{compress.Codes: "codewords", compress.VNG: "virtual nodes"}[b.Method]
	if kept == "" {
		kept = "nodes"
	}
	if b.Method.CountsNodes() {
		kept += fmt.Sprintf(", %.3g%% of the known", 100*float64(b.Rows)/float64(b.Known))
	}
	s.add("method", "%s: %d known nodes as %d %s", b.Method, b.Known, b.Rows, kept)
	row := func(label string, bytes int, scores compress.Scores) {
		s.add(label, "%9s  valid %s %v  test %v  agreement %v", byteSize(bytes), m.Task.Metric, scores.Valid, scores.Test, scores.Agreement)
	}
	row("full graph", b.FullBytes, b.Full)
	row("no graph", 0, b.Alone)
	row("this bundle", b.Bytes, b.Own)
	s.add("full over this", "%.1fx", float64(b.FullBytes)/float64(b.Bytes))
	s.add("file", "%s, with %s of weights and %s of ids", byteSize(b.File), byteSize(b.Weights), byteSize(b.IDs))
}
