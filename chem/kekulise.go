package chem

import (
	"fmt"
	"slices"
)

// kekulise replaces what was written as aromatic by single and double bonds.
func (m *Molecule) kekulise() error {
	written := false
	for i := range m.atoms {
		a := &m.atoms[i]
		if a.aromatic && !a.inRing() {
			return fmt.Errorf("%v is written as aromatic but is in no ring", a)
		}
		a.aromatic = a.inRing() && a.writtenAromatic()
		written = written || a.aromatic
	}
	if !written {
		return nil
	}
	if err := m.placeDoubleBonds(); err != nil {
		return err
	}

	mate := m.work.matching.mate
	for i := range m.bonds {
		b := &m.bonds[i]
		if b.order == aromaticBond && (m.atoms[b.from].inRing() || m.atoms[b.to].inRing()) {
			b.order = singleBond
		}
		b.order += bondOrder(oneIf(mate[b.from] == b.to))
	}
	m.sumBonds()
	for i := range m.atoms {
		a := &m.atoms[i]
		if a.explicitH == 1 && a.aromatic && a.charge == 0 && a.element == nitrogen && a.valence == 3 {
			a.explicitH, a.fixedH = 0, false // RDKit lets [nH] lose a hydrogen that does not fit
		}
		a.aromatic = false
	}
	return m.assignValences()
}

// placeDoubleBonds pairs the aromatic atoms that lack a bond. Wildcards among them may stay single.
func (m *Molecule) placeDoubleBonds() error {
	g := &m.work.matching
	g.reset(m)
	for a := range m.atomCount() {
		if at := &m.atoms[a]; at.element == wildcard {
			g.active[a] = at.inRing() && m.joinWildcard(a)
		} else {
			g.active[a] = at.aromatic && at.lacksDoubleBond()
		}
	}
	for i := range m.bonds {
		if b := &m.bonds[i]; b.order == aromaticBond && b.inRing() {
			g.usable[i] = true
		}
	}
	g.pairGreedily()
	for a := range m.atomCount() {
		if g.active[a] && g.mate[a] < 0 && m.atoms[a].element != wildcard && !g.augment(a) && !m.takeFromWildcard(a) {
			return fmt.Errorf("no Kekulé structure fits the aromatic ring at %v; a hydrogen, as in [nH], or a charge may be missing", &m.atoms[a])
		}
	}
	return nil
}

// joinWildcard lets a wildcard's ring bonds be double, if it sits among aromatic atoms.
func (m *Molecule) joinWildcard(a int32) bool {
	aromatic, aliphatic := 0, 0
	for _, l := range m.around(a) {
		if b, other := &m.bonds[l.bond], &m.atoms[l.atom]; b.inRing() {
			aromatic += oneIf(other.aromatic)
			aliphatic += oneIf(!other.aromatic && other.element != wildcard)
			m.work.matching.usable[l.bond] = b.order == singleBond || b.order == aromaticBond
		}
	}
	return aromatic > 0 && aliphatic < m.ringBondCount(a)-1
}

func (m *Molecule) takeFromWildcard(a int32) bool {
	g := &m.work.matching
	for w := range m.atomCount() {
		if mate := g.mate[w]; mate >= 0 && m.atoms[w].element == wildcard {
			g.part(w, mate)
			if g.active[w] = false; g.augment(a) {
				return true
			}
			g.pair(w, mate)
			g.active[w] = true
		}
	}
	return false
}

// lacksDoubleBond reports whether an atom has room for one, once its aromatic bonds are single.
func (a *atom) lacksDoubleBond() bool {
	used, weightless := a.hydrogens()+a.sigmaBonds()+a.piBonds(), int(a.degree)-a.sigmaBonds()
	kind, gain := a.kind(), int(a.charge)
	if kind.outer < 4 || a.element == carbon && gain > 0 {
		gain = -gain
	}
	room := kind.usualValence() + gain
	for i := 1; a.totalValence() > room && i < len(kind.valences) && kind.valences[i] != anyValence; i++ {
		room = kind.valences[i] + gain
	}
	radicals := int(a.radicals)
	if int(a.degree)+int(a.implicitH)+radicals >= room+weightless {
		return false
	}
	return room >= used+1+radicals
}

// findShiftingBonds marks the bonds that are not aromatic, and whose order depends on which
// Kekulé structure was written or chosen, as in cyclooctatetraene. A stated geometry fixes a bond.
func (m *Molecule) findShiftingBonds() {
	loose := false
	for i := range m.bonds {
		if b := &m.bonds[i]; !b.aromatic && b.inRing() && m.atoms[b.from].isUnsaturated() && m.atoms[b.to].isUnsaturated() {
			loose = true
		}
	}
	if !loose {
		return
	}
	g := &m.work.matching
	g.reset(m)
	for i := range m.bonds {
		b := &m.bonds[i]
		g.usable[i] = b.inRing() && (b.order == singleBond || b.order == doubleBond && b.geometry == 0)
		if g.usable[i] && b.order == doubleBond && m.atoms[b.from].isUnsaturated() && m.atoms[b.to].isUnsaturated() {
			g.pair(b.from, b.to)
			g.active[b.from], g.active[b.to] = true, true
		}
	}
	for i := range m.bonds {
		if b := &m.bonds[i]; !b.aromatic && g.usable[i] && g.hasChoice(b.from) && g.hasChoice(b.to) {
			b.shifting = g.canToggle(int32(i))
		}
	}
}

// isUnsaturated reports exactly one bond order beyond single bonds.
func (a *atom) isUnsaturated() bool { return a.piBonds() == 1 }

func (g *matching) hasChoice(a int32) bool {
	return g.active[a] && slices.ContainsFunc(g.m.around(a), func(l link) bool { return g.open(l) && l.atom != g.mate[a] })
}

// canToggle reports whether some perfect matching disagrees with the present one about a bond.
func (g *matching) canToggle(index int32) bool {
	a, b := g.m.bonds[index].from, g.m.bonds[index].to
	mateOfA, mateOfB := g.mate[a], g.mate[b]
	g.part(a, mateOfA)
	g.part(b, mateOfB)
	var found bool
	if mateOfA == b {
		g.usable[index] = false
		found = g.augment(a)
		g.usable[index] = true
	} else {
		g.active[a], g.active[b] = false, false
		if found = g.augment(mateOfA); found {
			g.pair(a, b)
		}
		g.active[a], g.active[b] = true, true
	}
	if !found {
		g.pair(a, mateOfA)
		g.pair(b, mateOfB)
	}
	return found
}
