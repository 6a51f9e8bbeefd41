// Package sketch tells what folding would save on a dataset, without training on it.
package sketch

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

// Options says what to look at.
type Options struct {
	// Settings are those of the run to foresee. Its first Epochs are rehearsed, and one is usually enough.
	Settings model.Settings
	Batches  []int // the batch sizes; nil means UsualBatches
	Depth    int   // the deepest colours to count
}

// Validate reports the first option that is out of range.
func (o Options) Validate() error {
	if len(o.Batches) > 0 && slices.Min(o.Batches) < 1 {
		return fmt.Errorf("batch must be at least 1, not %d", slices.Min(o.Batches))
	}
	return cmp.Or(o.Settings.Validate(), checkDepth(o.Depth))
}

func checkDepth(depth int) error {
	if depth < 0 || depth > nn.MaxLayers {
		return fmt.Errorf("depth must be from 0 to %d, not %d", nn.MaxLayers, depth)
	}
	return nil
}

// Result is what folding would leave, by batch size.
type Result struct {
	Graphs int      `json:"graphs"`
	Nodes  int      `json:"nodes"`
	Rows   []Rows   `json:"rows"`
	Memory []Memory `json:"memory"`
}

// Of sketches a dataset.
func Of(ctx context.Context, data *dataset.Dataset, opts Options) (_ *Result, err error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	set, batches := data.Graphs, slices.Compact(slices.Sorted(slices.Values(opts.Batches)))
	if len(set.NodeKind) == 0 {
		return nil, fmt.Errorf("%s: no graph has a node", data.Path)
	}
	if len(batches) == 0 {
		batches = UsualBatches(set.Len(), opts.Settings.Batch)
	}
	r := &Result{Graphs: set.Len(), Nodes: len(set.NodeKind)}
	if r.Memory, err = MemoryByBatch(ctx, data, opts.Settings, batches); err != nil {
		return nil, err
	}
	if r.Rows, err = RowsByBatch(ctx, set, batches, opts.Depth, opts.Settings.Seed); err != nil {
		return nil, err
	}
	return r, nil
}

// UsualBatches returns, in order, a run's own batch size and those from 32 to 8,192 that the graphs can fill.
func UsualBatches(graphs, own int) []int {
	sizes := slices.DeleteFunc([]int{32, 128, 512, 2048, 8192}, func(size int) bool { return size > graphs })
	return slices.Compact(slices.Sorted(slices.Values(append(sizes, own))))
}
