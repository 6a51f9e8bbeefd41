package model

import (
	"math"
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/metric"
)

// Scored is a score by one metric, beside that of always giving Task.Usual.
type Scored struct {
	Metric            metric.Name `json:"metric"`
	Score             Number      `json:"score"`
	Baseline          Number      `json:"baseline"`
	PerTarget         []Number    `json:"per_target"`
	BaselinePerTarget []Number    `json:"baseline_per_target"`
}

// Baseline returns the trivial baseline's score by a metric.
func (p Part) Baseline(name metric.Name) Number {
	if i := slices.IndexFunc(p.Scores, func(s Scored) bool { return s.Metric == name }); i >= 0 {
		return p.Scores[i].Baseline
	}
	return Undefined()
}

// Report is Part with every metric that suits the task.
func (t Truth) Report(name string, answers Answers) Part {
	part := t.Part(name, answers)
	if t.task.Usual == nil {
		return part
	}
	part.Labels = make([]int, len(t.task.Targets))
	for _, g := range answers.graphs {
		for target, label := range t.row(g) {
			if !math.IsNaN(label) {
				part.Labels[target]++
			}
		}
	}
	trivial := Answers{graphs: answers.graphs, values: slices.Repeat(t.task.Usual, len(answers.graphs))}
	for _, t.task.Metric = range t.task.Kind.metrics() {
		own, baseline := t.Part(name, answers), t.Part(name, trivial)
		part.Scores = append(part.Scores, Scored{t.task.Metric, own.Score, baseline.Score, own.PerTarget, baseline.PerTarget})
	}
	return part
}

// usualAnswers returns the best answers of a model that sees only the training labels.
func (t Task) usualAnswers(labels dataset.Labels, training []int32) (usual []float64) {
	if t.Kind == Regression || t.Kind == Subtokens {
		return t.Mean
	}
	all := make([]float64, len(t.Targets)*len(t.Classes))
	for _, g := range training {
		for target, label := range labels.Row(int(g)) {
			if class, known := slices.BinarySearch(t.Classes, label); known {
				all[target*len(t.Classes)+class]++
			}
		}
	}
	for target := range t.Targets {
		counts := rowOf(all, len(t.Classes), target)
		if t.Kind == MultiClass {
			return []float64{float64(slices.Index(counts, slices.Max(counts)))}
		}
		usual = append(usual, counts[1]/max(counts[0]+counts[1], 1))
	}
	return usual
}

// Spread is the mean and the sample deviation of some scores, leaving out those that are undefined.
type Spread struct {
	Mean      Number `json:"mean"`
	Deviation Number `json:"deviation"`
}

func (s Spread) String() string { return s.Mean.String() + " ± " + s.Deviation.String() }

// SpreadOf summarises one figure of the folds of a cross-validation.
func SpreadOf(folds []Part, figure func(Part) Number) Spread {
	var count, sum, squares float64
	for _, fold := range folds {
		if x := figure(fold); x.Defined() {
			count, sum = count+1, sum+float64(x)
		}
	}
	for _, fold := range folds {
		if x := figure(fold); x.Defined() {
			squares += math.Pow(float64(x)-sum/count, 2)
		}
	}
	return Spread{Number(sum / count), Number(math.Sqrt(squares / max(count-1, 0)))}
}
