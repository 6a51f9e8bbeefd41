package metric

import "math"

// Rates is a point of a ROC curve.
type Rates struct{ FalsePositive, TruePositive float64 }

// ROC returns one target's curve: (0, 0), and then a point for each distinct prediction,
// from the highest. Labels are 0, 1 or NaN for none. It is nil unless both classes occur.
func ROC(predicted, actual []float64) []Rates {
	var samples []sample
	for i, label := range actual {
		if !math.IsNaN(label) {
			samples = append(samples, sample{predicted[i], label})
		}
	}
	curve := []Rates{{}}
	all := sweep(samples, func(_, reached tally) { curve = append(curve, Rates{reached.negatives, reached.positives}) })
	if all.positives == 0 || all.negatives == 0 {
		return nil
	}
	for i, counts := range curve {
		curve[i] = Rates{counts.FalsePositive / all.negatives, counts.TruePositive / all.positives}
	}
	return curve
}
