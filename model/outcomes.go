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
	// and of two, Predicted is the second's probability. A missing label is NaN.
	Predicted, Actual []float64
	OtherSplit        bool // as in Evaluation
}

// HeldOut answers for the last of Evaluate's parts that has a labelled graph: test,
// valid or train, or with no split, all.
func (m *Model) HeldOut(ctx context.Context, data *dataset.Dataset, splitName string, opts RunOptions) (*Outcomes, error) {
	problems, err := m.screen(data)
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
	if i := slices.IndexFunc(graphs, func(g int32) bool { return problems[g] != nil }); i >= 0 {
		return nil, graphError(data, int(graphs[i]), problems[graphs[i]])
	}
	outputs, _, err := m.outputs(ctx, data, graphs, opts)
	if err != nil {
		return nil, err
	}
	if err := Overflow(data, graphs, outputs); err != nil {
		return nil, err
	}

	result := truth.Score(outputs, graphs)
	o := &Outcomes{Part: Part{Name: name, Graphs: len(graphs), Score: Number(result.Mean)}, Predicted: m.Task.decode(outputs), OtherSplit: other}
	for _, score := range result.PerTarget {
		o.PerTarget = append(o.PerTarget, Number(score))
	}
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
