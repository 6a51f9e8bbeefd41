package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/nn"
)

// Kind is a kind of task.
type Kind string

// The kinds of task.
const (
	Binary     Kind = "binary"     // one target with two classes
	MultiLabel Kind = "multilabel" // several targets with the same two classes
	MultiClass Kind = "multiclass" // one target with any number of classes
	Regression Kind = "regression"
	Subtokens  Kind = "subtokens" // one target, which is a few words
)

var (
	kinds      = []Kind{Binary, MultiLabel, MultiClass, Regression, Subtokens}
	allMetrics = []metric.Name{metric.ROCAUC, metric.AP, metric.Accuracy, metric.RMSE, metric.MAE, metric.R2, metric.F1}
)

// metrics returns those that suit the kind, the usual one first.
func (k Kind) metrics() []metric.Name {
	switch k {
	case Binary, MultiLabel:
		return []metric.Name{metric.ROCAUC, metric.AP, metric.Accuracy}
	case MultiClass:
		return []metric.Name{metric.Accuracy}
	case Regression:
		return []metric.Name{metric.RMSE, metric.MAE, metric.R2}
	case Subtokens:
		return []metric.Name{metric.F1}
	}
	return nil
}

// Task is what a model predicts.
type Task struct {
	Kind    Kind        `json:"kind"`
	Metric  metric.Name `json:"metric"`
	Targets []string    `json:"targets"`
	// Classes lists the labels in ascending order. Of two, the second is the positive one.
	Classes []float64 `json:"classes,omitempty"`
	// ClassNames has a word for each of Classes, if the labels were words.
	ClassNames []string `json:"class_names,omitempty"`
	// Usual is the trivial baseline's answer for each target: the training labels' mean, or their commonest class's number.
	Usual []float64 `json:"usual,omitempty"`
	// Mean and Deviation standardise each target of a regression.
	Mean      []float64 `json:"mean,omitempty"`
	Deviation []float64 `json:"deviation,omitempty"`
	// Vocabulary lists the sub-tokens that can be predicted, at each of Positions. The
	// classes are these, then one for any other, then one for the end.
	Vocabulary []string `json:"vocabulary,omitempty"`
	Positions  int      `json:"positions,omitempty"`
}

func (t Task) validate() error {
	targets := len(t.Targets)
	switch {
	case !slices.Contains(t.Kind.metrics(), t.Metric):
		return fmt.Errorf("a %s task cannot be scored by %s; its metrics are %v", t.Kind, t.Metric, t.Kind.metrics())
	case targets == 0 || targets > 1 && (t.Kind == Binary || t.Kind == MultiClass || t.Kind == Subtokens):
		return fmt.Errorf("a %s task cannot have %d targets", t.Kind, targets)
	case t.ClassNames != nil && len(t.ClassNames) != len(t.Classes) || t.Usual != nil && len(t.Usual) != targets:
		return errors.New("its names of classes, or its baseline, do not fit its task")
	case (t.Kind == Subtokens) != (t.Positions > 0):
		return fmt.Errorf("a %s task cannot have %d positions", t.Kind, t.Positions)
	case t.Kind == Subtokens:
		if len(t.Vocabulary) == 0 {
			return errors.New("a subtokens task needs a vocabulary")
		}
	case t.Kind == Regression:
		if len(t.Mean) != targets || len(t.Deviation) != targets {
			return errors.New("a regression needs a mean and a deviation for each target")
		}
	case len(t.Classes) < 2 || len(t.Classes) > 2 && t.Kind != MultiClass:
		return fmt.Errorf("a %s task cannot have %d classes", t.Kind, len(t.Classes))
	}
	return nil
}

// Outputs returns the number of outputs that a network needs.
func (t Task) Outputs() int {
	switch t.Kind {
	case MultiClass:
		return len(t.Classes)
	case Subtokens:
		return t.Positions * (t.endClass() + 1)
	default:
		return len(t.Targets)
	}
}

// Loss returns the loss to train by.
func (t Task) Loss() nn.Loss {
	switch t.Kind {
	case MultiClass, Subtokens:
		return nn.CrossEntropy
	case Regression:
		return nn.SquaredError
	default:
		return nn.BinaryCrossEntropy
	}
}

// decode turns a network's outputs into one value for each target: the positive
// class's probability, the likeliest class's number, or a value in the data's
// units. Sub-tokens have a class's number for each position. An output that is not finite gives NaN.
func (t Task) decode(outputs []float32) []float64 {
	width := max(len(t.Targets), t.Positions)
	values := make([]float64, 0, len(outputs)/t.Outputs()*width)
	for row := range slices.Chunk(outputs, t.Outputs()) {
		finite := nn.AllFinite(row)
		for target := range width {
			switch x := float64(row[target]); {
			case !finite:
				values = append(values, math.NaN())
			case t.Kind == MultiClass || t.Kind == Subtokens:
				logits := row[target*len(row)/width:][:len(row)/width]
				values = append(values, float64(slices.Index(logits, slices.Max(logits))))
			case t.Kind == Regression:
				values = append(values, x*t.Deviation[target]+t.Mean[target])
			default:
				values = append(values, 1/(1+math.Exp(-x)))
			}
		}
	}
	return values
}
