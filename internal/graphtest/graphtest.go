// Package graphtest makes seeded graphs for tests.
package graphtest

import (
	"math/rand/v2"

	"github.com/graphfold/graphfold/graph"
)

// Random returns directed graphs with self loops, repeated edges and isolated
// nodes. They have few kinds of node and edge, and some are copies, so much of them folds.
func Random(rng *rand.Rand, graphs int) *graph.Set {
	nodes, edges := features(rng), features(rng)
	set := graph.NewSet(nodes, edges)
	for set.Len() < graphs {
		kinds := make([]int32, 1+rng.IntN(12))
		for v := range kinds {
			kinds[v] = rng.Int32N(int32(nodes.Kinds))
		}
		list := make([]graph.Edge, rng.IntN(3*len(kinds)))
		for i := range list {
			list[i] = graph.Edge{From: rng.Int32N(int32(len(kinds))), To: rng.Int32N(int32(len(kinds))), Kind: rng.Int32N(int32(edges.Kinds))}
			if i > 0 && rng.IntN(6) == 0 {
				list[i] = list[i-1]
			}
		}
		for range min(1+rng.IntN(2), graphs-set.Len()) {
			rng.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
			set.Append(kinds, list)
		}
	}
	return set
}

// features returns none at all, codes, floats, or both.
func features(rng *rand.Rand) graph.Features {
	codes, floats := make([]int32, rng.IntN(3)), make([]float32, rng.IntN(3)/2)
	interner := graph.NewInterner(len(codes), len(floats))
	for range []int{2, 4, 60}[rng.IntN(3)] {
		for i := range codes {
			codes[i] = rng.Int32N(20) - 3
		}
		for i := range floats {
			floats[i] = 100 + rng.Float32()
		}
		interner.Kind(codes, floats)
	}
	return interner.Features()
}

// Rings returns undirected rings of the given sizes, with no features.
func Rings(sizes ...int) *graph.Set {
	set := graph.NewSet(graph.Features{Kinds: 1}, graph.Features{Kinds: 1})
	for _, size := range sizes {
		var edges []graph.Edge
		for v := range int32(size) {
			next := (v + 1) % int32(size)
			edges = append(edges, graph.Edge{From: v, To: next}, graph.Edge{From: next, To: v})
		}
		set.Append(make([]int32, size), edges)
	}
	return set
}
