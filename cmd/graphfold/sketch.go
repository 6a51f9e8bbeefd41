package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/atomicfile"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
	"github.com/graphfold/graphfold/sketch"
)

type sketchCommand struct {
	Data   string `arg:"" help:"A folder or zip file in OGB's or TU's layout."`
	Output string `short:"o" placeholder:"NPY" help:"Write each node's colour at each depth, as a NumPy array."`
	Depth  *int   `placeholder:"K" help:"The deepest colours to count and write (default: the layers)."`
	Batch  []int  `placeholder:"N" help:"Batch sizes (default: the preset's, and 32 to 8192)."`
	Epochs int    `default:"1" placeholder:"N" help:"Epochs to rehearse (default 1)."`

	Preset      string           `group:"As in train" placeholder:"NAME" help:"The settings to start from. Other flags override it."`
	Model       *string          `group:"As in train" placeholder:"NAME" help:"The kind of layer."`
	Form        *nn.Form         `group:"As in train" placeholder:"NAME" help:"Whose layers: ogb, pyg or cos."`
	Layers      *int             `group:"As in train" placeholder:"N" help:"Layers."`
	Width       *int             `group:"As in train" placeholder:"N" help:"Length of a node's vector."`
	Dropout     *float64         `group:"As in train" placeholder:"P" help:"Dropout."`
	VirtualNode *bool            `group:"As in train" negatable:"" help:"Give each graph a state that all its nodes share."`
	Residual    *bool            `group:"As in train" negatable:"" help:"Add each layer's input to its output."`
	Pooling     *nn.Pooling      `group:"As in train" placeholder:"HOW" help:"mean, sum or max, over a graph's nodes."`
	Heads       *int             `group:"As in train" placeholder:"N" help:"Attention heads of gat."`
	Fold        *fold.Mode       `group:"As in train" placeholder:"HOW" help:"exact (default), a depth K, off, or random:SHARE."`
	Precision   *model.Precision `group:"As in train" placeholder:"P" help:"f32 (default), tf32 or bf16. None needs a GPU here."`
	Seed        *uint64          `group:"As in train" placeholder:"N" help:"Seed of the batches and a random split."`
	Target      []string         `group:"As in train" placeholder:"COL" sep:"none" help:"A label column to learn; repeat for more."`
	Task        *model.Kind      `group:"As in train" placeholder:"KIND" help:"binary, multilabel, multiclass or regression."`
	Split       *string          `group:"As in train" placeholder:"NAME" help:"random, or a folder under OGB's split/."`
	Directed    *bool            `group:"As in train" help:"Take edges as listed, and add no reverses."`
	threadsFlag
	jsonFlag
}

func (c *sketchCommand) options() (sketch.Options, error) {
	training := trainCommand{
		Preset: c.Preset, Model: c.Model, Layers: c.Layers, Width: c.Width, Dropout: c.Dropout, VirtualNode: c.VirtualNode,
		Form: c.Form, Residual: c.Residual, Pooling: c.Pooling, Heads: c.Heads,
		Fold: c.Fold, Precision: c.Precision, Seed: c.Seed, Epochs: &c.Epochs,
		Target: c.Target, Task: c.Task, Split: c.Split, Directed: c.Directed,
	}
	settings, err := training.settings(nil)
	if err != nil {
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
		if err := checkOutput("the colours", c.Output, c.Data); err != nil {
			return err
		}
	}
	s := opts.Settings
	data, err := dataset.Read(c.Data, dataset.Options{Directed: s.Directed, Split: s.Split, NoSplit: s.Split == model.RandomSplit})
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
