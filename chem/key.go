package chem

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"
)

// Key is a hash that is the same for every spelling of a molecule. It tells apart stereoisomers,
// isotopes, tautomers and salts. Keys may change between versions, so they are not for storing.
type Key [16]byte

// Key returns the molecule's key.
func (m *Molecule) Key() Key { return m.plain.hash() }

type colouring struct {
	colours, next, table, bondKinds []uint64
	bytes                           []byte
}

// hash refines each atom's colour by its neighbours' until no class splits. The colours start from ring
// sizes too, since refinement alone cannot tell decalin from bicyclopentyl.
func (m *Molecule) hash() Key {
	c := &m.work.colouring
	c.colours, c.next, c.bondKinds = resized(c.colours, len(m.atoms)), resized(c.next, len(m.atoms)), resized(c.bondKinds, len(m.bonds))
	for i := range m.atoms {
		a := &m.atoms[i]
		kind := uint64(a.element) | uint64(uint8(a.charge))<<8 | uint64(a.hydrogens())<<16 | uint64(a.label)<<32 | uint64(oneIf(a.aromatic))<<40 | uint64(a.isotope)<<48
		c.colours[i] = mix(mix(kind) + uint64(a.ringSizes))
	}
	for i := range m.bonds {
		b := &m.bonds[i]
		c.bondKinds[i] = mix(uint64(b.defaultType()) | uint64(b.label)<<8 | uint64(b.smallestRing)<<16)
	}
	for before, classes := -1, 0; classes > before; before, classes = classes, c.countClasses() {
		for a := range m.atomCount() {
			sum := c.colours[a]
			for _, l := range m.around(a) {
				sum += mix(c.colours[l.atom] ^ c.bondKinds[l.bond])
			}
			c.next[a] = mix(sum)
		}
		c.colours, c.next = c.next, c.colours
	}

	slices.Sort(c.colours)
	c.bytes = c.bytes[:0]
	for _, colour := range c.colours {
		c.bytes = binary.LittleEndian.AppendUint64(c.bytes, colour)
	}
	return xxh3.Hash128(c.bytes).Bytes()
}

// countClasses counts the distinct colours, in an open hash table.
func (c *colouring) countClasses() (classes int) {
	c.table = zeroed(c.table, 2<<bits.Len(uint(len(c.colours))))
	mask := uint64(len(c.table) - 1)
	for _, colour := range c.colours {
		slot, entry := colour>>1&mask, colour|1
		for c.table[slot] != 0 && c.table[slot] != entry {
			slot = (slot + 1) & mask
		}
		classes += oneIf(c.table[slot] == 0)
		c.table[slot] = entry
	}
	return classes
}

// mix is one step of SplitMix64.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
