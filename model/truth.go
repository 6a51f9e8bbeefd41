package model

import (
	"fmt"
	"math"
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/metric"
)

// Truth is a dataset's labels in the terms of a task: classes go by their numbers.
type Truth struct {
	task   Task
	values []float64
	// In a task of sub-tokens, a value is a row of these two.
	words   [][]string
	spelled []float32 // a class for each position
}

// Truth reads labels that have one column for each of the task's targets.
func (t Task) Truth(labels dataset.Labels) (Truth, error) {
	if err := t.Kind.suits(labels); err != nil {
		return Truth{}, err
	}
	if t.Kind == Regression || t.Kind == Subtokens {
		return Truth{t, labels.Values, labels.Words, t.spell(labels.Words)}, nil
	}
	values := slices.Clone(labels.Values)
	for i, label := range values {
		if math.IsNaN(label) {
			continue
		}
		class, ok := slices.BinarySearch(t.Classes, label)
		if !ok {
			return Truth{}, fmt.Errorf("%s: row %d: the label %g is not one of the model's %d classes, which run from %g to %g",
				labels.Path, i/len(t.Targets)+1, label, len(t.Classes), t.Classes[0], t.Classes[len(t.Classes)-1])
		}
		values[i] = float64(class)
	}
	return Truth{task: t, values: values}, nil
}

func (t Truth) row(g int32) []float64 {
	return t.values[int(g)*len(t.task.Targets):][:len(t.task.Targets)]
}

// OneClass reports whether, in a classification, no target has two classes among the graphs.
func (t Truth) OneClass(graphs []int32) bool {
	first := slices.Repeat([]float64{math.NaN()}, len(t.task.Targets))
	for _, g := range graphs {
		for target, class := range t.row(g) {
			if math.IsNaN(first[target]) {
				first[target] = class
			} else if !math.IsNaN(class) && class != first[target] {
				return false
			}
		}
	}
	return t.task.Kind != Regression
}

// AppendLabels appends the labels of Scorable graphs as a network's loss takes them.
func (t Truth) AppendLabels(labels []float32, graphs []int32) []float32 {
	for _, g := range graphs {
		if t.task.Kind == Subtokens {
			labels = append(labels, t.spelled[int(t.values[g])*t.task.Positions:][:t.task.Positions]...)
			continue
		}
		for target, v := range t.row(g) {
			if t.task.Kind == Regression {
				v = (v - t.task.Mean[target]) / t.task.Deviation[target]
			}
			labels = append(labels, float32(v))
		}
	}
	return labels
}

// Score compares the answers for Scorable graphs with their labels.
func (t Truth) Score(a Answers) metric.Result {
	if t.task.Kind == Subtokens {
		return t.scoreWords(a)
	}
	predicted := slices.Clone(a.values)
	if t.task.Metric == metric.Accuracy {
		for i, value := range predicted {
			predicted[i] = math.Round(value) // a probability becomes a class
		}
	}
	actual := make([]float64, 0, len(predicted))
	for _, g := range a.graphs {
		actual = append(actual, t.row(g)...)
	}
	return metric.Score(t.task.Metric, predicted, actual, len(t.task.Targets))
}

// Scorable returns the graphs that have a node and a label.
func Scorable(data *dataset.Dataset, labels dataset.Labels, graphs []int32) []int32 {
	return slices.DeleteFunc(slices.Clone(graphs), func(g int32) bool {
		return data.Graphs.Nodes(int(g)) == 0 || !slices.ContainsFunc(labels.Row(int(g)), func(v float64) bool { return !math.IsNaN(v) })
	})
}
