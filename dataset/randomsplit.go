package dataset

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/graphfold/graphfold/graph"
)

// RandomSplit deals the graphs 80/10/10 so that each part has about the same
// mix of labels. With three graphs or more, no part is empty. Train gets one
// graph of every class before the others get any. A rare class with three
// graphs or more is in all three parts, unless such classes would crowd them.
func RandomSplit(labels Labels, graphs int, seed uint64) *Split {
	return deal(strata(labels, graphs), 10, seed)
}

// RandomNodeSplit deals the labelled nodes 60/20/20, class by class as RandomSplit
// does. With several labels a node, its class is the rarest of them.
func RandomNodeSplit(labels NodeLabels, seed uint64) *Split {
	width := 1
	if labels.Multi {
		width = len(labels.Classes)
	}
	keys := make([]float64, len(labels.Values)/width)
	if labels.Multi {
		keyByRarestPositive(keys, labels.Values)
	} else {
		for v, class := range labels.Values {
			keys[v] = float64(class)
		}
	}
	unlabelled := func(group []int32) bool { return math.IsNaN(keys[group[0]]) }
	return deal(slices.DeleteFunc(groupBy(keys), unlabelled), 5, seed)
}

// deal holds out one example in oneIn for validation, and as many for testing.
func deal(groups [][]int32, oneIn int, seed uint64) *Split {
	rng := rand.New(rand.NewPCG(seed, 0))
	examples := 0
	for _, group := range groups {
		examples += len(group)
		rng.Shuffle(len(group), func(i, j int) { group[i], group[j] = group[j], group[i] })
	}
	// Shuffled first, so that equal strata take turns to be rounded up.
	rng.Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })

	share := (examples + oneIn/2) / oneIn
	validSize, testSize := share, share
	if share == 0 {
		validSize, testSize = min(examples/2, 1), examples/3
	}
	split := &Split{Name: "random"}
	held := make([]int, len(groups))
	split.Valid = holdOut(groups, held, validSize, examples)
	split.Test = holdOut(groups, held, testSize, examples)
	for i, group := range groups {
		split.Train = append(split.Train, group[held[i]:]...)
	}
	for _, part := range [][]int32{split.Train, split.Valid, split.Test} {
		slices.Sort(part)
	}
	return split
}

// holdOut takes size graphs from the groups in proportion to their sizes,
// skipping the first held[i] of group i, and adds what it takes to held.
func holdOut(groups [][]int32, held []int, size, graphs int) []int32 {
	// Metrics need every class, so a group too small for a fair share of half a
	// graph gets one all the same, if such groups fill at most half of the part.
	const parts = 3
	rare := 0
	for _, group := range groups {
		if len(group) >= parts && 2*len(group)*size < graphs {
			rare++
		}
	}
	oneOfEach := rare <= size/2

	// A group's k-th graph is due when the part has reached the fraction
	// (k+½)/len of the data. The graphs that are due first are taken.
	type candidate struct {
		group, index int
		due          float64
	}
	var candidates []candidate
	for i, group := range groups {
		for k := range min(len(group)-held[i], size) {
			c := candidate{i, held[i] + k, (float64(k) + 0.5) / float64(len(group))}
			switch {
			case c.index == len(group)-1:
				c.due++ // the last graph that could be trained on
			case k == 0 && len(group) >= parts && oneOfEach:
				c.due--
			}
			candidates = append(candidates, c)
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.due, b.due) })
	var part []int32
	for _, c := range candidates[:size] {
		part = append(part, groups[c.group][c.index])
		held[c.group]++
	}
	return part
}

// strata groups graphs with like labels. Unlabelled graphs form their own group.
func strata(labels Labels, graphs int) [][]int32 {
	keys := make([]float64, graphs) // NaN if unlabelled
	targets := len(labels.Names)
	switch {
	case targets == 0:
	case labels.Kind == Subtokens:
		for g, number := range labels.Values {
			keys[g] = min(number, 0) // names have no order, and most occur once
		}
	case targets > 1 && labels.Kind != Measurements && allValues(labels.Values, func(x float64) bool { return isWhole(x, -1, 1) }):
		keyByRarestPositive(keys, labels.Values)
	default:
		for g := range keys {
			keys[g] = labels.Row(g)[0]
		}
		if !areClasses(keys, labels.Kind) {
			keyByQuantile(keys)
		}
	}
	return groupBy(keys)
}

// groupBy gathers the examples that have the same key.
func groupBy(keys []float64) [][]int32 {
	var groups [][]int32
	order := orderBy(keys)
	for start, i := 0, 1; i <= len(keys); i++ {
		if i == len(keys) || cmp.Compare(keys[order[i]], keys[order[start]]) != 0 {
			groups, start = append(groups, order[start:i]), i
		}
	}
	return groups
}

// areClasses takes integers for classes unless most are too rare to stratify by.
func areClasses(values []float64, kind LabelKind) bool {
	if kind != Unstated {
		return kind == Classes
	}
	distinct, labelled := map[float64]bool{}, 0
	whole := allValues(values, func(x float64) bool {
		distinct[x] = true
		labelled++
		return isCode(x)
	})
	return whole && len(distinct) <= max(2, labelled/3)
}

// keyByQuantile replaces each value with the number of its quantile.
func keyByQuantile(keys []float64) {
	const maxQuantiles, minQuantileSize = 10, 10
	order := slices.DeleteFunc(orderBy(keys), func(g int32) bool { return math.IsNaN(keys[g]) })
	quantiles := min(maxQuantiles, len(order)/minQuantileSize)
	for rank, g := range order {
		keys[g] = float64(rank * quantiles / len(order))
	}
}

// keyByRarestPositive sets each key to the rarest of the graph's positive
// targets, or to -1 if it has only negative labels.
func keyByRarestPositive[F float32 | float64](keys []float64, values []F) {
	targets := len(values) / max(len(keys), 1)
	positives := make([]int, targets)
	for i, x := range values {
		if x == 1 {
			positives[i%targets]++
		}
	}
	for g := range keys {
		keys[g] = math.NaN()
		rarest := -1
		for target, x := range values[g*targets:][:targets] {
			if x == 1 && (rarest < 0 || positives[target] < positives[rarest]) {
				rarest = target
			}
			if !math.IsNaN(float64(x)) {
				keys[g] = float64(rarest)
			}
		}
	}
}

// orderBy returns the graphs in order of their keys, NaN first, then by number.
func orderBy(keys []float64) []int32 {
	order := graph.Numbers(len(keys))
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(keys[a], keys[b]), cmp.Compare(a, b)) })
	return order
}
