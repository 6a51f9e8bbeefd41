package metric

import (
	"math"
	"strings"
	"testing"
)

func TestF1ComparesSets(t *testing.T) {
	var predicted, actual [][]string
	var sum float64
	for _, c := range []struct {
		predicted, actual string
		precision, recall float64
	}{
		{"name get", "get name", 1, 1},
		{"get get get", "get file name", 1, 1. / 3},
		{"to __UNK__ x", "to to str", 1. / 3, 1. / 2},
		{"a b c d e", "a b c d e f g", 1, 5. / 7},
		{"Get", "get", 0, 0},
		{"", "main", 0, 0},
		{"", "", 0, 0},
	} {
		want := 0.0
		if c.precision > 0 {
			want = 2 * c.precision * c.recall / (c.precision + c.recall)
		}
		predicted, actual, sum = append(predicted, strings.Fields(c.predicted)), append(actual, strings.Fields(c.actual)), sum+want
		if got, mean := MeanF1(predicted, actual), sum/float64(len(actual)); !(math.Abs(got-mean) <= 1e-15) {
			t.Errorf("with %q for %q the mean is %g, want %g", c.predicted, c.actual, got, mean)
		}
	}
	if got := MeanF1(nil, nil); !math.IsNaN(got) {
		t.Errorf("no rows score %g", got)
	}
}
