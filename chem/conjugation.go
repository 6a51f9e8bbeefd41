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
		m.atoms[i].sigmaBonds, m.atoms[i].piBonds = m.atoms[i].degree, 0
	}
	for i := range m.bonds {
		b := &m.bonds[i]
		if b.order == singleBond {
			continue
		}
		for _, a := range [2]int32{b.from, b.to} {
			if halves := b.halfOrderAt(a); halves == 0 {
				m.atoms[a].sigmaBonds--
			} else {
				m.atoms[a].piBonds += uint8(halves-1) / 2
			}
		}
	}
	for i := range m.atoms {
		a := &m.atoms[i]
		kind, neighbours := a.kind(), int(a.sigmaBonds)+a.hydrogens()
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

// findConjugation marks each multiple bond together with the bonds beside it that can share its electrons.
func (m *Molecule) findConjugation() {
	able := resized(m.work.keep, len(m.atoms))
	m.work.keep = able
	for i := range m.atoms {
		able[i] = m.atoms[i].canConjugate()
	}
	for i := range m.bonds {
		b := &m.bonds[i]
		b.conjugated = b.conjugated || b.aromatic
		if !b.aromatic && halfOrders[b.order] < 3 || !able[b.from] || !able[b.to] {
			continue
		}
		for _, a := range [2]int32{b.from, b.to} {
			if m.atoms[a].totalDegree() > 3 {
				continue
			}
			for _, l := range m.around(a) {
				if l.bond != int32(i) && able[l.atom] && m.atoms[l.atom].totalDegree() <= 3 {
					b.conjugated, m.bonds[l.bond].conjugated = true, true
				}
			}
		}
	}
}

func (m *Molecule) hasConjugatedBond(a int32) bool {
	for _, l := range m.around(a) {
		if m.bonds[l.bond].conjugated {
			return true
		}
	}
	return false
}

func (m *Molecule) assignHybridisation() {
	for a := range m.atomCount() {
		at := &m.atoms[a]
		switch orbitals := m.orbitals(a); {
		case at.element == wildcard || orbitals < 0 || orbitals > 6:
			at.hybridisation = otherHybridisation
		case orbitals == 4 && at.totalDegree() <= 3 && m.hasConjugatedBond(a):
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
	if at.sigmaBonds != at.degree {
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
