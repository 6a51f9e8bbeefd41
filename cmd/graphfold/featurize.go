package main

import (
	"context"

	"github.com/graphfold/graphfold"
)

type featurizeCommand struct {
	Data   string   `arg:"" help:"A table with SMILES, an SD file, - for standard input, or a dataset of many graphs."`
	Output string   `short:"o" required:"" placeholder:"DIR" help:"The new folder to write."`
	Target []string `placeholder:"COL" sep:"none" help:"A column of labels; repeat for more (default: the plain one, else none)."`
	Split  string   `placeholder:"NAME" help:"scaffold, compound or random (default: the data's own, else by scaffold if there are labels)."`
	Seed   uint64   `placeholder:"N" help:"Seed of the split (default 0)."`
	moleculeFlags
	strictFlag
	threadsFlag
	jsonFlag
}

func (c *featurizeCommand) Run(ctx context.Context) error {
	s := graphfold.Settings{Targets: c.Target, Split: c.Split, Seed: c.Seed}
	c.applyToMolecules(&s)
	f, err := graphfold.Featurize(ctx, c.Data, c.Output, s, c.Strict)
	if err != nil {
		return err
	}
	progress := newProgress()
	progress.finish()
	progress.noteReading(f.Notes, f.Skipped)
	var lines summary
	lines.add("folder", "%s", c.Output)
	lines.add("graphs", "%d", f.Graphs)
	if f.Features != "" {
		lines.add("features", "%s", f.Features)
	}
	if len(f.Targets) > 0 {
		lines.add("targets", "%s", listed(f.Targets))
	}
	lines.addSplit(f.Split)
	return c.print(struct {
		Output string `json:"output"`
		*graphfold.Featurized
	}{c.Output, f}, lines)
}
