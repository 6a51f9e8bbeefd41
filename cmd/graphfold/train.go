package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/train"
)

type trainCommand struct {
	Data   string `arg:"" help:"Many graphs in OGB's or TU's layout, or one large graph: a folder, a zip or an npz file."`
	Output string `short:"o" required:"" placeholder:"MODEL" help:"The model file to write."`
	Resume bool   `help:"Go on from the checkpoint of an unfinished run, with its settings."`

	settingsFlags
	Epochs   *int         `group:"Training" placeholder:"N" help:"The most passes over the data (default 60; ogb 100; nodes 300)."`
	Patience *int         `group:"Training" placeholder:"N" help:"Stop after N epochs with no better one; 0 never stops (default 20; ogb 30; nodes 40)."`
	Batch    *int         `group:"Training" placeholder:"N" help:"The most graphs or nodes in a step (default 64; ogb 32; nodes: all, if they fit)."`
	Rate     *float64     `group:"Training" placeholder:"R" name:"lr" help:"Adam's learning rate (default 0.001; nodes 0.01)."`
	Decay    *float64     `group:"Training" placeholder:"L" name:"weight-decay" help:"L2 decay of the weights (default 0)."`
	Metric   *metric.Name `group:"Data" placeholder:"NAME" help:"rocauc, ap, accuracy, rmse or f1 (default: the task's usual one)."`

	nodeFlags

	Memory size `placeholder:"SIZE" help:"Keep the process under SIZE, such as 500MB or 4GiB, by recomputing activations, or for nodes by taking fewer in a step."`
	deviceFlag
	threadsFlag
	jsonFlag
}

func (c *trainCommand) settings(from *model.Checkpoint) (graphfold.Settings, error) {
	if c.Preset == "" && from == nil && dataset.HoldsNodes(c.Data) {
		c.Preset = model.NodesPreset
	}
	s, err := c.apply(from)
	c.applyToNodes(&s)
	override(&s.Decay, c.Decay)
	override(&s.Epochs, c.Epochs)
	override(&s.Patience, c.Patience)
	override(&s.Batch, c.Batch)
	override(&s.Rate, c.Rate)
	override(&s.Metric, c.Metric)
	return s, cmp.Or(err, s.Validate())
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
		graphfold.TrainOptions{Device: device, Memory: int(c.Memory), From: from, OnStart: log.start, OnStep: log.step, OnEpoch: log.epoch})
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
		lines.add("speed", "%.0f %s/s", float64(r.GraphsPerSecond), itemsOf(r.Model))
	}
	if r.Model.Nodes == nil {
		lines.add("rows", "%.1f%% of unfolded", 100*r.RowsRatio)
	}
	lines.add("activations", "%s", byteSize(r.ActivationBytes))
	return c.print(map[string]any{
		"model": c.Output, "task": r.Model.Task.Kind, "metric": name, "valid": r.Valid, "test": r.Test,
		"best_epoch": record.BestEpoch, "epochs": len(record.History), "parameters": r.Model.Network.Weights(),
		itemsOf(r.Model) + "_per_second": r.GraphsPerSecond, "rows_ratio": r.RowsRatio, "activation_bytes": r.ActivationBytes,
		"peak_bytes": r.PeakBytes,
	}, lines)
}
