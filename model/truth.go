package model

import (
	"fmt"
	"math"
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/molecules"
	"github.com/graphfold/graphfold/nn"
)

// Truth is a dataset's labels in the terms of a task: classes go by their numbers.
type Truth struct {
	task    Task
	values  []float64
	bounds  []molecules.Bound // optional
	weights [][]float32       // optional: of each target's classes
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
		return Truth{task: t, values: labels.Values, words: labels.Words, spelled: t.spell(labels.Words)}, nil
	}
	isNumbered := func(label float64) bool {
		class, ok := slices.BinarySearch(t.Classes, label)
		return ok && float64(class) == label
	}
	if !slices.ContainsFunc(distinctValues(labels.Values), func(label float64) bool { return !isNumbered(label) }) {
		return Truth{task: t, values: labels.Values}, nil // as molpcba's 56 million are, which then need no copy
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

// Bounded returns the truth of molecules, of which a label may be a bound. An answer on its right side has no error.
func (t Truth) Bounded(data *molecules.Data) (Truth, error) {
	if i := slices.IndexFunc(data.Bounds, func(b molecules.Bound) bool { return b != molecules.Exact }); i >= 0 && t.task.Kind != Regression {
		return t, fmt.Errorf("%s:%d: the label is a bound, which a %s task cannot take", data.Path, data.Lines[i/len(t.task.Targets)], t.task.Kind)
	}
	t.bounds = data.Bounds
	return t, nil
}

// Balanced returns a truth whose loss gives each class of a target the same weight among the training graphs.
func (t Truth) Balanced(training []int32) (Truth, error) {
	if len(t.task.Classes) == 0 {
		return t, fmt.Errorf("--balance weighs classes, and a %s task has none", t.task.Kind)
	}
	for target := range t.task.Targets {
		weights := make([]float32, len(t.task.Classes))
		counts, labels := map[int]int{}, 0
		for _, g := range training {
			if class := t.row(g)[target]; !math.IsNaN(class) {
				counts[int(class)]++
				labels++
			}
		}
		for class := range weights {
			weights[class] = float32(labels) / float32(len(counts)*max(counts[class], 1))
		}
		t.weights = append(t.weights, weights)
	}
	return t, nil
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

// Labels is AppendLabels with any weights and bounds, in the memory of earlier ones.
func (t Truth) Labels(earlier nn.Labels, graphs []int32) nn.Labels {
	l := nn.Labels{Values: t.AppendLabels(earlier.Values[:0], graphs), Weights: earlier.Weights[:0], Sides: earlier.Sides[:0]}
	for _, g := range graphs {
		for target, weights := range t.weights {
			class := t.row(g)[target]
			if math.IsNaN(class) {
				class = 0
			}
			l.Weights = append(l.Weights, weights[int(class)])
		}
		for _, bound := range t.boundsOf(g) {
			l.Sides = append(l.Sides, float32(bound))
		}
	}
	return l
}

func (t Truth) boundsOf(g int32) []molecules.Bound {
	if t.bounds == nil {
		return nil
	}
	return rowOf(t.bounds, len(t.task.Targets), int(g))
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
		for target, bound := range t.boundsOf(g) {
			if answer := &predicted[len(actual)+target]; float64(bound)*(*answer-t.row(g)[target]) > 0 {
				*answer = t.row(g)[target]
			}
		}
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
