package fold

import (
	"math/bits"
	"slices"

	"github.com/graphfold/graphfold/graph"
)

// refiner does colour refinement. A colour is a row of a level, and that row's
// wiring is the colour's definition, so colours are compared in full and a hash
// only says where to look.
type refiner struct {
	table []slot
	keys  []uint64
}

type slot struct {
	tag uint32
	row int32 // plus 1; 0 is empty
}

// refine fills the empty level with the colours one hop deeper than from, and
// writes each node's to to. Rows are numbered by their first node.
func (r *refiner) refine(level *Level, to []int32, b *batch, from []int32) {
	size := 1 << bits.Len(uint(b.nodes()+b.nodes()/2))
	r.table = slices.Grow(r.table[:0], size)[:size]
	clear(r.table)
	for v, self := range from {
		r.keys = b.appendEdges(r.keys[:0], int32(v), from)
		sortKeys(r.keys)
		hash := mix(0, uint64(self))
		for _, key := range r.keys {
			hash = mix(hash, key)
		}
		tag := uint32(hash >> 32)
		for i := int(hash); ; i++ {
			s := &r.table[i&(size-1)]
			if s.row == 0 {
				level.Self.Add(self, 1)
				level.Self.EndRow()
				addMerged(&level.In, r.keys, 1)
				level.Count = append(level.Count, 0)
				*s = slot{tag, int32(len(level.Count))}
			} else if s.tag != tag || level.Self.Index[s.row-1] != self || !rowHolds(&level.In, s.row-1, r.keys) {
				continue
			}
			to[v] = s.row - 1
			level.Count[s.row-1]++
			break
		}
	}
}

func mix(hash, key uint64) uint64 {
	high, low := bits.Mul64(hash^key^0xA0761D6478BD642F, 0x9E3779B97F4A7C15)
	return high ^ low
}

// rowHolds reports whether addMerged would make the row from these keys.
func rowHolds(m *graph.Sparse, row int32, keys []uint64) bool {
	for e := m.Start[row]; e < m.Start[row+1]; e++ {
		key, n := uint64(m.Index[e])<<32|uint64(m.Kind[e]), int(m.Coef[e])
		if n > len(keys) || keys[0] != key || keys[n-1] != key {
			return false
		}
		keys = keys[n:]
	}
	return len(keys) == 0
}
