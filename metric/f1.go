package metric

import "slices"

// MeanF1 returns the mean over rows of the F1 score between two sets of words, so that
// neither order nor repeats count. A row with no word in common scores 0. With no rows it is NaN.
func MeanF1(predicted, actual [][]string) float64 {
	var sum float64
	for i := range actual {
		guessed, wanted, common := distinct(predicted[i]), distinct(actual[i]), 0
		for _, word := range guessed {
			if slices.Contains(wanted, word) {
				common++
			}
		}
		if common > 0 {
			sum += 2 * float64(common) / float64(len(guessed)+len(wanted))
		}
	}
	return sum / float64(len(actual))
}

func distinct(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }
