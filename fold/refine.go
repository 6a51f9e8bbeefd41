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
	few   []fewKeys // of each row
	keys  []uint64  // of the block's nodes with many edges
	block [64]signature
}

type slot struct {
	tag uint32
	row int32 // plus 1; 0 is empty
}

// signature is a node's incoming edges, ready to be looked up.
type signature struct {
	few  fewKeys
	hash uint64
	home slot // read early, only to bring it into the cache
}

// refine fills the empty level with the colours one hop deeper than from, and
// writes each node's to to. Rows are numbered by their first node.
func (r *refiner) refine(level *Level, to []int32, b *batch, from []int32) {
	r.table, r.few = resize(r.table, 1<<bits.Len(uint(b.nodes()+b.nodes()/2))), r.few[:0]
	clear(r.table)
	from = append(from, -1)
	// Whether a colour is new cannot be predicted. So a block's signatures, which need no such branch, are made first.
	for first := 0; first < b.nodes(); first += len(r.block) {
		block := r.block[:min(len(r.block), b.nodes()-first)]
		r.sign(block, b, first, from)
		keys := r.keys
		for i := range block {
			v := first + i
			var many []uint64
			degree := int(b.in.Start[v+1] - b.in.Start[v])
			if degree > fewEdges {
				many, keys = keys[:degree], keys[degree:]
			}
			to[v] = r.find(level, from[v], &block[i], degree, many)
			level.Count[to[v]]++
		}
	}
}

func (r *refiner) sign(block []signature, b *batch, first int, from []int32) {
	r.keys = r.keys[:0]
	for i := range block {
		v, s := first+i, &block[i]
		hash := mix(0, uint64(from[v]))
		if b.in.Start[v+1]-b.in.Start[v] <= fewEdges {
			s.few.load(&b.few[v], from)
			hash = mix(mix(mix(mix(hash, s.few[0]), s.few[1]), s.few[2]), s.few[3])
		} else {
			at := len(r.keys)
			s.few, r.keys = manyKeys, b.appendEdges(r.keys, int32(v), from)
			slices.Sort(r.keys[at:])
			for _, key := range r.keys[at:] {
				hash = mix(hash, key)
			}
		}
		s.hash = hash
	}
	for i := range block {
		block[i].home = r.table[int(block[i].hash)&(len(r.table)-1)]
	}
}

// find returns a node's row, which it adds if the level lacks it. Many is its keys, if they are not few.
func (r *refiner) find(level *Level, self int32, s *signature, degree int, many []uint64) int32 {
	tag := uint32(s.hash >> 32)
	for i := int(s.hash); ; i++ {
		place := &r.table[i&(len(r.table)-1)]
		row := place.row - 1
		if row >= 0 {
			if place.tag == tag && level.Self.Index[row] == self && s.few.equals(&r.few[row]) && (many == nil || rowHolds(&level.In, row, many)) {
				return row
			}
			continue
		}
		level.Self.Add(self, 1)
		level.Self.EndRow()
		if many == nil {
			s.few.addTo(&level.In, degree)
		} else {
			addMerged(&level.In, many, 1)
		}
		level.Count, r.few = append(level.Count, 0), append(r.few, s.few)
		*place = slot{tag, int32(len(level.Count))}
		return place.row - 1
	}
}

func mix(hash, key uint64) uint64 {
	high, low := bits.Mul64(hash^key^0xA0761D6478BD642F, 0x9E3779B97F4A7C15)
	return high ^ low
}

// rowHolds reports whether addMerged would make the row from these keys.
func rowHolds(m *graph.Sparse, row int32, keys []uint64) bool {
	for e := m.Start[row]; e < m.Start[row+1]; e++ {
		key, n := edgeKey(m.Index[e], m.Kind[e]), int(m.Coef[e])
		if n > len(keys) || keys[0] != key || keys[n-1] != key {
			return false
		}
		keys = keys[n:]
	}
	return len(keys) == 0
}
