package chem

import (
	"fmt"
	"math"
)

// bareAtoms are the elements that need no brackets, by their only or first letter.
var bareAtoms = [256]uint8{
	'B': boron, 'C': carbon, 'N': nitrogen, 'O': oxygen, 'F': fluorine, 'P': phosphorus, 'S': sulfur, 'I': iodine,
	'b': boron, 'c': carbon, 'n': nitrogen, 'o': oxygen, 'p': phosphorus, 's': sulfur,
}

func (r *smilesReader) readAtom(starts bool) error {
	m := r.m
	index := len(m.atoms)
	if index == MaxAtoms {
		return errTooManyAtoms
	}
	m.atoms = append(m.atoms, atom{})
	a := &m.atoms[index]
	a.written = uint16(index)

	c := r.peek()
	if a.element = bareAtoms[c]; a.element != wildcard || c == '*' {
		r.at++
		a.aromatic = isLower(c)
		if c == 'C' && r.take('l') {
			a.element = chlorine
		} else if c == 'B' && r.take('r') {
			a.element = bromine
		}
		return nil
	}
	if !r.take('[') {
		return r.unexpected()
	}
	if err := r.readBracketAtom(a); err != nil {
		return err
	}
	if a.winding != 0 {
		r.centres = append(r.centres, writtenCentre{int32(index), starts})
	}
	return nil
}

// readBracketAtom reads isotope, element, stereo tag, hydrogens, charge and map number, in that order.
func (r *smilesReader) readBracketAtom(a *atom) error {
	start := r.at
	isotope, _ := r.number()
	if err := r.readElement(a); err != nil {
		return err
	}
	if a.element != hydrogen && r.take('@') && !r.readStereoTag(a) {
		return fmt.Errorf("the atom at character %d has an unknown stereo tag", start)
	}
	hydrogens := 0
	if r.take('H') {
		hydrogens = r.count()
	}
	charge := 0
	if sign := r.peek(); sign == '+' || sign == '-' {
		r.at++
		if charge = 2; !r.take(sign) {
			charge = r.count()
		}
		if sign == '-' {
			charge = -charge
		}
	}
	if r.take(':') {
		number, ok := r.number()
		if !ok {
			return r.unexpected()
		}
		a.mapNumber = int32(number + 1)
	}
	if !r.take(']') {
		return r.unexpected()
	}
	if isotope > math.MaxUint16 || hydrogens > MaxNeighbours || charge != int(int8(charge)) {
		return fmt.Errorf("the atom at character %d has an impossible mass, charge or count of hydrogens", start)
	}
	a.isotope, a.explicitH, a.charge, a.fixedH = uint16(isotope), uint8(hydrogens), int8(charge), true
	return nil
}

// count reads a number that is 1 when left out.
func (r *smilesReader) count() int {
	if n, ok := r.number(); ok {
		return n
	}
	return 1
}

func (r *smilesReader) readElement(a *atom) error {
	start := r.at
	if r.take('*') {
		return nil
	}
	if r.take('#') {
		number, ok := r.number()
		if !ok || number > oganesson {
			return fmt.Errorf("unknown atomic number at character %d", start+1)
		}
		a.element = uint8(number)
		return nil
	}
	quoted := r.take('\'') // Pipeline Pilot writes the heaviest elements so
	first := r.at
	if !isUpper(r.peek()) && !isLower(r.peek()) {
		return r.unexpected()
	}
	for r.at++; isLower(r.peek()); {
		r.at++
	}
	symbol := r.text[first:r.at]
	var ok bool
	if a.aromatic = isLower(symbol[0]); !a.aromatic {
		a.element, ok = elementNamed(symbol)
	} else if len(symbol) == 1 {
		a.element = bareAtoms[symbol[0]]
		ok = a.element != wildcard
	} else {
		a.element, ok = heavyAromatics[string(symbol)]
	}
	if !ok || quoted && (a.element < 104 || !r.take('\'')) {
		return fmt.Errorf("unknown element %.8q at character %d", symbol, first+1)
	}
	return nil
}

var heavyAromatics = map[string]uint8{"si": 14, "as": arsenic, "se": selenium, "te": tellurium}

var stereoClasses = []struct {
	name         string
	arrangements int
	shape        shape
}{{"TH", 2, 0}, {"AL", 2, 0}, {"SP", 3, squarePlanar}, {"TB", 20, bipyramidal}, {"OH", 30, octahedral}}

// readStereoTag reads what follows an @. An allene's tag is read and dropped.
func (r *smilesReader) readStereoTag(a *atom) bool {
	if r.take('@') {
		a.winding = clockwise
		return true
	}
	for _, class := range stereoClasses {
		if r.takeWord(class.name) {
			arrangement := r.count()
			if a.shape = class.shape; class.name == "TH" {
				a.winding = clockwise.swapped(arrangement)
			}
			return arrangement >= 1 && arrangement <= class.arrangements
		}
	}
	a.winding = anticlockwise
	return true
}
