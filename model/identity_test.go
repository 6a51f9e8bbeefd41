package model

import (
	"math"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/graph"
)

// walk returns the hash of one directed path through some nodes, in the order given.
func walk(nodes graph.Features, kinds []int32, edgeKind int32, order ...int32) uint64 {
	set := graph.NewSet(nodes, graph.Features{Kinds: 2, FloatColumns: 1, Floats: []float32{0.5, 0.25}})
	set.Append([]int32{0, 0}, []graph.Edge{{From: 1}}) // so that its nodes and edges are not the set's first
	var edges []graph.Edge
	for i := range order[1:] {
		edges = append(edges, graph.Edge{From: order[i], To: order[i+1], Kind: edgeKind})
	}
	set.Append(kinds, edges)
	return hashGraphs(set)[1]
}

func TestAGraphIsKnownByItsShapeAndValues(t *testing.T) {
	codes := graph.Features{Kinds: 2, CodeColumns: 1, Codes: []int32{0, 8}}
	floats := graph.Features{Kinds: 3, FloatColumns: 1, Floats: []float32{8.5, 8, float32(math.Copysign(0, -1))}}
	const recorded = 0x5488dfb69521576 // as model files have it
	if same := []uint64{walk(codes, []int32{0, 0, 1}, 0, 0, 1, 2), walk(codes, []int32{0, 1, 0}, 0, 2, 0, 1), walk(floats, []int32{2, 2, 1}, 0, 0, 1, 2)}; slices.Min(same) != recorded || slices.Max(same) != recorded {
		t.Errorf("one graph has the hashes %#x", same)
	}
	for change, hash := range map[string]uint64{
		"a node's value": walk(floats, []int32{2, 2, 0}, 0, 0, 1, 2), "the edges' value": walk(codes, []int32{0, 0, 1}, 1, 0, 1, 2),
		"the direction": walk(codes, []int32{0, 0, 1}, 0, 2, 1, 0), "a lone node": walk(codes, []int32{0, 0, 1, 0}, 0, 0, 1, 2),
	} {
		if hash == recorded {
			t.Errorf("%s changes nothing", change)
		}
	}
}
