package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
	"github.com/graphfold/graphfold/train"
)

// The settings are pointers, since a flag that is not given leaves the preset's value.
type trainCommand struct {
	Data   string `arg:"" help:"A folder or zip file in OGB's or TU's layout."`
	Output string `short:"o" required:"" placeholder:"MODEL" help:"The model file to write."`
	Resume bool   `help:"Go on from the checkpoint of an unfinished run, with its settings."`

	Preset      string      `group:"Model" placeholder:"NAME" help:"default, ogb for OGB's molecule baseline, or cos-molhiv or cos-molpcba for the context-sketching paper's. Other flags override it."`
	Model       *string     `group:"Model" placeholder:"NAME" help:"gin (default), gcn, sage or gat."`
	Form        *nn.Form    `group:"Model" placeholder:"NAME" help:"Whose layers: ogb, pyg or cos (default: the preset's, or pyg if that lacks the model)."`
	Layers      *int        `group:"Model" placeholder:"N" help:"Layers (default 4; ogb 5)."`
	Width       *int        `group:"Model" placeholder:"N" help:"Length of a node's vector (default 128; ogb 300)."`
	Dropout     *float64    `group:"Model" placeholder:"P" help:"Dropout (default 0.1, after pooling; ogb 0.5, on nodes)."`
	VirtualNode *bool       `group:"Model" negatable:"" help:"Give each graph a state that all its nodes share (default off; cos- on)."`
	Residual    *bool       `group:"Model" negatable:"" help:"Add each layer's input to its output (default off; cos- on)."`
	Pooling     *nn.Pooling `group:"Model" placeholder:"HOW" help:"mean (default), sum or max, over a graph's nodes."`
	Heads       *int        `group:"Model" placeholder:"N" help:"Attention heads of gat, which share out the width (default 1)."`

	Fold     *fold.Mode `group:"Training" placeholder:"HOW" help:"Which nodes share a row: exact (default), a depth K, off, or random:SHARE."`
	Epochs   *int       `group:"Training" placeholder:"N" help:"The most passes over the data (default 60; ogb 100)."`
	Patience *int       `group:"Training" placeholder:"N" help:"Stop after N epochs with no better one; 0 never stops (default 20; ogb 30)."`
	Batch    *int       `group:"Training" placeholder:"N" help:"The most graphs in a step (default 64; ogb 32)."`
	Rate     *float64   `group:"Training" placeholder:"R" name:"lr" help:"Adam's learning rate (default 0.001)."`
	Decay    *float64   `group:"Training" placeholder:"L" name:"weight-decay" help:"L2 decay of the weights (default 0)."`
	Seed     *uint64    `group:"Training" placeholder:"N" help:"Seed of the weights, batches, dropout and random split (default 0)."`

	Target   []string     `group:"Data" placeholder:"COL" sep:"none" help:"A label column to learn; repeat for more (default: all)."`
	Task     *model.Kind  `group:"Data" placeholder:"KIND" help:"binary, multilabel, multiclass or regression (default: from the labels)."`
	Metric   *metric.Name `group:"Data" placeholder:"NAME" help:"rocauc, ap, accuracy or rmse (default: the task's usual one)."`
	Split    *string      `group:"Data" placeholder:"NAME" help:"random, or a folder under OGB's split/ (default: the data's own, else random)."`
	Directed *bool        `group:"Data" help:"Take edges as listed, and add no reverses."`

	Precision *model.Precision `placeholder:"P" help:"f32 (default), or on a GPU tf32 or bf16, which are faster and round more."`
	deviceFlag
	threadsFlag
	jsonFlag
}

func override[T any](setting, flag *T) {
	if flag != nil {
		*setting = *flag
	}
}

func (c *trainCommand) settings(from *model.Checkpoint) (graphfold.Settings, error) {
	s, err := graphfold.Preset(cmp.Or(c.Preset, model.DefaultPreset))
	if err != nil {
		return s, err
	}
	if from != nil {
		s = from.Training.Settings
		s.Preset = cmp.Or(c.Preset, s.Preset) // another preset is then refused, as any other change is
	}
	override(&s.Model, c.Model)
	if !s.Form.Has(s.Model) {
		s.Form = nn.PyG
	}
	override(&s.Form, c.Form)
	override(&s.Residual, c.Residual)
	override(&s.Pooling, c.Pooling)
	override(&s.Heads, c.Heads)
	override(&s.Layers, c.Layers)
	override(&s.Width, c.Width)
	override(&s.Dropout, c.Dropout)
	override(&s.VirtualNode, c.VirtualNode)
	override(&s.Decay, c.Decay)
	override(&s.Fold, c.Fold)
	override(&s.Epochs, c.Epochs)
	override(&s.Patience, c.Patience)
	override(&s.Batch, c.Batch)
	override(&s.Rate, c.Rate)
	override(&s.Seed, c.Seed)
	override(&s.Precision, c.Precision)
	override(&s.Task, c.Task)
	override(&s.Metric, c.Metric)
	override(&s.Split, c.Split)
	override(&s.Directed, c.Directed)
	if c.Target != nil {
		s.Targets = c.Target
	}
	return s, s.Validate()
}

func (c *trainCommand) Run(ctx context.Context) (err error) {
	if c.Output == "-" || isStandardOutput(c.Output) {
		return wrongCall{errors.New("a model cannot go to standard output; give -o the name of a file")}
	}
	var from *model.Checkpoint
	if c.Resume {
		if from, err = graphfold.Resumable(c.Output); err != nil {
			return err
		}
	}
	settings, err := c.settings(from)
	if err != nil {
		return wrongCall{err}
	}
	device, err := c.find(settings.Precision)
	if err != nil {
		return err
	}
	log := &trainLog{progress: newProgress()}
	finished := from != nil && from.Progress == nil
	if c.Resume && from == nil {
		log.note("there is no %s, so training starts from the beginning", graphfold.CheckpointPath(c.Output))
	} else if finished {
		log.note("%s holds a finished run", c.Output)
	}
	result, err := graphfold.Train(ctx, c.Data, c.Output, settings,
		graphfold.TrainOptions{Device: device, From: from, OnStart: log.start, OnStep: log.step, OnEpoch: log.epoch})
	log.finish()
	switch {
	case errors.Is(err, context.Canceled) && log.epochsDone > 0:
		return fmt.Errorf("interrupted; add --resume to go on from epoch %d", log.epochsDone+1)
	case errors.Is(err, train.ErrCannotResume) && finished:
		return fmt.Errorf("%w; leave out --resume to replace it", err)
	case err != nil:
		return err
	case result.TestError != nil:
		log.note("there is no test score: %v", result.TestError)
	}
	return c.report(result)
}

func (c *trainCommand) report(r *graphfold.TrainResult) error {
	record, name := r.Model.Training, r.Model.Task.Metric
	var lines summary
	lines.add("model", "%s", c.Output)
	lines.add("best epoch", "%d of %d", record.BestEpoch, len(record.History))
	lines.add("valid "+string(name), "%v", r.Valid)
	lines.add("test "+string(name), "%v", r.Test)
	if r.GraphsPerSecond.Defined() {
		lines.add("speed", "%.0f graphs/s", float64(r.GraphsPerSecond))
	}
	lines.add("rows", "%.1f%% of unfolded", 100*r.RowsRatio)
	lines.add("activations", "%s", byteSize(r.ActivationBytes))
	return c.print(map[string]any{
		"model": c.Output, "task": r.Model.Task.Kind, "metric": name, "valid": r.Valid, "test": r.Test,
		"best_epoch": record.BestEpoch, "epochs": len(record.History), "parameters": r.Model.Network.Weights(),
		"graphs_per_second": r.GraphsPerSecond, "rows_ratio": r.RowsRatio, "activation_bytes": r.ActivationBytes,
		"peak_bytes": r.PeakBytes,
	}, lines)
}
