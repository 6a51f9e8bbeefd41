package main

import (
	"context"

	"github.com/graphfold/graphfold"
)

type evalCommand struct {
	modelOnData
	Split string `placeholder:"NAME" help:"random, or a folder under OGB's split/ (default: the split that the model was trained with)."`
}

func (c *evalCommand) Run(ctx context.Context) error {
	progress := newProgress()
	m, opts, err := c.load(progress)
	if err != nil {
		return err
	}
	e, err := graphfold.Evaluate(ctx, m, c.Data, c.Split, opts)
	progress.finish()
	if err != nil {
		return err
	}
	noteUnknown(progress, e.UnknownNodes)
	if e.OtherSplit {
		progress.note("the model was trained on this data with another split, so every part may hold graphs that it has seen")
	}

	object := map[string]any{
		"metric": e.Metric, "split": e.Split, "targets": e.Targets, "parts": e.Parts, "other_split": e.OtherSplit,
		"valid": e.Score("valid"), "test": e.Score("test"),
	}
	var lines summary
	if e.Split != "" {
		lines.add("split", "%s", e.Split)
	}
	for _, part := range e.Parts {
		object[part.Name] = part.Score
		lines.add(part.Name+" "+string(e.Metric), "%v on %d graphs", part.Score, part.Graphs)
	}
	if last := e.Parts[len(e.Parts)-1]; len(e.Targets) > 1 {
		for i, target := range e.Targets {
			lines.add("  "+target, "%v", last.PerTarget[i])
		}
	}
	return c.print(object, lines)
}
