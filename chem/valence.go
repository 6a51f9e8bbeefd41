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

// bondedHalves returns twice the atom's bond orders and explicit hydrogens, and whether it is written as aromatic.
func (m *Molecule) bondedHalves(a int32) (halves int, aromatic bool) {
	at := &m.atoms[a]
	halves, aromatic = 2*int(at.explicitH), at.aromatic
	for _, l := range m.around(a) {
		b := &m.bonds[l.bond]
		halves += b.halfOrderAt(a)
		aromatic = aromatic || b.order == aromaticBond
	}
	return halves, aromatic
}

func (m *Molecule) drawnValence(a int32) int { return m.atoms[a].roundValence(m.bondedHalves(a)) }

// roundValence lets an aromatic atom fall to an allowed valence, since 1.5 a bond overcounts pyrrole's nitrogen.
func (a *atom) roundValence(halves int, aromatic bool) int {
	if aromatic {
		valences := elements[a.isoelectronic()].valences
		if below := valences[0]; halves > 2*below && below != anyValence {
			for _, valence := range valences[1:] {
				if valence != anyValence && 2*valence <= halves {
					below = valence
				}
			}
			if halves-2*below <= 3 {
				return below
			}
		}
	}
	return (halves + 1) / 2
}

func (m *Molecule) assignValences() error {
	for a := range m.atomCount() {
		if err := m.assignValence(a); err != nil {
			return err
		}
	}
	return nil
}

// assignValence checks an atom's valence, and fills it with implicit hydrogens.
func (m *Molecule) assignValence(a int32) error {
	at := &m.atoms[a]
	halves, aromatic := m.bondedHalves(a)
	valence := at.roundValence(halves, aromatic)
	at.valence, at.implicitH = int16(valence), 0

	rule, used := at.valenceRule()
	most := rule.highestValence()
	if at.element == hydrogen && at.charge == -1 {
		most = 2 // a bridging hydride
	}
	limited := most != anyValence && at.kind().highestValence() != anyValence
	if limited && valence+used > most {
		return fmt.Errorf("%v has valence %d, but at most %d is allowed", at, valence, max(0, most-used))
	}
	if at.fixedH || at.query || rule.usualValence() == anyValence {
		return nil
	}
	taken := valence + used + int(at.radicals)
	for i, allowed := range rule.valences {
		if allowed == taken || allowed > taken && (i == 0 || !aromatic) {
			at.implicitH = uint8(allowed - taken)
			return nil
		}
	}
	if aromatic || limited && at.kind().highestValence() > 0 {
		return fmt.Errorf("%v cannot have valence %d", at, taken-used)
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
