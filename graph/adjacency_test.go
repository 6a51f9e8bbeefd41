package graph

import (
	"reflect"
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
