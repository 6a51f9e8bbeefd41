package main

import (
	"context"
	"errors"

	"github.com/graphfold/graphfold/mpi"
)

type evalCommand struct {
	modelOnData
	Split  string   `placeholder:"NAME" help:"random, a folder under OGB's split/, or for molecules scaffold, compound or column (default: the split that the model was trained with). What the model has seen stays out of the test."`
	Target []string `group:"Molecules" placeholder:"COL" sep:"none" help:"The column of labels, if its name is not the model's target's; repeat for each target."`
}

func (c *evalCommand) Run(ctx context.Context, job *mpi.Job) error {
	progress := newProgress()
	a, err := c.load(job, progress)
	if err != nil {
		return err
	}
	if a.opts.Table.Targets = c.Target; c.Target != nil && progress.items != "molecules" {
		return wrongCall{errors.New("--target is for a table of molecules")}
	}
	e, err := a.evaluate(ctx, c.Split)
	progress.finish()
	if err != nil {
		return err
	}
	progress.noteReading(e.Notes, e.Skipped)
	noteUnknown(progress, e.UnknownNodes, e.SkippedEdges)
	if e.OtherSplit {
		noteOtherSplit(progress)
	}
	if e.AlreadyKnown {
		progress.note("the bundle was made with these nodes in its graph, so new ones may fare worse; inspect shows its scores on new nodes")
	}

	object := map[string]any{
		"metric": e.Metric, "split": e.Split, "targets": e.Targets, "parts": e.Parts, "other_split": e.OtherSplit,
		"already_known": e.AlreadyKnown, "skipped_edges": e.SkippedEdges,
		"valid": e.Score("valid"), "test": e.Score("test"), "skipped": e.Skipped,
	}
	var lines summary
	if e.Split != "" {
		lines.add("split", "%s", e.Split)
	}
	for _, part := range e.Parts {
		object[part.Name] = part.Score
		lines.add(part.Name+" "+string(e.Metric), "%v on %d %s", part.Score, part.Graphs, progress.items)
	}
	if last := e.Parts[len(e.Parts)-1]; progress.items == "molecules" && last.Scores != nil {
		lines.addScores(last, e.Targets)
	} else if len(e.Targets) > 1 {
		for i, target := range e.Targets {
			lines.add("  "+target, "%v", last.PerTarget[i])
		}
	}
	return c.print(object, lines)
}
