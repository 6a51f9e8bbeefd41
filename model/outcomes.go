package model

import (
	"context"
	"fmt"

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
	in, err := m.screen(data)
	if err != nil {
		return nil, err
	}
	labels, err := m.labelsIn(data)
	if err != nil {
		return nil, err
	}
	truth, err := m.Task.Truth(labels)
	if err != nil {
		return nil, err
	}
	split, other, err := m.splitOf(data, labels, splitName)
	if err != nil {
		return nil, err
	}
	name, graphs := lastPart(data, labels, split)
	if len(graphs) == 0 {
		return nil, fmt.Errorf("%s: no graph has both a node and a label", data.Path)
	}
	if err := in.require(data, graphs); err != nil {
		return nil, err
	}
	answers, err := m.answers(ctx, in.set, graphs, opts)
	if err != nil {
		return nil, err
	}
	if err := answers.Overflow(data); err != nil {
		return nil, err
	}

	o := &Outcomes{Part: truth.part(name, answers), OtherSplit: other}
	if m.Task.Kind == Subtokens {
		return o, nil
	}
	o.Predicted = answers.values
	for _, g := range graphs {
		o.Actual = append(o.Actual, truth.row(g)...)
	}
	return o, nil
}

// splitOf returns the split to score by, if any, and whether the model was trained on this data under another.
func (m *Model) splitOf(data *dataset.Dataset, labels dataset.Labels, name string) (split *dataset.Split, other bool, err error) {
	trained, split := m.Training.Data, data.Split
	sameData := trained.Fingerprint == SourceOf(data, labels).Fingerprint
	if name == RandomSplit || name == "" && sameData && trained.Drawn {
		split = dataset.RandomSplit(labels, data.Graphs.Len(), m.Training.Settings.Seed)
	} else if split == nil && len(data.SplitNames) > 0 {
		return nil, false, fmt.Errorf("%s: name the split to score, one of %q", data.Path, data.SplitNames)
	}
	return split, sameData && (split == nil || SplitFingerprint(split) != trained.SplitFingerprint), nil
}

func lastPart(data *dataset.Dataset, labels dataset.Labels, split *dataset.Split) (name string, graphs []int32) {
	if split == nil {
		return "all", Scorable(data, labels, data.Graphs.All())
	}
	if graphs = Scorable(data, labels, split.Test); len(graphs) > 0 {
		return "test", graphs
	}
	if graphs = Scorable(data, labels, split.Valid); len(graphs) > 0 {
		return "valid", graphs
	}
	return "train", Scorable(data, labels, split.Train)
}
