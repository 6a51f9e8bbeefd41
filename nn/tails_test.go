package nn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/graph"
)

func TestExtremeValuesDoNotFlattenAColumn(t *testing.T) {
	const rows = 5000
	rng := rand.New(rand.NewPCG(1, 0))
	for name, c := range map[string]struct {
		value     func(row int) float64
		low, high float64 // usual values that must stay apart
		tails     int
	}{
		"normal":        {func(int) float64 { return 40 + 10*rng.NormFloat64() }, 30, 50, 0},
		"sparse":        {func(row int) float64 { return float64(1-min(row%7, 1)) * rng.Float64() }, 0, 0.5, 0},
		"one slip":      {func(row int) float64 { return 40 + 10*rng.NormFloat64() + 1e30*float64(1-min(row^77, 1)) }, 30, 50, 1},
		"a sentinel":    {func(row int) float64 { return rng.Float64() - 9999*float64(1-min(row%19, 1)) }, 0, 1, 1},
		"flags, a slip": {func(row int) float64 { return float64(row/3%2) + 1e9*float64(1-min(row^77, 1)) }, 0, 1, 1},
	} {
		set := &graph.Set{DescriptorColumns: 1}
		for row := range rows {
			set.Descriptors = append(set.Descriptors, float32(c.value(row)))
		}
		e := DescriptorEncoding(set, graph.Numbers(rows))
		gap, largest := e.Standard(0, c.high)-e.Standard(0, c.low), e.Standard(0, float64(slices.Max(set.Descriptors)))
		if len(e.Tails) != c.tails || !(gap > 0.5) || !(float64(largest) < math.Sqrt(rows)) {
			t.Errorf("%s: %+v leaves a gap of %g, and values up to %g", name, e, gap, largest)
		}
	}
}
