package fold

import (
	"slices"

	"github.com/graphfold/graphfold/graph"
)

// batch is some of a set's graphs joined into one, with nodes and kinds numbered afresh.
type batch struct {
	graphStart        []int32
	nodeKind, graphOf []int32
	in                graph.Sparse // nodes × nodes; Coef is not kept

	nodeKinds, edgeKinds renumbering
}

func (b *batch) nodes() int { return len(b.nodeKind) }

func (b *batch) load(set *graph.Set, graphs []int32, plan *Plan) {
	b.nodeKinds.start(set.NodeFeatures.Kinds, plan.NodeKinds)
	b.edgeKinds.start(set.EdgeFeatures.Kinds, plan.EdgeKinds)
	b.graphStart, b.nodeKind, b.graphOf = append(b.graphStart[:0], 0), b.nodeKind[:0], b.graphOf[:0]
	b.in.Reset(0)
	for i, g := range graphs {
		base := int32(b.nodes())
		for v := set.NodeStart[g]; v < set.NodeStart[g+1]; v++ {
			b.nodeKind, b.graphOf = append(b.nodeKind, b.nodeKinds.number(set.NodeKind[v])), append(b.graphOf, int32(i))
			for e := set.InStart[v]; e < set.InStart[v+1]; e++ {
				b.in.Index = append(b.in.Index, base+set.Source[e])
				b.in.Kind = append(b.in.Kind, b.edgeKinds.number(set.EdgeKind[e]))
			}
			b.in.EndRow()
		}
		b.graphStart = append(b.graphStart, int32(b.nodes()))
	}
	plan.Nodes, plan.NodeKinds, plan.EdgeKinds = b.nodes(), b.nodeKinds.finish(), b.edgeKinds.finish()
	plan.EdgeCount = tally(plan.EdgeCount, len(plan.EdgeKinds), b.in.Kind)
}

// appendEdges appends a key for each edge into v: its sender's row and its kind.
func (b *batch) appendEdges(keys []uint64, v int32, rowOf []int32) []uint64 {
	for e := b.in.Start[v]; e < b.in.Start[v+1]; e++ {
		keys = append(keys, uint64(rowOf[b.in.Index[e]])<<32|uint64(b.in.Kind[e]))
	}
	return keys
}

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

// sortKeys saves a call for the one to four neighbours that an atom has.
func sortKeys(keys []uint64) {
	if len(keys) > 4 {
		slices.Sort(keys)
		return
	}
	for i := 1; i < len(keys); i++ {
		for j := i; j > 0; j-- {
			keys[j-1], keys[j] = min(keys[j-1], keys[j]), max(keys[j-1], keys[j])
		}
	}
}

// renumbering numbers values from 0 in the order of their first appearance.
type renumbering struct {
	place []int32 // 1 + each value's number, or 0
	seen  []int32
}

// start begins a numbering of values below limit, which will be listed in list's memory.
func (r *renumbering) start(limit int, list []int32) {
	if len(r.place) < limit {
		r.place = make([]int32, limit+limit/8)
	}
	r.seen = list[:0]
}

func (r *renumbering) number(value int32) int32 {
	if r.place[value] == 0 {
		r.seen = append(r.seen, value)
		r.place[value] = int32(len(r.seen))
	}
	return r.place[value] - 1
}

// finish returns the values by number.
func (r *renumbering) finish() []int32 {
	for _, value := range r.seen {
		r.place[value] = 0
	}
	return r.seen
}
