package chem

import (
	"bytes"
	"errors"
	"fmt"
	"math"
)

var (
	errNoAtoms        = errors.New("the MOL block has no atoms")
	errRecordTooLarge = fmt.Errorf("the record is larger than the limit of %d bytes", MaxRecordBytes)
)

// molReader holds what the V2000 and V3000 formats share.
type molReader struct {
	m       *Molecule
	drawing *drawing
	rest    []byte
	line    []byte
	number  int   // of the line, from 1
	err     error // the first fault: reading goes on to the end of its line

	valences []int // by atom: the stated total, or notStated
	groups   []dataGroup
	members  []groupMember

	joined []byte        // a V3000 line with its continuations
	atomOf map[int]int32 // by V3000 index
}

const notStated = -1

// dataGroup is an S-group in which Marvin records the hydrogens of an aromatic atom.
type dataGroup struct{ index, hydrogens int }

type groupMember struct {
	group int
	atom  int32
}

func (r *molReader) read(m *Molecule, d *drawing, text []byte) error {
	if len(text) > MaxRecordBytes {
		return errRecordTooLarge
	}
	d.reset(m)
	r.m, r.drawing, r.rest, r.number, r.err = m, d, text, 0, nil
	r.valences, r.groups, r.members = r.valences[:0], r.groups[:0], r.members[:0]
	for range 4 {
		r.next("its counts line")
	}
	switch version := r.columns(34, 39); {
	case r.err != nil:
	case string(version) == "V3000":
		r.readV3000()
	case string(version) == "V2000" || len(r.line) <= 35:
		r.readV2000()
	default:
		r.fail("expected the counts line of a V2000 or V3000 block")
	}
	if r.err != nil {
		return r.err
	}
	if len(m.atoms) == 0 {
		return errNoAtoms
	}
	if err := m.connect(); err != nil {
		return err
	}
	if err := m.checkRepeats(0); err != nil {
		return err
	}
	r.applyStatedHydrogens()
	d.markWavyBonds()
	d.findWindings()
	d.findGeometries()
	return nil
}

// next moves to the next line, and reports whether all is well.
func (r *molReader) next(expected string) bool {
	if r.err == nil && len(r.rest) == 0 {
		r.err = fmt.Errorf("the MOL block ends before %s", expected)
	}
	r.line, r.rest = cutLine(r.rest)
	r.line = bytes.TrimSuffix(r.line, []byte("\r"))
	r.number++
	return r.err == nil
}

func (r *molReader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("line %d of the MOL block: %s", r.number, fmt.Sprintf(format, args...))
	}
}

func (r *molReader) startsWith(prefix string) bool { return hasPrefix(r.line, prefix) }

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

// columns returns part of the line, without spaces around it. It may be past the end.
func (r *molReader) columns(from, to int) []byte {
	return bytes.TrimSpace(r.line[min(from, len(r.line)):min(to, len(r.line))])
}

// integer takes a blank for 0.
func (r *molReader) integer(field []byte) int {
	c := cursor{text: field}
	negative := !c.take('+') && c.take('-')
	n, _ := c.digits(9)
	if !c.done() {
		r.fail("%.20q is not a whole number", field)
	}
	if negative {
		return -n
	}
	return n
}

func (r *molReader) within(value, lowest, highest int, what string) int {
	if value < lowest || value > highest {
		r.fail("%s %d is not from %d to %d", what, value, lowest, highest)
		return lowest
	}
	return value
}

func (r *molReader) setCharge(a *atom, charge int) {
	a.charge = int8(r.within(charge, math.MinInt8, math.MaxInt8, "the charge"))
}

func (r *molReader) setIsotope(a *atom, mass int) {
	a.isotope = uint16(r.within(mass, 0, math.MaxUint16, "the mass"))
}

// setRadical takes none, singlet, doublet or triplet.
func (r *molReader) setRadical(a *atom, multiplicity int) {
	a.radicals = [4]uint8{0, 2, 1, 2}[r.within(multiplicity, 0, 3, "the radical code")]
}

func (r *molReader) checkCounts(atoms, bonds int) {
	switch {
	case r.err != nil:
	case atoms < 0 || bonds < 0:
		r.fail("a count is negative")
	case atoms > MaxAtoms:
		r.err = errTooManyAtoms
	case bonds > MaxBonds:
		r.err = errTooManyBonds
	}
}

func (r *molReader) addAtom(symbol []byte, position [3][]byte, mapNumber int) *atom {
	var point vector
	for axis, field := range position {
		var ok bool
		if point[axis], ok = parseCoordinate(field); !ok {
			r.fail("%.20q is not a coordinate", bytes.TrimSpace(field))
		}
	}
	r.drawing.points, r.valences = append(r.drawing.points, point), append(r.valences, notStated)
	r.m.atoms = append(r.m.atoms, atom{written: uint16(len(r.m.atoms))})
	a := &r.m.atoms[len(r.m.atoms)-1]
	if mapNumber > 0 {
		a.mapNumber = int32(mapNumber + 1)
	}
	r.setElement(a, symbol)
	return a
}

func (r *molReader) setElement(a *atom, symbol []byte) {
	switch string(symbol) {
	case "D":
		a.element, a.isotope = hydrogen, 2
		return
	case "T":
		a.element, a.isotope = hydrogen, 3
		return
	case "*", "A", "AH", "Q", "QH", "X", "XH", "M", "MH", "L", "LP", "R", "R#", "Pol", "Mod":
		return
	}
	if c := (cursor{text: symbol}); c.take('R') && isDigit(c.peek()) {
		group, _ := c.digits(2)
		a.isotope = uint16(group)
		return
	}
	var name [2]byte
	length := copy(name[:], symbol)
	if isUpper(name[1]) {
		name[1] += 'a' - 'A' // CL for Cl
	}
	var ok bool
	if a.element, ok = elementNamed(name[:length]); !ok || len(symbol) > length {
		r.fail("unknown element %.20q", symbol)
	}
}

var ordersByType = [...]bondOrder{1: singleBond, 2: doubleBond, 3: tripleBond, 4: aromaticBond, 9: dativeBond, 10: hydrogenBond}

func (r *molReader) addBond(from, to int32, kind int) *bond {
	b := bond{from: from, to: to}
	if kind >= 0 && kind < len(ordersByType) {
		b.order = ordersByType[kind]
	}
	if kind >= 5 && kind <= 7 && r.err == nil { // a choice of orders leaves the hydrogens unknown
		r.m.atoms[from].query, r.m.atoms[to].query = true, true
	}
	r.m.bonds = append(r.m.bonds, b)
	return &r.m.bonds[len(r.m.bonds)-1]
}

// noteGroupData keeps an S-group's value if it is a count of hydrogens.
func (r *molReader) noteGroupData(group int, value []byte) {
	if c := (cursor{text: value}); c.takeWord("IMPL_H") && len(r.groups) < MaxAtoms {
		hydrogens, _ := c.digits(1)
		r.groups = append(r.groups, dataGroup{group, hydrogens})
	}
}

func (r *molReader) noteGroupMember(group int, atom int32) {
	if len(r.members) < MaxBonds {
		r.members = append(r.members, groupMember{group, atom})
	}
}

func (r *molReader) applyStatedHydrogens() {
	m := r.m
	for _, member := range r.members {
		for _, group := range r.groups {
			if a := &m.atoms[member.atom]; member.group == group.index && a.writtenAromatic() {
				a.explicitH = uint8(group.hydrogens)
			}
		}
	}
	for a, valence := range r.valences {
		if at := &m.atoms[a]; valence != notStated {
			at.explicitH = 0
			at.explicitH, at.fixedH = uint8(max(0, valence-at.drawnValence())), true
		}
	}
}
