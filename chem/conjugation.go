package chem

type hybridisation uint8

// From s to sp3d2, each is the number of its orbitals.
const (
	otherHybridisation hybridisation = iota
	sOrbital
	sp
	sp2
	sp3
	sp3d
	sp3d2
)

// countPiElectrons notes how many electrons each atom could give to a π system; -1 if it cannot join one.
func (m *Molecule) countPiElectrons() {
	for i := range m.atoms {
		a := &m.atoms[i]
		kind, neighbours := a.kind(), a.sigmaBonds()+a.hydrogens()
		usual := kind.usualValence()
		if a.piElectrons = -1; usual <= 1 || neighbours > 3 {
			continue
		}
		electrons := usual - neighbours + max(0, kind.outer-usual-int(a.charge)) - int(a.radicals)
		if electrons > 1 && a.unsaturation() > 1 {
			electrons = 1
		}
		a.piElectrons = int8(max(-1, min(electrons, 9)))
	}
}

// unsaturation is RDKit's measure, in which explicit hydrogens count too.
func (a *atom) unsaturation() int { return int(a.valence) - int(a.degree) }

// canConjugate leaves out hypervalent atoms, and the lone pairs of P, S and their heavier kin.
func (a *atom) canConjugate() bool {
	if a.piElectrons <= 0 {
		return false
	}
	kind := a.kind()
	if a.charge == 0 && a.totalValence() > kind.usualValence() {
		return false
	}
	return a.element <= neon || kind.outer != 5 && (kind.outer != 6 || a.totalDegree() < 2)
}

// conjugator is an atom's part in conjugation. Each field counts, so that the passes need few branches.
type conjugator struct {
	able, uncrowded     uint8 // 1 if it can conjugate, and if it also has at most three neighbours
	multiples, partners uint8 // its multiple bonds to able atoms, and its bonds to uncrowded ones
}

// findConjugation marks each multiple bond together with the bonds beside it that can share its electrons.
func (m *Molecule) findConjugation() {
	parts := resized(m.work.conjugators, len(m.atoms))
	m.work.conjugators = parts
	for i := range m.atoms {
		a := &m.atoms[i]
		able := uint8(oneIf(a.canConjugate()))
		parts[i] = conjugator{able: able, uncrowded: able & uint8(oneIf(a.totalDegree() <= 3))}
	}
	for i := range m.bonds {
		b := &m.bonds[i]
		from, to, multiple := &parts[b.from], &parts[b.to], b.hasPiElectrons()
		from.multiples, from.partners = from.multiples+multiple&to.able, from.partners+to.uncrowded
		to.multiples, to.partners = to.multiples+multiple&from.able, to.partners+from.uncrowded
	}
	for i := range m.bonds {
		b := &m.bonds[i]
		from, to, multiple := parts[b.from], parts[b.to], b.hasPiElectrons()
		if b.conjugated = b.aromatic || from.conjugates(to, multiple)|to.conjugates(from, multiple) != 0; b.conjugated {
			m.atoms[b.from].conjugated, m.atoms[b.to].conjugated = true, true
		}
	}
}

func (b *bond) hasPiElectrons() uint8 {
	return uint8(oneIf(b.aromatic) | oneIf(sumsByOrder[b.order] > oneSigma))
}

// conjugates is not 0 if c's bond to other is multiple and c has another partner, or leads to a partner and c has another multiple bond.
func (c conjugator) conjugates(other conjugator, multiple uint8) uint8 {
	multiple &= other.able
	return c.uncrowded * (multiple*(c.partners-other.uncrowded) | other.uncrowded*(c.multiples-multiple))
}

func (m *Molecule) assignHybridisation() {
	for a := range m.atomCount() {
		at := &m.atoms[a]
		switch orbitals := m.orbitals(a); {
		case at.element == wildcard || orbitals < 0 || orbitals > 6:
			at.hybridisation = otherHybridisation
		case orbitals == 4 && at.totalDegree() <= 3 && at.conjugated:
			at.hybridisation = sp2
		default:
			at.hybridisation = hybridisation(max(1, orbitals))
		}
		at.taggedSP3 = at.winding != 0 && at.totalDegree() == 4 && at.element != wildcard
		if at.hybridisation != sp3 && !at.taggedSP3 {
			at.winding = 0
		}
		if at.shape != 0 && (at.totalDegree() < 2 || at.totalDegree() > at.shape.vertices()) {
			at.shape = 0
		}
	}
}

// orbitals counts an atom's bonds, lone pairs and unpaired electrons.
func (m *Molecule) orbitals(a int32) int {
	at := &m.atoms[a]
	bonds := at.totalDegree()
	if at.element >= actinium {
		return bonds
	}
	if at.sigmaBonds() != int(at.degree) {
		bonds = m.heldBonds(a) + at.hydrogens()
	}
	if at.element <= hydrogen {
		return bonds
	}
	outer, valence, radicals := at.kind().outer-int(at.charge), at.totalValence(), int(at.radicals)
	if valence+outer >= 8 {
		radicals = 0
	}
	return bonds + (outer-valence-radicals)/2 + radicals
}

// holds is false for a bond that takes no place of its own around atom a.
func (b *bond) holds(a int32) bool {
	return b.order != zeroBond && (b.order != dativeBond || b.to == a)
}

func (m *Molecule) heldBonds(a int32) (count int) {
	for _, l := range m.around(a) {
		count += oneIf(m.bonds[l.bond].holds(a))
	}
	return count
}
