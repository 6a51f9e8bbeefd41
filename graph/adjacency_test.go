package graph

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func TestRepeatsCountOnceWithTheirLargestWeight(t *testing.T) {
	edges := EdgeList{From: []int32{2, 0, 1, 1, 1, 3}, To: []int32{0, 1, 0, 1, 1, 2}, Weight: []float32{1, 2, 5, 3, 4, 0}}
	for directed, want := range map[bool]*Adjacency{
		false: {[]int64{0, 2, 4, 5, 5}, []int32{1, 2, 0, 1, 0}, []float32{5, 1, 5, 4, 1}, []float32{6, 5, 1, 0}},
		true:  {[]int64{0, 2, 4, 4, 4}, []int32{1, 2, 0, 1}, []float32{5, 1, 2, 4}, []float32{6, 2, 0, 0}},
	} {
		if got := NewAdjacency(4, edges, directed); !reflect.DeepEqual(got, want) {
			t.Errorf("directed %t: got %+v, want %+v", directed, got, want)
		}
	}
	got, want := NewAdjacency(4, edges, false).Among([]int32{0, 2}), &Adjacency{[]int64{0, 1, 2}, []int32{1, 0}, []float32{1, 1}, []float32{1, 1}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("among two nodes: got %+v, want %+v", got, want)
	}
}

// So many nodes are shared among the cores.
func TestALargeGraphAndAPartOfItHoldTheEdgesListed(t *testing.T) {
	const count = 10_000
	rng, edges, want := rand.New(rand.NewPCG(1, 0)), EdgeList{}, map[[2]int32]float32{}
	for range 5 * count {
		from := rng.Int32N(count)
		to, weight := (from+rng.Int32N(9))%count, 1+rng.Float32()
		edges = EdgeList{append(edges.From, from), append(edges.To, to), append(edges.Weight, weight)}
		want[[2]int32{from, to}] = max(want[[2]int32{from, to}], weight)
	}
	expect := func(a *Adjacency, nodes []int32) {
		got := map[[2]int32]float32{}
		for to, node := range nodes {
			senders, weights := a.Into(int32(to))
			for i, from := range senders {
				got[[2]int32{nodes[from], node}] += weights[i]
			}
		}
		if !maps.Equal(got, want) {
			t.Errorf("among %d nodes, the %d edges are not the %d wanted", len(nodes), len(got), len(want))
		}
	}
	whole, some := NewAdjacency(count, edges, true), Numbers(count)[count/4:]
	expect(whole, Numbers(count))
	slices.Reverse(some)
	maps.DeleteFunc(want, func(ends [2]int32, _ float32) bool { return min(ends[0], ends[1]) < count/4 || ends[0] == ends[1] })
	expect(whole.Select(some, func(from, to int32) bool { return from != to }), some)
}
