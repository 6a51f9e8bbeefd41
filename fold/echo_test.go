package fold

import (
	"reflect"
	"testing"

	"github.com/graphfold/graphfold/graph"
)

func TestAKnownNodeEchoesItsNewNeighboursByTheirShare(t *testing.T) {
	// Two new nodes join one known node with the weights 1 and 2, so with its own loop it has 4.
	links := graph.NewAdjacency(3, graph.EdgeList{From: []int32{0, 1}, To: []int32{2, 2}, Weight: []float32{1, 2}}, false)
	var p Plan
	(&Reach{Needs: Needs{Layers: 3}}).BuildBeside(&p, links, 2)
	p.Spell(9, func(m *graph.Sparse, _ int32) { m.Add(7, 2) })
	p.Echo(links)
	for layer, want := range [][]any{{[]int32{}, []float32{}, []float32{2}}, {[]int32{0, 1}, []float32{0.25, 0.5}, []float32{0.5}}} {
		from, shares := p.Levels[layer].Senders.Row(2)
		if _, stored := p.Levels[layer].Stored.Row(2); !reflect.DeepEqual([]any{from, shares, stored}, want) || p.Levels[2] != p.Levels[1] {
			t.Errorf("layer %d takes %v of the nodes %v and %v of its row, want %v", layer, shares, from, stored, want)
		}
	}
}
