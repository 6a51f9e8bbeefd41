package model

import (
	"context"
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/metric"
)

// Evaluation is a model's scores on a dataset. Data with a split has the parts
// train, valid and test, and data with none has the one part all.
type Evaluation struct {
	Metric  metric.Name `json:"metric"`
	Targets []string    `json:"targets"`
	Split   string      `json:"split,omitempty"`
	Parts   []Part      `json:"parts"`
	// OtherSplit warns that the model was trained on this data under another
	// split, so that any part may hold graphs that it has seen.
	OtherSplit bool `json:"other_split"`
	// UnknownNodes is as in Predictions.
	UnknownNodes int `json:"unknown_nodes"`
}

// Part is the score on some of a dataset's graphs, counting those with a node and a label.
type Part struct {
	Name      string   `json:"name"`
	Graphs    int      `json:"graphs"`
	Score     Number   `json:"score"`
	PerTarget []Number `json:"per_target"`
}

// Score returns the named part's score.
func (e *Evaluation) Score(part string) Number {
	if i := slices.IndexFunc(e.Parts, func(p Part) bool { return p.Name == part }); i >= 0 {
		return e.Parts[i].Score
	}
	return Undefined()
}

// Evaluate scores the model on the data's Split, or on a drawn one if splitName is
// RandomSplit. With no name, on the data that the model was trained on with a random
// split, it draws that split again, so that no training graph counts as a test.
func (m *Model) Evaluate(ctx context.Context, data *dataset.Dataset, splitName string, opts RunOptions) (*Evaluation, error) {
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
	e := &Evaluation{Metric: m.Task.Metric, Targets: m.Task.Targets, OtherSplit: other, UnknownNodes: in.unknownNodes}
	names, lists := []string{"all"}, [][]int32{data.Graphs.All()}
	if split != nil {
		e.Split, names, lists = split.Name, []string{"train", "valid", "test"}, [][]int32{split.Train, split.Valid, split.Test}
	}
	for i := range lists {
		lists[i] = Scorable(data, labels, lists[i])
	}
	graphs := slices.Concat(lists...)
	if err := in.require(data, graphs); err != nil {
		return nil, err
	}
	rest, err := m.answers(ctx, in.set, graphs, opts)
	if err != nil {
		return nil, err
	}
	if err := rest.Overflow(data); err != nil {
		return nil, err
	}

	for i, list := range lists {
		var answers Answers
		answers, rest = rest.cut(len(list))
		e.Parts = append(e.Parts, truth.part(names[i], answers))
	}
	return e, nil
}

func (t Truth) part(name string, answers Answers) Part {
	result := t.Score(answers)
	part := Part{Name: name, Graphs: len(answers.graphs), Score: Number(result.Mean)}
	for _, score := range result.PerTarget {
		part.PerTarget = append(part.PerTarget, Number(score))
	}
	return part
}

// labelsIn finds the model's targets by name, or else takes a lone target as the lone target.
func (m *Model) labelsIn(data *dataset.Dataset) (dataset.Labels, error) {
	if len(m.Task.Targets) == 1 && len(data.Labels.Names) == 1 {
		return data.Labels, nil
	}
	labels, err := SelectLabels(data, m.Task.Targets)
	if err != nil {
		return labels, fmt.Errorf("the model cannot be scored: %w", err)
	}
	return labels, nil
}
