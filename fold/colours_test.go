package fold

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/internal/graphtest"
)

func TestColoursFollowTheDefinition(t *testing.T) {
	const deepest = 7      // past where most of these graphs' colours settle
	colourer := Colourer{} // reused, as from batch to batch
	for seed := range uint64(40) {
		set := graphtest.Random(rand.New(rand.NewPCG(seed, 1)), 1+int(seed)%9)
		colourer.Set = set
		var depths []int
		for depth, got := range colourer.Depths(set.All(), deepest) {
			want, counts := plainColours(set, depth)
			if got.Count != len(counts) || !slices.EqualFunc(got.Of, want, func(a int32, b int) bool { return int(a) == b }) {
				t.Fatalf("seed %d, depth %d: got %v, want %d colours: %v", seed, depth, got, len(counts), want)
			}
			depths = append(depths, depth)
		}
		if !slices.Equal(depths, []int{0, 1, 2, 3, 4, 5, 6, 7}) {
			t.Fatalf("seed %d: got the depths %v", seed, depths)
		}
	}
}
