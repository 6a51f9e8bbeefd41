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

func meanAbsoluteError(samples []sample) float64 {
	var sum float64
	for _, s := range samples {
		sum += math.Abs(s.predicted - s.actual)
	}
	return sum / float64(len(samples))
}

func explainedVariance(samples []sample) float64 {
	var mean, spread, missed float64
	for i, s := range samples {
		distance := s.actual - mean
		mean += distance / float64(i+1)
		spread += distance * (s.actual - mean)
		missed += (s.predicted - s.actual) * (s.predicted - s.actual)
	}
	if spread == 0 {
		return math.NaN()
	}
	return 1 - missed/spread
}
