package graph

import (
	"reflect"
	"testing"
)

func TestAppendGroupsEdgesByReceiver(t *testing.T) {
	s := NewSet(Features{}, Features{})
	s.Append([]int32{5, 6, 7}, []Edge{{From: 1, To: 2, Kind: 10}, {From: 2, To: 0, Kind: 11}, {From: 0, To: 2, Kind: 12}})
	s.Append(nil, nil)
	s.Append([]int32{8, 9}, []Edge{{From: 0, To: 1, Kind: 13}})
	want := &Set{
		NodeStart: []int64{0, 3, 3, 5},
		NodeKind:  []int32{5, 6, 7, 8, 9},
		InStart:   []int64{0, 1, 1, 3, 3, 4},
		Source:    []int32{2, 1, 0, 0},
		EdgeKind:  []int32{11, 10, 12, 13},
	}
	if !reflect.DeepEqual(s, want) {
		t.Fatalf("got %+v, want %+v", s, want)
	}
	if s.Len() != 3 {
		t.Errorf("got %d graphs, want 3", s.Len())
	}
	for g, want := range [][2]int{{3, 3}, {0, 0}, {2, 1}} {
		if got := [2]int{s.Nodes(g), s.Edges(g)}; got != want {
			t.Errorf("graph %d has %v nodes and edges, want %v", g, got, want)
		}
	}
}
