package fold

import "github.com/graphfold/graphfold/graph"

// An atom has one to four neighbours. A loop over them ends in a mispredicted branch that
// costs more than its work, so nodes with so few edges are padded to four, and take no loop.
const fewEdges = 4

// edgeSlots is a node's incoming edges. An unused one comes from one past the last node, with kind -1.
type edgeSlots [fewEdges]struct{ sender, kind int32 }

// fewKeys is their sorted keys, as from batch.appendEdges, with all bits set for each unused one.
type fewKeys [fewEdges]uint64

// manyKeys stands in for the keys of any node with more edges. Being unsorted, it equals no other's.
var manyKeys = fewKeys{1}

// load takes each node's row, followed by -1.
func (k *fewKeys) load(edges *edgeSlots, rowOf []int32) {
	key := func(i int) uint64 { return edgeKey(rowOf[edges[i].sender], edges[i].kind) }
	a, b, c, d := key(0), key(1), key(2), key(3)
	a, b, c, d = min(a, b), max(a, b), min(c, d), max(c, d)
	a, b, c, d = min(a, c), max(a, c), min(b, d), max(b, d)
	k[0], k[1], k[2], k[3] = a, min(b, c), max(b, c), d
}

func (k *fewKeys) equals(other *fewKeys) bool {
	return (k[0]^other[0])|(k[1]^other[1])|(k[2]^other[2])|(k[3]^other[3]) == 0
}

// addTo is addMerged with a weight of 1.
func (k *fewKeys) addTo(m *graph.Sparse, edges int) {
	// Each term is 0 only where a real key repeats.
	if min(k[0]^k[1]|k[1]>>63, k[1]^k[2]|k[2]>>63, k[2]^k[3]|k[3]>>63) == 0 {
		addMerged(m, k[:edges], 1)
		return
	}
	end := len(m.Index) + edges
	m.Index = append(m.Index, int32(k[0]>>32), int32(k[1]>>32), int32(k[2]>>32), int32(k[3]>>32))[:end]
	m.Kind = append(m.Kind, int32(k[0]), int32(k[1]), int32(k[2]), int32(k[3]))[:end]
	m.Coef = append(m.Coef, 1, 1, 1, 1)[:end]
	m.EndRow()
}

// padEdges fills b.few. What it puts there for a node with more edges is never read.
func (b *batch) padEdges() {
	nodes := int32(b.nodes())
	senders, kinds := append(b.in.Index, 0, 0, 0, 0), append(b.in.Kind, 0, 0, 0, 0)
	b.in.Index, b.in.Kind = senders[:len(b.in.Index)], kinds[:len(b.in.Kind)]
	b.few = resize(b.few, int(nodes))
	for v := range b.few {
		first, end := b.in.Start[v], b.in.Start[v+1]
		for i := range int32(fewEdges) {
			unused := (end - 1 - first - i) >> 31 // all ones or none
			b.few[v][i].sender, b.few[v][i].kind = senders[first+i]&^unused|nodes&unused, kinds[first+i]|unused
		}
	}
}
