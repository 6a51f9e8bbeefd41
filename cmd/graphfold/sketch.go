package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/atomicfile"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/molecules"
	"github.com/graphfold/graphfold/sketch"
)

type sketchCommand struct {
	Data   string `arg:"" help:"A table with SMILES, an SD file, or a folder or zip file in OGB's or TU's layout."`
	Output string `short:"o" placeholder:"NPY" help:"Write each node's colour at each depth, as a NumPy array."`
	Depth  *int   `placeholder:"K" help:"The deepest colours to count and write (default: the layers)."`
	Batch  []int  `placeholder:"N" help:"Batch sizes (default: the preset's, and 32 to 8192)."`
	Epochs int    `default:"1" placeholder:"N" help:"Epochs to rehearse (default 1)."`

	settingsFlags
	threadsFlag
	jsonFlag
}

func (c *sketchCommand) options() (sketch.Options, error) {
	settings, err := c.preset(c.Data)
	c.apply(&settings)
	settings.Epochs = c.Epochs
	if err := cmp.Or(err, settings.Validate()); err != nil {
		return sketch.Options{}, err
	}
	opts := sketch.Options{Settings: settings, Batches: c.Batch, Depth: settings.Layers}
	override(&opts.Depth, c.Depth)
	return opts, opts.Validate()
}

func (c *sketchCommand) Run(ctx context.Context) error {
	opts, err := c.options()
	if err != nil {
		return wrongCall{err}
	}
	if c.Output != "" {
		if err := checkOutput(graphfold.ArrayFile, c.Output, c.Data); err != nil {
			return err
		}
	}
	s := opts.Settings
	data, err := c.read(ctx, s)
	if err != nil {
		return err
	}
	result, err := sketch.Of(ctx, data, opts)
	if err != nil {
		return err
	}
	lines := sketchSummary(result, s)
	if len(data.Labels.Names) == 0 {
		lines.add("labels", "none, so the memory is that of one target")
	}
	if c.Output != "" {
		colours, err := sketch.ColoursOf(ctx, data.Graphs, opts.Depth)
		if err != nil {
			return err
		}
		if err := atomicfile.Write(c.Output, colours.WriteNPY); err != nil {
			return err
		}
		lines.add("colours", "%s, %d depths by %d nodes", c.Output, len(colours), result.Nodes)
	}
	return c.print(struct {
		*sketch.Result
		Settings model.Settings `json:"settings"`
		Output   string         `json:"output,omitempty"`
	}{result, s, c.Output}, lines)
}

func (c *sketchCommand) read(ctx context.Context, s model.Settings) (*dataset.Dataset, error) {
	if dataset.HoldsNodes(c.Data) {
		return nil, fmt.Errorf("%s is one large graph, and only datasets of many graphs are folded", c.Data)
	}
	if !molecules.Holds(c.Data) {
		return dataset.Read(ctx, c.Data, s.ReadOptions())
	}
	opts := s.MoleculeOptions()
	opts.OptionalLabels = true
	data, err := molecules.Read(ctx, c.Data, opts)
	if err == nil {
		err = data.Divide(s.Split, s.Seed)
	}
	if err != nil {
		return nil, err
	}
	return data.Dataset, nil
}

func sketchSummary(r *sketch.Result, s model.Settings) (lines summary) {
	lines.add("graphs", "%d, with %d nodes", r.Graphs, r.Nodes)
	var depths strings.Builder
	for depth := range r.Rows[0].Share {
		fmt.Fprintf(&depths, "%-9s", fmt.Sprint("depth ", depth, " "))
	}
	lines.add("rows left", "%s", strings.TrimSpace(depths.String()))
	for _, rows := range r.Rows {
		label, shares := fmt.Sprint("  batch ", rows.Batch), make([]string, len(rows.Share))
		if rows.Batch == r.Graphs {
			label = "  all graphs"
		}
		for depth, share := range rows.Share {
			shares[depth] = fmt.Sprintf("%6.1f%%", 100*float64(share))
		}
		lines.add(label, "%s", strings.Join(shares, "  "))
	}

	const columns = "%12s  %12s  %7s  %7s"
	lines.add("model", "preset %s: %s, %d layers of width %d, %v", s.Preset, s.Model, s.Layers, s.Width, s.Precision)
	lines.add("activations", columns, "fold "+s.Fold.String(), "fold off", "bytes", "rows")
	for _, m := range r.Memory {
		lines.add(fmt.Sprint("  batch ", m.Batch), columns, byteSize(m.ActivationBytes), byteSize(m.UnfoldedBytes),
			fmt.Sprintf("%.1f%%", 100*m.Share()), fmt.Sprintf("%.1f%%", 100*m.RowsRatio))
	}
	return lines
}
