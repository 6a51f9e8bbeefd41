package fold

import (
	"slices"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/cache"
)

// batch is some of a set's graphs joined into one, with nodes and kinds numbered afresh.
type batch struct {
	graphStart        []int32
	nodeKind, graphOf []int32
	in                graph.Sparse // nodes × nodes; Coef is not kept
	looped            graph.Sparse
	few               []edgeSlots

	nodeKinds, edgeKinds renumbering
}

func (b *batch) nodes() int { return len(b.nodeKind) }

func (b *batch) load(set *graph.Set, graphs []int32, plan *Plan, loops Loops) {
	b.nodeKinds.start(set.NodeFeatures.Kinds, plan.NodeKinds)
	b.edgeKinds.start(set.EdgeFeatures.Kinds, plan.EdgeKinds)
	b.graphStart, b.nodeKind, b.graphOf = append(b.graphStart[:0], 0), b.nodeKind[:0], b.graphOf[:0]
	b.in.Reset(0)
	nodes, edges := set.Size(graphs)
	b.nodeKind, b.graphOf = slices.Grow(b.nodeKind, nodes), slices.Grow(b.graphOf, nodes)
	reserveEdges(&b.in, nodes, edges)
	for i, g := range graphs {
		base, first, end := int32(b.nodes()), set.NodeStart[g], set.NodeStart[g+1]
		for _, kind := range set.NodeKind[first:end] {
			b.nodeKind, b.graphOf = append(b.nodeKind, b.nodeKinds.number(kind)), append(b.graphOf, int32(i))
		}
		shift := int64(len(b.in.Index)) - set.InStart[first]
		for _, start := range set.InStart[first+1 : end+1] {
			b.in.Start = append(b.in.Start, int32(start+shift))
		}
		senders, kinds := set.Source[set.InStart[first]:set.InStart[end]], set.EdgeKinds(int(g))
		index, numbers := extend(&b.in.Index, len(senders)), extend(&b.in.Kind, len(senders))
		for e, sender := range senders {
			index[e], numbers[e] = base+sender, b.edgeKinds.number(kinds[e])
		}
		b.graphStart = append(b.graphStart, int32(b.nodes()))
		cache.Trim()
	}
	plan.Nodes, plan.NodeKinds, plan.EdgeKinds = b.nodes(), b.nodeKinds.finish(), b.edgeKinds.finish()
	plan.EdgeCount = tally(plan.EdgeCount, len(plan.EdgeKinds), b.in.Kind)
	if loops != NoLoops {
		b.addLoops(loops, plan.LoopKind())
	}
	b.padEdges()
}

// extend lengthens *s by n, and returns the new part.
func extend(s *[]int32, n int) []int32 {
	*s = slices.Grow(*s, n)[:len(*s)+n]
	return (*s)[len(*s)-n:]
}

// reserveEdges makes room in an empty m for a batch's edges, and for loops and padEdges.
func reserveEdges(m *graph.Sparse, nodes, edges int) {
	m.Start, m.Index, m.Kind = slices.Grow(m.Start, nodes), slices.Grow(m.Index, edges+nodes+fewEdges), slices.Grow(m.Kind, edges+nodes+fewEdges)
}

// appendEdges appends a key for each edge into v: its sender's row and its kind.
func (b *batch) appendEdges(keys []uint64, v int32, rowOf []int32) []uint64 {
	for e := b.in.Start[v]; e < b.in.Start[v+1]; e++ {
		keys = append(keys, edgeKey(rowOf[b.in.Index[e]], b.in.Kind[e]))
	}
	return keys
}

func edgeKey(row, kind int32) uint64 { return uint64(row)<<32 | uint64(uint32(kind)) }

// addMerged adds sorted keys to m as a row, in which each occurrence weighs weight.
func addMerged(m *graph.Sparse, keys []uint64, weight float32) {
	for len(keys) > 0 {
		n := 1
		for n < len(keys) && keys[n] == keys[0] {
			n++
		}
		m.AddEdge(int32(keys[0]>>32), int32(keys[0]), float32(n)*weight)
		keys = keys[n:]
	}
	m.EndRow()
}

// renumbering numbers values from 0 in the order of their first appearance.
type renumbering struct {
	place []int32 // 1 + each value's number, or 0
	seen  []int32
	// sparse serves in place of place where the values are too many, as a measurement on each edge makes them.
	sparse map[int32]int32
}

// mostPlaces is a variable for the tests.
var mostPlaces = 1 << 22

// start begins a numbering of values below limit, which will be listed in list's memory.
func (r *renumbering) start(limit int, list []int32) {
	if limit > mostPlaces {
		r.sparse = make(map[int32]int32, len(r.seen))
	} else if len(r.place) < limit {
		r.place = make([]int32, limit+limit/8)
	}
	r.seen = list[:0]
}

func (r *renumbering) number(value int32) int32 {
	if r.sparse != nil {
		return r.numberSparse(value)
	}
	if r.place[value] == 0 {
		r.seen = append(r.seen, value)
		r.place[value] = int32(len(r.seen))
	}
	return r.place[value] - 1
}

func (r *renumbering) numberSparse(value int32) int32 {
	number, known := r.sparse[value]
	if !known {
		number, r.seen = int32(len(r.seen)), append(r.seen, value)
		r.sparse[value] = number
	}
	return number
}

// finish returns the values by number.
func (r *renumbering) finish() []int32 {
	if r.sparse != nil {
		r.sparse = nil
		return r.seen
	}
	for _, value := range r.seen {
		r.place[value] = 0
	}
	return r.seen
}
