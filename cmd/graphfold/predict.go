package main

import (
	"context"
	"os"
	"slices"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/atomicfile"
	"github.com/graphfold/graphfold/model"
)

// modelOnData is what predict and eval share.
type modelOnData struct {
	Model string `arg:"" help:"A model file or a checkpoint."`
	Data  string `arg:"" help:"A folder or zip file in OGB's or TU's layout."`
	Fold  string `enum:"exact,off" default:"exact" help:"exact, or off to give each node its own row. Both give the same answers."`

	Precision model.Precision `placeholder:"P" help:"f32 (default), bf16, or on a GPU tf32. The last two are faster and round more."`
	deviceFlag
	threadsFlag
	jsonFlag
}

// load returns the model, and how to run it.
func (c *modelOnData) load(p *progress) (*graphfold.Model, graphfold.RunOptions, error) {
	opts := graphfold.RunOptions{Precision: c.Precision, OnProgress: func(done, total int) { p.show("predicting", done, total) }}
	opts.Fold, _ = fold.ParseMode(c.Fold) // the flag admits nothing else
	m, err := graphfold.Load(c.Model)
	if err == nil {
		opts.Device, err = c.find(c.Precision)
	}
	return m, opts, err
}

func noteUnknown(p *progress, nodes int) {
	if nodes > 0 {
		p.note("%d nodes have a type or attribute that the model does not know, which it reads as __UNK__", nodes)
	}
}

type predictCommand struct {
	modelOnData
	Output string `short:"o" placeholder:"OUT" help:"The CSV file to write (default: standard output)."`
}

func (c *predictCommand) Run(ctx context.Context) error {
	toFile := c.Output != "" && c.Output != "-" && !isStandardOutput(c.Output)
	if toFile {
		if err := checkOutput("the predictions", c.Output, c.Model, c.Data); err != nil {
			return err
		}
	}
	progress := newProgress()
	m, opts, err := c.load(progress)
	if err != nil {
		return err
	}
	p, err := graphfold.Predict(ctx, m, c.Data, opts)
	progress.finish()
	if err != nil {
		return err
	}
	noteUnknown(progress, p.UnknownNodes)
	if p.Failed > 0 {
		first := slices.IndexFunc(p.Errors, func(err error) bool { return err != nil })
		progress.note("%d of %d graphs have no prediction; the error column says why (the first: %v)", p.Failed, len(p.Errors), p.Errors[first])
	}

	speed := float64(len(p.Errors)-p.Failed) / p.Elapsed.Seconds()
	object := map[string]any{
		"graphs": len(p.Errors), "failed": p.Failed, "graphs_per_second": model.Number(speed), "rows_ratio": p.RowsRatio,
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
	lines.add("graphs", "%d", len(p.Errors))
	lines.add("speed", "%.0f graphs/s", speed)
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
