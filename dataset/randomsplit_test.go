package dataset

import (
	"math"
	"slices"
	"testing"
)

func checkPartition(t *testing.T, s *Split, graphs int) {
	t.Helper()
	all := slices.Sorted(slices.Values(slices.Concat(s.Train, s.Valid, s.Test)))
	equal(t, "graphs dealt", len(all), graphs)
	for i, g := range all {
		if int(g) != i {
			t.Fatalf("graph %d is missing or repeated in %v", i, s)
		}
	}
	for i, part := range [][]int32{s.Train, s.Valid, s.Test} {
		if !slices.IsSorted(part) || len(part) == 0 && graphs > i {
			t.Fatalf("part %d of %v is unsorted or empty", i, s)
		}
	}
}

// labelsOf gives each graph the row that label returns.
func labelsOf(graphs int, label func(g int) []float64) Labels {
	l := Labels{Names: defaultNames(len(label(0)))}
	for g := range graphs {
		l.Values = append(l.Values, label(g)...)
	}
	return l
}

// shares counts the graphs from lo up to hi in each part.
func shares(s *Split, lo, hi int32) (counts [3]int) {
	for i, part := range [][]int32{s.Train, s.Valid, s.Test} {
		for _, g := range part {
			if lo <= g && g < hi {
				counts[i]++
			}
		}
	}
	return counts
}

func below(g, limit int) float64 {
	if g < limit {
		return 1
	}
	return 0
}

func TestRandomSplitOfAnySize(t *testing.T) {
	for graphs := range 60 {
		ownClass := labelsOf(graphs, func(g int) []float64 { return []float64{float64(g)} })
		ownClass.Kind = Classes
		for _, labels := range []Labels{{}, ownClass, labelsOf(graphs, func(g int) []float64 { return []float64{float64(g) / 7} })} {
			checkPartition(t, RandomSplit(labels, graphs, 3), graphs)
		}
	}
}

func TestRandomSplitIsSeeded(t *testing.T) {
	first := RandomSplit(Labels{}, 100, 1)
	equal(t, "name", first.Name, "random")
	equal(t, "same seed", RandomSplit(Labels{}, 100, 1), first)
	if slices.Equal(RandomSplit(Labels{}, 100, 2).Test, first.Test) {
		t.Error("two seeds gave one test set")
	}
}

func TestRandomSplitIsStratified(t *testing.T) {
	const graphs = 1000
	for _, c := range []struct {
		name   string
		label  func(g int) []float64
		lo, hi int32
		want   [3]int
	}{
		{"class", func(g int) []float64 { return []float64{below(g, 30)} }, 0, 30, [3]int{24, 3, 3}},
		{"class of three", func(g int) []float64 { return []float64{below(g, 3)} }, 0, 3, [3]int{1, 1, 1}},
		{"class of one", func(g int) []float64 { return []float64{below(g, 1)} }, 0, 1, [3]int{1, 0, 0}},
		{"unlabelled", func(g int) []float64 { return []float64{math.Sqrt(float64(g - 50))} }, 0, 50, [3]int{40, 5, 5}},
		{"top decile", func(g int) []float64 { return []float64{math.Exp(float64(g) / 100)} }, 900, 1000, [3]int{80, 10, 10}},
		{"rarest positive", func(g int) []float64 { return []float64{below(g, 500), below(g, 20)} }, 0, 20, [3]int{16, 2, 2}},
	} {
		for seed := range uint64(10) {
			s := RandomSplit(labelsOf(graphs, c.label), graphs, seed)
			checkPartition(t, s, graphs)
			equal(t, c.name+", all", shares(s, 0, graphs), [3]int{800, 100, 100})
			equal(t, c.name, shares(s, c.lo, c.hi), c.want)
		}
	}
}

func TestRareClassesDoNotCrowdOutACommonOne(t *testing.T) {
	labels := labelsOf(1000, func(g int) []float64 { return []float64{float64(min(g, 400) / 4)} })
	if common := shares(RandomSplit(labels, 1000, 1), 400, 1000); common[1] < 60 || common[2] < 60 {
		t.Errorf("a class with 60%% of the graphs is split %v", common)
	}
}
