package metric

import (
	"math"
	"slices"
	"testing"
)

func TestROCStepsOnceForEachDistinctPrediction(t *testing.T) {
	got := ROC([]float64{0.1, 0.9, 0.5, 0.5, 0.7, 0.3, 0.2, 0.2}, []float64{0, 1, 1, 0, math.NaN(), 0, 0, math.NaN()})
	if want := []Rates{{0, 0}, {0, 0.5}, {0.25, 1}, {0.5, 1}, {0.75, 1}, {1, 1}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := ROC([]float64{0.1, 0.9}, []float64{1, 1}); got != nil {
		t.Errorf("one class gives %v", got)
	}
}
