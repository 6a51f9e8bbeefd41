// Package metric scores predictions as the Open Graph Benchmark's evaluators
// do: each target on its labelled rows, then a plain mean over the targets.
package metric

import (
	"fmt"
	"math"
)

// Name identifies a metric.
type Name string

// The metrics that [Score] knows.
const (
	ROCAUC   Name = "rocauc"   // area under the ROC curve; labels are 0 or 1
	AP       Name = "ap"       // average precision; labels are 0 or 1
	Accuracy Name = "accuracy" // predictions and labels are class ids
	RMSE     Name = "rmse"     // root mean squared error
	MAE      Name = "mae"      // mean absolute error
	R2       Name = "r2"       // the share of the labels' variance that is explained
)

// F1 is the metric of [MeanF1], which compares words.
const F1 Name = "f1"

// Better reports whether score a is strictly better than score b.
// NaN is worse than any number, so it can start a search for the best.
func (n Name) Better(a, b float64) bool {
	switch {
	case math.IsNaN(b):
		return !math.IsNaN(a)
	case n == RMSE || n == MAE:
		return a < b
	default:
		return a > b
	}
}

// Result is a score, overall and by target.
type Result struct {
	// Mean is over the defined targets. It is NaN if there are none, or if
	// any labelled cell has a NaN prediction.
	Mean float64
	// PerTarget is NaN for a target with a NaN prediction, and for an undefined
	// one: it has no labels or, for ROCAUC and AP, lacks a 0 or a 1, or for R2 has only one value.
	PerTarget []float64
}

// sample is one labelled cell.
type sample struct{ predicted, actual float64 }

// A scorer may reorder its samples, and returns NaN if they define no score.
type scorer func([]sample) float64

var scorers = map[Name]scorer{
	ROCAUC:   rocAUC,
	AP:       averagePrecision,
	Accuracy: accuracy,
	RMSE:     rootMeanSquaredError,
	MAE:      meanAbsoluteError,
	R2:       explainedVariance,
}

// Score compares two row-major rows × targets matrices. NaN in actual marks a
// missing label. It panics on an unknown name or mismatched sizes.
func Score(name Name, predicted, actual []float64, targets int) Result {
	score, known := scorers[name]
	if !known {
		panic(fmt.Sprintf("metric: unknown metric %q", name))
	}
	if targets < 1 || len(predicted) != len(actual) || len(actual)%targets != 0 {
		panic(fmt.Sprintf("metric: %d predictions and %d labels do not form rows of %d targets",
			len(predicted), len(actual), targets))
	}

	perTarget := make([]float64, targets)
	samples := make([]sample, 0, len(actual)/targets)
	var sum, counted float64
	for target := range targets {
		samples = samples[:0]
		diverged := false
		for i := target; i < len(actual); i += targets {
			if !math.IsNaN(actual[i]) {
				samples = append(samples, sample{predicted[i], actual[i]})
				diverged = diverged || math.IsNaN(predicted[i])
			}
		}
		value := math.NaN()
		if !diverged {
			value = score(samples)
		}
		perTarget[target] = value
		// Leaving out a diverged target would flatter the model.
		if diverged || !math.IsNaN(value) {
			sum += value
			counted++
		}
	}
	return Result{Mean: sum / counted, PerTarget: perTarget}
}
