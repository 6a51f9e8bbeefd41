package model

import (
	"context"
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/dataset"
)

// Outcomes is a model's answers beside the labels, on one part of a dataset.
type Outcomes struct {
	Part
	// Predicted and Actual are graphs × targets. Classes go by their places in Task.Classes,
	// and of two, Predicted is the second's probability. A missing label is NaN. Sub-tokens have neither.
	Predicted, Actual []float64
	OtherSplit        bool // as in Evaluation
}

// HeldOut answers for the last of Evaluate's parts that has a labelled graph: test,
// valid or train, or with no split, all.
func (m *Model) HeldOut(ctx context.Context, data *dataset.Dataset, splitName string, opts RunOptions) (*Outcomes, error) {
	x, err := m.examine(data, splitName)
	if err != nil {
		return nil, err
	}
	for i, graphs := range slices.Backward(x.parts) {
		if len(graphs) == 0 {
			continue
		}
		answers, err := x.answer(ctx, graphs, opts)
		if err != nil {
			return nil, err
		}
		o := &Outcomes{Part: x.truth.Part(x.names[i], answers), OtherSplit: x.otherSplit}
		if m.Task.Kind != Subtokens {
			o.Predicted = answers.values
			for _, g := range graphs {
				o.Actual = append(o.Actual, x.truth.row(g)...)
			}
		}
		return o, nil
	}
	return nil, fmt.Errorf("%s: no graph has both a node and a label", data.Path)
}
