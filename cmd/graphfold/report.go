package main

import (
	"context"
	"errors"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/internal/atomicfile"
	"github.com/graphfold/graphfold/report"
)

type reportCommand struct {
	Files  []string `arg:"" name:"file" help:"Model files, checkpoints or bundles."`
	Output string   `short:"o" required:"" placeholder:"PAGE" help:"The HTML file to write."`
	Data   string   `placeholder:"DATA" help:"A dataset, for the figures of rows, memory, predictions, node vectors and compression."`
	Split  string   `placeholder:"NAME" help:"random, or a folder under OGB's split/ (default: the split that each model was trained with)."`
	threadsFlag
	jsonFlag
}

func (c *reportCommand) Run(ctx context.Context) error {
	if c.Split != "" && c.Data == "" {
		return wrongCall{errors.New("--split needs --data")}
	}
	if err := checkOutput(graphfold.PageFile, c.Output, append([]string{c.Data}, c.Files...)...); err != nil {
		return err
	}
	page, err := report.Build(ctx, c.Files, report.Options{Data: c.Data, Split: c.Split})
	if err != nil {
		return err
	}
	if err := atomicfile.Write(c.Output, page.WriteHTML); err != nil {
		return err
	}
	figures := page.Figures()
	var lines summary
	lines.add("page", "%s", c.Output)
	lines.add("runs", "%s", listed(c.Files))
	lines.add("figures", "%d", len(figures))
	for _, reason := range page.LeftOut {
		lines.add("left out", "%s", reason)
	}
	return c.print(map[string]any{"output": c.Output, "runs": c.Files, "figures": figures, "left_out": page.LeftOut}, lines)
}
