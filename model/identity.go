package model

import (
	"math/rand/v2"

	"github.com/zeebo/xxh3"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/cache"
	"github.com/graphfold/graphfold/internal/rawbytes"
	"github.com/graphfold/graphfold/molecules"
)

// identities knows each graph again in other data, whatever the order of its nodes and edges.
func (m *Model) identities(set *graph.Set) func(g int32) uint64 {
	if f, err := m.Featuriser(); err == nil {
		return molecules.Identities(set, f)
	}
	hashes := cache.Remember("graphs", func() []uint64 { return hashGraphs(set) }, set)
	return func(g int32) uint64 { return hashes[g] }
}

// hashGraphs sums the colours of each graph's nodes. Model files hold the results, so they must never change.
func hashGraphs(set *graph.Set) []uint64 {
	const depth = 3 // each is a pass over all edges, and a graph that is mistaken for another only leaves the test
	hashes := make([]uint64, set.Len())
	var colours, next, edges []uint64
	for g := range hashes {
		colours = appendRowHashes(colours[:0], &set.NodeFeatures, set.NodeKinds(g))
		edges = appendRowHashes(edges[:0], &set.EdgeFeatures, set.EdgeKinds(g))
		inStart := set.InStart[set.NodeStart[g]:]
		for range depth {
			next = next[:0]
			for v, colour := range colours {
				var heard uint64
				for e := inStart[v]; e < inStart[v+1]; e++ {
					heard += mix(colours[set.Source[e]], edges[e-inStart[0]])
				}
				next = append(next, mix(heard, colour))
			}
			colours, next = next, colours
		}
		for _, colour := range colours {
			hashes[g] += colour
		}
		cache.Trim()
	}
	return hashes
}

// appendRowHashes goes by the values, since a column of whole numbers turns into floats when one fraction joins it.
func appendRowHashes(hashes []uint64, f *graph.Features, kinds []int32) []uint64 {
	row := make([]float32, f.Columns())
	for _, kind := range kinds {
		for column := range row {
			row[column] = float32(f.At(int(kind), column)) + 0 // which makes -0 into 0
		}
		hashes = append(hashes, xxh3.Hash(rawbytes.Of(row)))
	}
	return hashes
}

func mix(a, b uint64) uint64 { return rand.NewPCG(a, b).Uint64() }
