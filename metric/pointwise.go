package metric

import "math"

func accuracy(samples []sample) float64 {
	var right float64
	for _, s := range samples {
		if s.predicted == s.actual {
			right++
		}
	}
	return right / float64(len(samples))
}

func rootMeanSquaredError(samples []sample) float64 {
	var sum float64
	for _, s := range samples {
		miss := s.predicted - s.actual
		sum += miss * miss
	}
	return math.Sqrt(sum / float64(len(samples)))
}
