package main

import (
	"context"
	"os"
	"slices"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/internal/atomicfile"
	"github.com/graphfold/graphfold/model"
)

type predictCommand struct {
	modelOnData
	Probabilities bool   `help:"For nodes, write each class's probability in place of the likeliest's name."`
	Output        string `short:"o" placeholder:"OUT" help:"The CSV file to write (default: standard output)."`
}

func (c *predictCommand) Run(ctx context.Context) error {
	toFile := c.Output != "" && c.Output != "-" && !isStandardOutput(c.Output)
	if toFile {
		if err := checkOutput("the predictions", c.Output, c.Model, c.Data); err != nil {
			return err
		}
	}
	progress := newProgress()
	a, err := c.load(progress)
	if err != nil {
		return err
	}
	a.opts.Probabilities = c.Probabilities
	p, err := a.predict(ctx)
	progress.finish()
	if err != nil {
		return err
	}
	noteUnknown(progress, p.UnknownNodes, p.SkippedEdges)
	items := progress.items
	if p.Failed > 0 {
		first := slices.IndexFunc(p.Errors, func(err error) bool { return err != nil })
		progress.note("%d of %d %s have no prediction; the error column says why (the first: %v)", p.Failed, len(p.Errors), items, p.Errors[first])
	}

	speed := float64(len(p.Errors)-p.Failed) / p.Elapsed.Seconds()
	object := map[string]any{
		items: len(p.Errors), "failed": p.Failed, items + "_per_second": model.Number(speed), "rows_ratio": p.RowsRatio, "skipped_edges": p.SkippedEdges,
	}
	switch {
	case toFile:
		if err := atomicfile.Write(c.Output, p.WriteCSV); err != nil {
			return err
		}
		object["output"] = c.Output
	case c.JSON:
		object["columns"], object["rows"] = p.Header(), jsonRows(p)
	default:
		return p.WriteCSV(os.Stdout)
	}
	var lines summary
	lines.add("predictions", "%s", c.Output)
	lines.add(items, "%d", len(p.Errors))
	lines.add("speed", "%.0f %s/s", speed, items)
	return c.print(object, lines)
}

func jsonRows(p *graphfold.Predictions) [][]any {
	rows := make([][]any, len(p.Errors))
	for g, problem := range p.Errors {
		for _, column := range p.Columns {
			rows[g] = append(rows[g], column.Cells[g])
		}
		if p.Words != nil && problem == nil {
			rows[g] = append(rows[g], p.Words[g])
		} else {
			for _, value := range p.Row(g) {
				rows[g] = append(rows[g], model.Number(value))
			}
		}
		var reason any
		if problem != nil {
			reason = problem.Error()
		}
		rows[g] = append(rows[g], reason)
	}
	return rows
}
