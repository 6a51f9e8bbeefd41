package chem

import "fmt"

// isoelectronic is the element whose valences the atom takes on with its charge.
func (a *atom) isoelectronic() uint8 {
	if a.charge == 0 || a.kind().usualValence() == anyValence {
		return a.element
	}
	return uint8(max(0, min(oganesson, int(a.element)-int(a.charge))))
}

// valenceRule returns the element whose valences bind the atom, and how many of them its charge uses up.
// Anions of P, S, As and Se stay hypervalent, though the halogens that they resemble are not.
func (a *atom) valenceRule() (rule *element, used int) {
	like := a.isoelectronic()
	if like > sulfur && (a.element == phosphorus || a.element == sulfur) || like > selenium && (a.element == arsenic || a.element == selenium) {
		return a.kind(), -int(a.charge)
	}
	return &elements[like], 0
}

func (a *atom) writtenAromatic() bool { return a.aromatic || a.aromaticBonds() > 0 }

// drawnValence counts bonds and explicit hydrogens. An aromatic atom may fall
// to an allowed valence, since 1.5 a bond overcounts pyrrole's nitrogen.
func (a *atom) drawnValence() int {
	halves, valences := a.halfOrders()+2*int(a.explicitH), elements[a.isoelectronic()].valences
	if below := valences[0]; halves > 2*below && below != anyValence && a.writtenAromatic() {
		for _, valence := range valences[1:] {
			if valence != anyValence && 2*valence <= halves {
				below = valence
			}
		}
		if halves-2*below <= 3 {
			return below
		}
	}
	return (halves + 1) / 2
}

func (m *Molecule) assignValences() error {
	for i := range m.atoms {
		if err := m.atoms[i].assignValence(); err != nil {
			return err
		}
	}
	return nil
}

// assignValence checks an atom's valence, and fills it with implicit hydrogens.
func (a *atom) assignValence() error {
	valence := (a.halfOrders() + 1) / 2
	if room := a.kind().usualValence() - valence; room >= 0 && a.charge == 0 && a.radicals == 0 && !a.fixedH && !a.query && a.explicitH == 0 {
		a.valence, a.implicitH = int16(valence), uint8(room) // nearly every atom, and what the rest would find
		return nil
	}
	valence, aromatic := a.drawnValence(), a.writtenAromatic()
	a.valence, a.implicitH = int16(valence), 0

	rule, used := a.valenceRule()
	most := rule.highestValence()
	if a.element == hydrogen && a.charge == -1 {
		most = 2 // a bridging hydride
	}
	limited := most != anyValence && a.kind().highestValence() != anyValence
	if limited && valence+used > most {
		return fmt.Errorf("%v has valence %d, but at most %d is allowed", a, valence, max(0, most-used))
	}
	if a.fixedH || a.query || rule.usualValence() == anyValence {
		return nil
	}
	taken := valence + used + int(a.radicals)
	for i, allowed := range rule.valences {
		if allowed == taken || allowed > taken && (i == 0 || !aromatic) {
			a.implicitH = uint8(allowed - taken)
			return nil
		}
	}
	if aromatic || limited && a.kind().highestValence() > 0 {
		return fmt.Errorf("%v cannot have valence %d", a, taken-used)
	}
	return nil
}

// assignRadicals counts the unpaired electrons of atoms that cannot take hydrogens instead.
func (m *Molecule) assignRadicals() {
	for i := range m.atoms {
		if a := &m.atoms[i]; a.fixedH && a.element != wildcard {
			a.radicals = uint8(a.unpairedElectrons())
		}
	}
}

func (a *atom) unpairedElectrons() int {
	kind, valence, charge := a.kind(), int(a.valence), int(a.charge)
	if kind.usualValence() == anyValence {
		return oneIf(a.degree == 0) * (max(0, kind.outer-charge) % 2)
	}
	shell := 8
	if a.element <= helium {
		shell = 2
	}
	vacancies := shell - kind.outer - valence + charge
	if vacancies < 0 {
		vacancies = 0
		for _, allowed := range kind.valences {
			if gap := allowed - valence + charge; gap >= 0 && len(kind.valences) > 1 {
				vacancies = gap
				break
			}
		}
	}
	if spare := kind.outer - valence - charge; spare >= 0 {
		return min(vacancies, spare)
	}
	return vacancies
}
