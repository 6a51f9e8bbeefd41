package metric

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var (
	nan      = math.NaN()
	allNames = []Name{ROCAUC, AP, Accuracy, RMSE}
)

// same allows for the order of a short float64 sum; NaN matches only an expected NaN.
func same(got, want float64) bool {
	return got == want || math.Abs(got-want) <= 1e-12 || math.IsNaN(got) && math.IsNaN(want)
}

func check(t *testing.T, name Name, predicted, actual []float64, want Result) {
	t.Helper()
	got := Score(name, predicted, actual, len(want.PerTarget))
	if !same(got.Mean, want.Mean) || !slices.EqualFunc(got.PerTarget, want.PerTarget, same) {
		t.Errorf("%s of %v against %v = %v, want %v", name, predicted, actual, got, want)
	}
}

func single(score float64) Result { return Result{score, []float64{score}} }

func TestTargetWithOneClassIsLeftOut(t *testing.T) {
	predicted := []float64{.9, .1, .7, .2, .6, .3, .6, .4, .2, .5}
	for _, name := range []Name{ROCAUC, AP} {
		for _, b := range []float64{0, 1, nan} {
			actual := []float64{1, b, 0, b, 1, b, 0, b, 0, b}
			check(t, name, predicted, actual, Result{.75, []float64{.75, nan}})
		}
	}
}

func TestNothingDefined(t *testing.T) {
	for _, name := range allNames {
		check(t, name, nil, nil, single(nan))
		check(t, name, []float64{1, 0}, []float64{nan, nan}, single(nan))
	}
}

// The values are from roc_auc_score, average_precision_score and root_mean_squared_error.
func TestAgreesWithScikitLearn(t *testing.T) {
	actual := []float64{1, 0, 0, 1, 1, 0, 1, 0, 0, 0, 1, 0}
	predicted := []float64{.8, .8, .3, .3, .9, -1, .1, .3, .5, .95, .8, 0}
	check(t, ROCAUC, predicted, actual, single(0.6285714285714286))
	check(t, AP, predicted, actual, single(0.5288888888888889))
	check(t, RMSE, predicted, actual, single(0.6029441654636578))
}

func TestTargetsAreScoredApartThenAveraged(t *testing.T) {
	check(t, RMSE, []float64{1, 3, 1, 9}, []float64{0, 0, 2, nan}, Result{2, []float64{1, 3}})
	check(t, Accuracy, []float64{3, 2, 1, 0}, []float64{3, 2, 2, nan}, Result{.75, []float64{.5, 1}})
}

func TestNaNPrediction(t *testing.T) {
	for _, name := range allNames {
		perfect := 1.0
		if name == RMSE {
			perfect = 0
		}
		predicted := []float64{1, 1, 0, 0, 0, nan}
		spoiled := Result{nan, []float64{perfect, nan}}
		check(t, name, predicted, []float64{1, 1, 0, 0, 0, 0}, spoiled)
		check(t, name, predicted, []float64{1, 1, 0, 1, 0, 1}, spoiled)
		check(t, name, predicted, []float64{1, 1, 0, 0, 0, nan}, Result{perfect, []float64{perfect, perfect}})
	}
}

func TestInfinitePredictionsTie(t *testing.T) {
	inf := math.Inf(1)
	check(t, ROCAUC, []float64{inf, inf, -inf}, []float64{1, 0, 0}, single(.75))
	check(t, RMSE, []float64{inf}, []float64{1}, single(inf))
}

// byDefinition computes the ranking metrics over all pairs, with no sorting.
func byDefinition(predicted, actual []float64) map[Name]float64 {
	var ordered, pairs, precisions, positives float64
	for i, threshold := range predicted {
		if actual[i] != 1 {
			continue
		}
		var hits, reached float64
		for j, other := range predicted {
			if !math.IsNaN(actual[j]) && other >= threshold {
				hits += actual[j]
				reached++
			}
			if actual[j] == 0 {
				pairs++
				if other < threshold {
					ordered++
				} else if other == threshold {
					ordered += .5
				}
			}
		}
		precisions += hits / reached
		positives++
	}
	if pairs == 0 {
		return map[Name]float64{ROCAUC: nan, AP: nan}
	}
	return map[Name]float64{ROCAUC: ordered / pairs, AP: precisions / positives}
}

func TestRankingAgreesWithDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var predicted, actual []float64
		levels := 1 + rng.IntN(30) // few levels give many ties
		for range rng.IntN(40) {
			predicted = append(predicted, float64(rng.IntN(levels)-levels/2))
			actual = append(actual, []float64{0, 0, 1, nan}[rng.IntN(4)])
		}
		before := slices.Clone(predicted)
		for name, want := range byDefinition(predicted, actual) {
			check(t, name, predicted, actual, single(want))
		}
		if !slices.Equal(predicted, before) {
			t.Fatal("Score changed its input")
		}
	}
}

func TestBetter(t *testing.T) {
	for _, name := range allNames {
		good, bad := .9, .1
		if name == RMSE {
			good, bad = bad, good
		}
		ranked := []float64{good, bad, nan}
		for i, a := range ranked {
			for j, b := range ranked {
				if got := name.Better(a, b); got != (i < j) {
					t.Errorf("%s.Better(%v, %v) = %v", name, a, b, got)
				}
			}
		}
	}
}

func TestMisusePanics(t *testing.T) {
	two := []float64{0, 1}
	for misuse, call := range map[string]func(){
		"unknown name":  func() { Score("mape", two, two, 1) },
		"no targets":    func() { Score(RMSE, two, two, 0) },
		"unequal sizes": func() { Score(RMSE, two, two[:1], 1) },
		"partial row":   func() { Score(RMSE, two, two, 3) },
	} {
		t.Run(misuse, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}
