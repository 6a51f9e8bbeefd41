package model

import (
	"context"
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/molecules"
)

// Evaluation is a model's scores on a dataset. Data with a split has the parts
// train, valid and test, and data with none has the one part all.
type Evaluation struct {
	Metric  metric.Name `json:"metric"`
	Targets []string    `json:"targets"`
	Split   string      `json:"split,omitempty"`
	Parts   []Part      `json:"parts"`
	// OtherSplit warns that the model was trained on this data under another
	// split and has no record of it, so that any part may hold graphs that it has seen.
	OtherSplit bool `json:"other_split"`
	// AlreadyKnown warns that a bundle was made with the scored nodes in its graph, so that truly new ones may fare worse.
	AlreadyKnown bool `json:"already_known"`
	// UnknownNodes and SkippedEdges are as in Predictions.
	UnknownNodes int `json:"unknown_nodes"`
	SkippedEdges int `json:"skipped_edges"`
	// Notes say how the data was read and divided, and Skipped which molecules were not read.
	Notes   []string         `json:"notes,omitempty"`
	Skipped []molecules.Skip `json:"skipped,omitempty"`
}

// Part is the score on some of a dataset's graphs, counting those with a node and a label.
type Part struct {
	Name      string   `json:"name"`
	Graphs    int      `json:"graphs"`
	Score     Number   `json:"score"`
	PerTarget []Number `json:"per_target"`
	// Labels counts each target's, and Scores has every metric that suits the task, if the model records a baseline.
	Labels []int    `json:"labels,omitempty"`
	Scores []Scored `json:"scores,omitempty"`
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
// split, it draws that split again, so that no training graph counts as a test. Nor, in any other data or
// split, does a graph that the model was trained or validated on.
func (m *Model) Evaluate(ctx context.Context, data *dataset.Dataset, splitName string, opts RunOptions) (*Evaluation, error) {
	x, err := m.examine(data, splitName)
	if err != nil {
		return nil, err
	}
	return x.evaluate(ctx, opts)
}

func (x exam) evaluate(ctx context.Context, opts RunOptions) (*Evaluation, error) {
	e := &Evaluation{Metric: x.model.Task.Metric, Targets: x.model.Task.Targets, Split: x.split, OtherSplit: x.otherSplit, UnknownNodes: x.unknownNodes, Notes: x.notes}
	rest, err := x.answer(ctx, slices.Concat(x.parts...), opts)
	if err != nil {
		return nil, err
	}
	for i, graphs := range x.parts {
		var answers Answers
		answers, rest = rest.cut(len(graphs))
		e.Parts = append(e.Parts, x.truth.Report(x.names[i], answers))
	}
	return e, nil
}

// Part scores the answers under a name.
func (t Truth) Part(name string, answers Answers) Part {
	result := t.Score(answers)
	part := Part{Name: name, Graphs: len(answers.graphs), Score: Number(result.Mean)}
	for _, score := range result.PerTarget {
		part.PerTarget = append(part.PerTarget, Number(score))
	}
	return part
}
