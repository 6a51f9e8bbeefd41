package chem

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// radicalsByCX gives the unpaired electrons of ^1 to ^7.
var radicalsByCX = [8]uint8{1: 1, 2: 2, 3: 2, 4: 2, 5: 3, 6: 3, 7: 3}

// queryLabels turn an atom into a wildcard.
var queryLabels = []string{"star_e", "Q_e", "QH_p", "AH_p", "X_p", "XH_p", "M_p", "MH_p"}

// readExtension reads a CXSMILES block, which starts at the cursor. It applies the fields
// that change features, and passes over the others: stereo groups, S-groups, properties and so on.
func (r *smilesReader) readExtension(d *drawing) error {
	d.reset(r.m)
	for r.at++; !r.take('|'); {
		start := r.at
		if r.done() {
			return errors.New("the CXSMILES block has no closing |")
		}
		if !r.readField(d) {
			return fmt.Errorf("the CXSMILES field at character %d is malformed", start+1)
		}
	}
	r.m.sumBonds()
	d.markWavyBonds()
	d.findWindings()
	return nil
}

func (r *smilesReader) readField(d *drawing) bool {
	switch {
	case r.take('('):
		return r.readCoordinates(d)
	case r.take('$'):
		return r.readLabels()
	case r.take('^'):
		kind, _ := r.digits(1)
		return kind >= 1 && kind < len(radicalsByCX) && r.take(':') && r.readList(func(a int) bool {
			if a < len(r.m.atoms) {
				r.m.atoms[a].radicals = radicalsByCX[kind]
			}
			return true
		})
	case r.takeWord("C:"):
		return r.readBondsFromAtoms(func(b *bond) { b.order = dativeBond })
	case r.takeWord("H:"):
		return r.readBondsFromAtoms(func(b *bond) { b.order = hydrogenBond })
	case r.takeWord("Z:"):
		return r.readBonds(func(i int32) { r.m.bonds[i].order = zeroBond })
	case r.takeWord("w:"):
		return r.readBondsFromAtoms(func(b *bond) { b.wedge = wavy })
	case r.takeWord("wU:"):
		return r.readBondsFromAtoms(func(b *bond) { b.wedge = wedgeUp })
	case r.takeWord("wD:"):
		return r.readBondsFromAtoms(func(b *bond) { b.wedge = wedgeDown })
	case r.takeWord("c:"):
		return r.readBonds(func(i int32) { r.m.stateGeometry(i, sameSide) })
	case r.takeWord("t:"):
		return r.readBonds(func(i int32) { r.m.stateGeometry(i, oppositeSides) })
	case r.takeWord("ctu:"):
		return r.readBonds(func(i int32) { r.m.stateGeometry(i, 0) })
	}
	// Any other field ends at a comma. What follows one inside a field starts with a digit, and is passed over too.
	for !r.done() && r.peek() != '|' && !r.take(',') {
		r.at++
	}
	return true
}

// readList reads numbers parted by commas. The callback may read more of an item.
func (r *smilesReader) readList(item func(n int) bool) bool {
	for {
		if n, ok := r.digits(9); !ok || !item(n) {
			return false
		}
		if !r.take(',') || !isDigit(r.peek()) {
			return true
		}
	}
}

func (r *smilesReader) readBonds(apply func(bond int32)) bool {
	return r.readList(func(written int) bool {
		if written < len(r.m.bonds) {
			apply(r.bondWrittenAt(written))
		}
		return true
	})
}

// readBondsFromAtoms reads items of the form atom.bond, and turns each bond to start at its atom.
func (r *smilesReader) readBondsFromAtoms(apply func(*bond)) bool {
	return r.readList(func(atom int) bool {
		if !r.take('.') {
			return false
		}
		written, ok := r.digits(9)
		if !ok || atom >= len(r.m.atoms) || written >= len(r.m.bonds) {
			return ok
		}
		b := &r.m.bonds[r.bondWrittenAt(written)]
		if int(b.to) == atom {
			b.from, b.to = b.to, b.from
		}
		apply(b)
		return int(b.from) == atom
	})
}

func (r *smilesReader) bondWrittenAt(written int) int32 {
	earlier := 0
	for i := range r.closures {
		if r.closures[i].writtenIndex == written {
			return int32(len(r.m.bonds) - len(r.closures) + i)
		}
		earlier += oneIf(r.closures[i].writtenIndex < written)
	}
	return int32(written - earlier)
}

// stateGeometry takes a geometry between each end's lowest-numbered neighbour; 0 means either.
func (m *Molecule) stateGeometry(double int32, g geometry) {
	b := &m.bonds[double]
	b.either = g == 0
	for _, a := range [2]int32{b.from, b.to} {
		if others, count := m.substituents(a, double); count == 0 {
			g = 0
		} else if count == 2 && others[1].atom < others[0].atom {
			g = -g
		}
	}
	b.geometry = g
}

// upTo returns the text before a closing character, and moves past that.
func (c *cursor) upTo(closing byte) (text []byte, ok bool) {
	text, _, ok = bytes.Cut(c.text[c.at:], []byte{closing})
	c.at += len(text) + 1
	return text, ok
}

func (r *smilesReader) readCoordinates(d *drawing) bool {
	text, ok := r.upTo(')')
	if len(d.points) > 0 {
		return ok // the first conformer counts
	}
	d.points = zeroed(d.points, len(r.m.atoms))
	for i := range d.points {
		var point, field []byte
		point, text, _ = bytes.Cut(text, []byte(";"))
		for axis := range d.points[i] {
			field, point, _ = bytes.Cut(point, []byte(","))
			d.points[i][axis], _ = parseCoordinate(field)
		}
	}
	return ok
}

func (r *smilesReader) readLabels() bool {
	text, ok := r.upTo('$')
	for i := 0; i < len(r.m.atoms) && len(text) > 0; i++ {
		var label []byte
		label, text, _ = bytes.Cut(text, []byte(";"))
		if slices.ContainsFunc(queryLabels, func(query string) bool { return query == string(label) }) {
			r.m.atoms[i].element = wildcard
		}
	}
	return ok
}
