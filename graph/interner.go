package graph

import (
	"math"
	"slices"
)

// Interner builds a Features table in which each distinct row appears once.
// Kinds are numbered in order of first appearance.
type Interner struct {
	table Features
	slots []int32 // open addressing: a kind plus one, or 0 where free
}

// NewInterner returns an interner for rows of the given shape.
func NewInterner(codeColumns, floatColumns int) *Interner {
	return &Interner{
		table: Features{CodeColumns: codeColumns, FloatColumns: floatColumns},
		slots: make([]int32, 64),
	}
}

// Kind returns the kind of a row, copying the row into the table if it is new.
// The row must have the interner's shape and finite floats; -0 is the same as 0.
func (in *Interner) Kind(codes []int32, floats []float32) int32 {
	t := &in.table
	slot := in.find(codes, floats)
	if in.slots[slot] != 0 {
		return in.slots[slot] - 1
	}
	t.Codes = append(t.Codes, codes...)
	for _, x := range floats {
		t.Floats = append(t.Floats, withoutNegativeZero(x))
	}
	t.Kinds++
	in.slots[slot] = int32(t.Kinds)
	if t.Kinds > len(in.slots)/2 {
		in.slots = make([]int32, 2*len(in.slots))
		for kind := range t.Kinds {
			in.slots[in.find(t.Row(kind))] = int32(kind + 1)
		}
	}
	return int32(t.Kinds - 1)
}

// Find is Kind for a table that is not to grow.
func (in *Interner) Find(codes []int32, floats []float32) (kind int32, found bool) {
	kind = in.slots[in.find(codes, floats)] - 1
	return kind, kind >= 0
}

// Features returns the table of the rows seen so far.
func (in *Interner) Features() Features { return in.table }

// find returns the slot that holds the row, or the free one where it belongs.
func (in *Interner) find(codes []int32, floats []float32) int {
	var hash uint64
	for _, code := range codes {
		hash = mix(hash, uint32(code))
	}
	for _, x := range floats {
		hash = mix(hash, math.Float32bits(withoutNegativeZero(x)))
	}
	mask := len(in.slots) - 1
	for slot := int(mix(hash, 0)) & mask; ; slot = (slot + 1) & mask {
		if in.slots[slot] == 0 {
			return slot
		}
		c, f := in.table.Row(int(in.slots[slot] - 1))
		if slices.Equal(c, codes) && slices.Equal(f, floats) {
			return slot
		}
	}
}

func mix(hash uint64, word uint32) uint64 {
	hash = (hash ^ uint64(word)) * 0x9e3779b97f4a7c15
	return hash ^ hash>>32
}

func withoutNegativeZero(x float32) float32 {
	if x == 0 {
		return 0
	}
	return x
}
