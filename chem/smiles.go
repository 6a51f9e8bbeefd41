package chem

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
)

var errEmptySMILES = errors.New("the SMILES is empty")

// smilesReader turns text into atoms and bonds, in RDKit's order: ring closures come last.
type smilesReader struct {
	cursor
	m        *Molecule
	branches []int32
	open     []ringDigit
	closures []closure
	centres  []writtenCentre
	sloped   bool
}

// bondSymbol is what stands between two atoms, or before a ring number.
type bondSymbol struct {
	order    bondOrder
	given    bool // the order is written, not left to the atoms
	backward bool // <-
	slope    int8
}

type ringDigit struct {
	number, atom, position, atomsBefore int32
	symbol                              bondSymbol
}

type closure struct {
	opening, closing ringDigit
	writtenIndex     int // among all bonds, which is how CXSMILES counts them
}

type writtenCentre struct {
	atom   int32
	starts bool // no atom precedes it
}

func (r *smilesReader) read(m *Molecule, d *drawing, text []byte) error {
	if len(text) > MaxSMILESBytes {
		return errSMILESTooLong
	}
	r.m, r.sloped = m, false
	r.branches, r.open, r.closures, r.centres = r.branches[:0], r.open[:0], r.closures[:0], r.centres[:0]

	start, end, tail := splitSMILES(text)
	if start == end {
		if rest := bytes.TrimSpace(text); len(rest) > 0 {
			return (&cursor{text: rest}).unexpected()
		}
		return errEmptySMILES
	}
	r.cursor = cursor{text[:end], start}
	if err := r.readChains(); err != nil {
		return err
	}
	chainBonds := len(m.bonds)
	r.closeRings()
	if err := m.connect(); err != nil {
		return err
	}
	if err := m.checkRepeats(chainBonds); err != nil {
		return err
	}
	for _, centre := range r.centres {
		r.rewind(centre, int32(chainBonds))
	}
	if r.sloped {
		m.geometryFromSlopes()
	}
	if r.cursor = (cursor{text, tail}); r.peek() == '|' {
		return r.readExtension(d)
	}
	return nil
}

// splitSMILES finds the SMILES proper, and what follows it. Like RDKit, it drops what is not printable ASCII from both ends.
func splitSMILES(text []byte) (start, end, tail int) {
	printable := func(c byte) bool { return c > ' ' && c < 0x80 }
	for start < len(text) && !printable(text[start]) {
		start++
	}
	end = start
	for end < len(text) && (text[end] > ' ' || text[end] != ' ' && text[end] != '\t' && text[end] != '\n') {
		end++
	}
	tail = len(text) - len(bytes.TrimLeft(text[end:], " \t"))
	for end > start && !printable(text[end-1]) {
		end--
	}
	return start, end, tail
}

func (r *smilesReader) readChains() error {
	previous := int32(-1)
	var symbol bondSymbol
	// A bond symbol, a dot or an opening bracket must be followed by more.
	afterAtom, afterSymbol, branchStart := false, false, false
	for !r.done() {
		switch c := r.peek(); {
		case c >= 'A' && c != '\\' && c != '~' || c == '*':
			if err := r.readAtom(previous < 0); err != nil {
				return err
			}
			current := r.m.atomCount() - 1
			if previous >= 0 {
				r.addBond(previous, current, symbol)
			}
			previous, symbol = current, bondSymbol{}
			afterAtom, afterSymbol, branchStart = true, false, false
		case (isDigit(c) || c == '%') && previous >= 0 && !branchStart:
			if err := r.readRingNumber(previous, symbol); err != nil {
				return err
			}
			symbol, afterAtom, afterSymbol = bondSymbol{}, true, false
		case c == '(' && afterAtom:
			if len(r.branches) == MaxNesting {
				return errTooDeep
			}
			r.branches, afterAtom, branchStart = append(r.branches, previous), false, true
			r.at++
		case c == ')' && afterAtom && len(r.branches) > 0:
			previous, r.branches = r.branches[len(r.branches)-1], r.branches[:len(r.branches)-1]
			r.at++
		case c == '.' && afterAtom:
			previous, afterAtom = -1, false
			r.at++
		case previous >= 0 && !afterSymbol && r.readBondSymbol(&symbol):
			afterAtom, afterSymbol = false, true
		default:
			return r.unexpected()
		}
	}
	switch {
	case !afterAtom:
		return r.unexpected()
	case len(r.branches) > 0:
		return fmt.Errorf("a branch of %v is never closed", &r.m.atoms[r.branches[0]])
	case len(r.open) > 0:
		return fmt.Errorf("ring %d, opened at character %d, is never closed", r.open[0].number, r.open[0].position+1)
	}
	return nil
}

var ordersBySymbol = [256]bondOrder{'-': singleBond, '=': doubleBond, '#': tripleBond, '$': quadrupleBond, ':': aromaticBond}

func (r *smilesReader) readBondSymbol(s *bondSymbol) bool {
	switch order := ordersBySymbol[r.peek()]; {
	case r.takeWord("->"):
		*s = bondSymbol{order: dativeBond, given: true}
	case order != unspecifiedBond || r.peek() == '~':
		*s = bondSymbol{order: order, given: true}
		r.at++
	case r.take('/'):
		s.slope, r.sloped = 1, true
	case r.take('\\'):
		r.take('\\') // files often escape it
		s.slope, r.sloped = -1, true
	case r.takeWord("<-"):
		*s = bondSymbol{order: dativeBond, given: true, backward: true}
	default:
		return false
	}
	return true
}

func (r *smilesReader) addBond(from, to int32, s bondSymbol) {
	m := r.m
	switch {
	case s.backward:
		from, to = to, from
	case s.given:
	case m.atoms[from].aromatic && m.atoms[to].aromatic:
		s.order = aromaticBond
	default:
		s.order = singleBond
	}
	m.bonds = append(m.bonds, bond{})
	b := &m.bonds[len(m.bonds)-1]
	b.from, b.to, b.order, b.slope = from, to, s.order, s.slope
}

func (r *smilesReader) readRingNumber(atom int32, symbol bondSymbol) error {
	position := r.at
	number, ok := r.digits(1)
	if !ok {
		r.at++ // the percent sign
		if r.take('(') {
			number, ok = r.digits(5)
			ok = ok && r.take(')')
		} else {
			number, _ = r.digits(2)
			ok = number >= 10
		}
		if !ok {
			return fmt.Errorf("the ring number at character %d must be like %%12 or %%(123)", position+1)
		}
	}
	symbol.given = symbol.order != unspecifiedBond // on a ring bond, RDKit takes ~ for no symbol
	digit := ringDigit{int32(number), atom, int32(position), r.m.atomCount(), symbol}
	for i, opening := range r.open {
		if opening.number == digit.number {
			r.closures = append(r.closures, closure{opening, digit, len(r.m.bonds) + len(r.closures)})
			r.open = append(r.open[:i], r.open[i+1:]...)
			return nil
		}
	}
	if len(r.open)+len(r.closures) == MaxBonds {
		return errTooManyBonds
	}
	r.open = append(r.open, digit)
	return nil
}

// closeRings adds the ring bonds by number. Where the two ends disagree, a written opening wins.
func (r *smilesReader) closeRings() {
	slices.SortStableFunc(r.closures, func(a, b closure) int { return cmp.Compare(a.opening.number, b.opening.number) })
	for i := range r.closures {
		first, second := &r.closures[i].closing, &r.closures[i].opening
		if second.symbol.given {
			first, second = second, first
		}
		symbol := first.symbol
		if symbol.slope == 0 {
			symbol.slope = -second.symbol.slope
		}
		r.addBond(first.atom, second.atom, symbol)
	}
}

// rewind restates a centre's winding, from the order of writing to the order of its bonds.
func (r *smilesReader) rewind(centre writtenCentre, chainBonds int32) {
	a, links := &r.m.atoms[centre.atom], r.m.around(centre.atom)
	// Twice the atoms written before a neighbour, so that a ring number fits between two of them.
	place := func(l link) (atoms, position int32) {
		if l.bond < chainBonds {
			return 2 * l.atom, 0
		}
		digit := &r.closures[l.bond-chainBonds].opening
		if digit.atom != centre.atom {
			digit = &r.closures[l.bond-chainBonds].closing
		}
		return 2*digit.atomsBefore - 1, digit.position
	}
	swaps, closures, unsaturated := 0, 0, a.piBonds()+a.aromaticBonds() > 0
	for i, l := range links {
		closures += oneIf(l.bond >= chainBonds)
		atoms, position := place(l)
		for _, later := range links[i+1:] {
			laterAtoms, laterPosition := place(later)
			swaps += oneIf(laterAtoms < atoms || laterAtoms == atoms && laterPosition < position)
		}
	}
	// A hydrogen or lone pair has a place in the writing too.
	if len(links) == 3 && (a.explicitH == 1 && centre.starts || a.explicitH != 1 && closures == 1 && !unsaturated) {
		swaps++
	}
	a.winding = a.winding.swapped(swaps)
}
