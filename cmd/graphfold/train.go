package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/molecules"
	"github.com/graphfold/graphfold/mpi"
	"github.com/graphfold/graphfold/train"
)

type trainCommand struct {
	Data   string `arg:"" help:"A table with SMILES, an SD file, - for standard input, many graphs in OGB's or TU's layout, or one large graph: a folder, a zip or an npz file."`
	Output string `short:"o" required:"" placeholder:"MODEL" help:"The model file to write."`
	Resume bool   `help:"Go on from the checkpoint of an unfinished run, with its settings."`

	settingsFlags
	Epochs   *int         `group:"Training" placeholder:"N" help:"The most passes over the data (default 60; molecules 50; ogb 100; nodes 300)."`
	Patience *int         `group:"Training" placeholder:"N" help:"Stop after N epochs with no better one; 0 never stops (default 20; molecules 0; ogb 30; nodes 40)."`
	Batch    *int         `group:"Training" placeholder:"N" help:"The most graphs or nodes in a step (default 64; molecules and ogb 32; nodes: all, if they fit)."`
	Rate     *float64     `group:"Training" placeholder:"R" name:"lr" help:"Adam's learning rate (default 0.001; molecules 0.0015; nodes 0.01)."`
	Decay    *float64     `group:"Training" placeholder:"L" name:"weight-decay" help:"L2 decay of the weights (default 0; molecules 0.0001)."`
	Metric   *metric.Name `group:"Data" placeholder:"NAME" help:"rocauc, ap, accuracy, rmse, mae, r2 or f1 (default: the task's usual one)."`

	Ensemble *int  `group:"Training" placeholder:"N" help:"Train N networks into one file; predict gives their mean and spread."`
	Balance  *bool `group:"Training" help:"Weigh the loss so that a rare class counts as much as a common one."`

	CV         *int     `group:"Molecules" name:"cv" placeholder:"N" help:"Also cross-validate in N folds, for a mean and a deviation of the scores."`
	Descriptor []string `group:"Molecules" placeholder:"COL" sep:"none" help:"A column of numbers to read beside the structure; repeat for more."`
	Init       string   `group:"Molecules" placeholder:"MODEL" help:"Fine-tune this model's network."`
	strictFlag

	nodeFlags

	Memory size `placeholder:"SIZE" help:"Keep the process under SIZE, such as 500MB or 4GiB, by recomputing activations, or for nodes by taking fewer in a step."`
	deviceFlag
	threadsFlag
	jsonFlag
}

// settings returns the flags over those of a checkpoint, or else of a preset, with the network of a model to fine-tune.
func (c *trainCommand) settings(from *model.Checkpoint, start *graphfold.Model) (graphfold.Settings, error) {
	s, err := c.preset(c.Data)
	if err == nil && start != nil {
		s, err = train.FineTuning(s, start, filepath.Base(c.Init))
	}
	if from != nil {
		init := s.Init
		s = from.Training.Settings
		s.Preset, s.Init = cmp.Or(c.Preset, s.Preset), cmp.Or(init, s.Init) // others are then refused, as any other change is
	}
	c.apply(&s)
	overrideList(&s.Descriptors, c.Descriptor)
	override(&s.Ensemble, c.Ensemble)
	override(&s.Balance, c.Balance)
	override(&s.Folds, c.CV)
	c.applyToNodes(&s)
	override(&s.Decay, c.Decay)
	override(&s.Epochs, c.Epochs)
	override(&s.Patience, c.Patience)
	override(&s.Batch, c.Batch)
	override(&s.Rate, c.Rate)
	override(&s.Metric, c.Metric)
	return s, cmp.Or(err, s.Validate())
}

func (c *trainCommand) files() []string { return []string{c.Data, c.Output, c.Init} }

func (c *trainCommand) Run(ctx context.Context, job *mpi.Job, interrupts *interrupts) (err error) {
	if err := needFile(graphfold.ModelFile, c.Output); err != nil {
		return err
	}
	var from *model.Checkpoint
	if c.Resume {
		if from, err = graphfold.Resumable(c.Output); err != nil {
			return err
		}
	}
	var start *graphfold.Model
	if c.Init != "" {
		if start, err = graphfold.Load(c.Init); err != nil {
			return err
		}
		if err := graphfold.ProtectInputs(c.Output, c.Init); err != nil {
			return err
		}
	}
	settings, err := c.settings(from, start)
	if err != nil {
		return wrongCall{err}
	}
	device, err := c.find(job, settings.Precision)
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
	leastSteps := 0
	if c.Epochs == nil && settings.Preset == model.MoleculesPreset {
		leastSteps = train.EnoughSteps
	}
	result, err := graphfold.Train(ctx, c.Data, c.Output, settings, graphfold.TrainOptions{
		Device: device, Ranks: job.Ranks, Memory: int(c.Memory), Container: containerBytes() / len(job.Ranks.OnHost()),
		From: from, Init: start, Strict: c.Strict, LeastSteps: leastSteps,
		OnStart: func(s train.Start) {
			interrupts.allow(10 * time.Second) // to end a step and write the checkpoint
			log.start(s)
		},
		OnStep: log.step, OnEpoch: log.epoch, OnFold: log.startFold,
	})
	log.finish()
	switch {
	case errors.Is(err, molecules.ErrUnclearTarget):
		return wrongCall{err}
	case errors.Is(err, context.Canceled) && log.fold != "":
		return errors.New("interrupted; add --resume to go on from this fold")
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
	object := map[string]any{
		"model": c.Output, "task": r.Model.Task.Kind, "metric": name, "valid": r.Valid, "test": r.Test,
		"best_epoch": record.BestEpoch, "epochs": len(record.History), "parameters": r.Model.Parameters(),
		keyOf(r.Model) + "_per_second": r.GraphsPerSecond, "rows_ratio": r.RowsRatio, "activation_bytes": r.ActivationBytes,
		"peak_bytes": r.PeakBytes,
	}
	if r.Model.Molecules != nil {
		lines.addScores(r.TestPart, r.Model.Task.Targets)
		object["targets"], object["split"], object["skipped"] = r.Model.Task.Targets, record.Data.Split, r.Skipped
		object["parts"], object["baseline"] = []model.Part{r.ValidPart, r.TestPart}, r.TestPart.Baseline(name)
	}
	if record.Folds != nil {
		object["cv"] = lines.addFolds(r.Model)
	}
	if r.GraphsPerSecond.Defined() {
		lines.add("speed", "%.0f %s/s", float64(r.GraphsPerSecond), itemsOf(r.Model))
	}
	if r.Model.Nodes == nil {
		lines.add("rows", "%.1f%% of unfolded", 100*r.RowsRatio)
	}
	lines.add("activations", "%s", byteSize(r.ActivationBytes))
	return c.print(object, lines)
}
