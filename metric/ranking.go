package metric

import (
	"cmp"
	"math"
	"slices"
)

// tally counts samples by label.
type tally struct{ positives, negatives float64 }

// sweep lowers a threshold through the distinct predictions. At each it calls
// visit with the samples tied there and with all those at or above it. It
// returns the tally of all samples.
func sweep(samples []sample, visit func(tied, reached tally)) tally {
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(b.predicted, a.predicted) })
	var tied, reached tally
	for i, s := range samples {
		if s.actual == 1 {
			tied.positives++
		} else {
			tied.negatives++
		}
		if i+1 == len(samples) || samples[i+1].predicted != s.predicted {
			reached.positives += tied.positives
			reached.negatives += tied.negatives
			visit(tied, reached)
			tied = tally{}
		}
	}
	return reached
}

// rocAUC is the share of positive-negative pairs that are in the right order,
// with a tie counting half.
func rocAUC(samples []sample) float64 {
	var ordered float64
	all := sweep(samples, func(tied, reached tally) {
		ordered += tied.negatives * (reached.positives - tied.positives/2)
	})
	return ordered / (all.positives * all.negatives)
}

// averagePrecision is the mean, over the positives, of the precision at each
// one's threshold, with no interpolation.
func averagePrecision(samples []sample) float64 {
	var sum float64
	all := sweep(samples, func(tied, reached tally) {
		sum += tied.positives * reached.positives / (reached.positives + reached.negatives)
	})
	if all.negatives == 0 {
		return math.NaN() // any ranking would score 1, so OGB skips the target
	}
	return sum / all.positives
}
