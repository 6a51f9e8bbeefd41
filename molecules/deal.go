package molecules

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/graphfold/graphfold/dataset"
)

// strata gives each molecule a class to be spread evenly by: its own, or the rarest target that
// it is positive for. They are numbered from the rarest. Measurements are all of one.
func (d *Data) strata() []int32 {
	strata, targets := make([]int32, len(d.Lines)), len(d.Labels.Names)
	if targets == 0 || d.Labels.Kind == dataset.Measurements {
		return strata
	}
	type class struct {
		target int
		label  float64
	}
	counts := func(label float64) bool { return label == 1 || targets == 1 && !math.IsNaN(label) }
	var classes []class
	sizes := map[class]int{}
	for i, label := range d.Labels.Values {
		if counts(label) {
			c := class{i % targets, label}
			if sizes[c]++; sizes[c] == 1 {
				classes = append(classes, c)
			}
		}
	}
	slices.SortStableFunc(classes, func(a, b class) int { return cmp.Compare(sizes[a], sizes[b]) })
	rank := map[class]int32{}
	for i, c := range classes {
		rank[c] = int32(i)
	}
	for g := range strata {
		strata[g] = int32(len(classes))
		for target, label := range d.Labels.Row(g) {
			if counts(label) {
				strata[g] = min(strata[g], rank[class{target, label}])
			}
		}
	}
	return strata
}

// deal shares members among parts in the given proportions, and keeps each group together. Groups with a rare
// stratum go where that is scarcest, so that each part can be scored; the rest then fill the parts up.
func deal(members, groupOf, stratumOf []int32, shares []float64, seed uint64) [][]int32 {
	type group struct {
		members      []int32
		rarest, rare int32 // a stratum, and how many members it has here
	}
	members = slices.Clone(members)
	slices.SortFunc(members, func(a, b int32) int {
		return cmp.Or(cmp.Compare(groupOf[a], groupOf[b]), cmp.Compare(stratumOf[a], stratumOf[b]), cmp.Compare(a, b))
	})
	var groups []group
	var commonest int32
	for i, g := range members {
		if i == 0 || groupOf[g] != groupOf[members[i-1]] {
			groups = append(groups, group{members: members[i:i], rarest: stratumOf[g]})
		}
		last := &groups[len(groups)-1]
		if last.members = last.members[:len(last.members)+1]; stratumOf[g] == last.rarest {
			last.rare++
		}
		commonest = max(commonest, stratumOf[g])
	}
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })

	// A group that could fill a twentieth of all is placed first, while there is room to make up for it.
	bulk := func(g group) int {
		if size := len(g.members); size > 1 && 20*size > len(members) {
			return size
		}
		return 0
	}
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Or(cmp.Compare(bulk(b), bulk(a)), cmp.Compare(a.rarest, b.rarest)) })

	parts, held := make([][]int32, len(shares)), make([]int32, len(shares)*int(commonest+1))
	for _, g := range groups {
		load := func(part int) float64 {
			if g.rarest == commonest || bulk(g) > 0 {
				return (float64(len(parts[part])) + float64(len(g.members))/2) / shares[part]
			}
			return (float64(held[int(g.rarest)*len(shares)+part]) + float64(g.rare)/2) / shares[part]
		}
		best := 0
		for part := range parts {
			if cmp.Or(cmp.Compare(load(part), load(best)), cmp.Compare(float64(len(parts[part]))/shares[part], float64(len(parts[best]))/shares[best])) < 0 {
				best = part
			}
		}
		parts[best] = append(parts[best], g.members...)
		for _, member := range g.members {
			held[int(stratumOf[member])*len(shares)+best]++
		}
	}
	for _, part := range parts {
		slices.Sort(part)
	}
	return parts
}
