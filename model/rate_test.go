package model

import (
	"math"
	"testing"
)

func TestTheRateClimbsAndThenFalls(t *testing.T) {
	for cosine, rates := range map[bool][]float64{false: {1, 2, 3, 3}, true: {1, 1 + math.Sqrt(0.5), 1.5, 1.5 * (1 - math.Sqrt(0.5))}} {
		s := Settings{Epochs: 4, Rate: 3, Warmup: 2, Cosine: cosine}
		for i, want := range rates {
			if got := s.RateIn(i + 1); !(math.Abs(got-want) <= 1e-12) {
				t.Errorf("with cosine %t, epoch %d has the rate %g, want %g", cosine, i+1, got, want)
			}
		}
	}
}
