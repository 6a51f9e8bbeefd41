package chem

import "fmt"

// kekulise replaces what was written as aromatic by single and double bonds.
func (m *Molecule) kekulise() error {
	written := false
	for i := range m.bonds {
		if b := &m.bonds[i]; b.order == aromaticBond {
			written = true
			for _, a := range [2]*atom{&m.atoms[b.from], &m.atoms[b.to]} {
				a.aromatic = a.aromatic || a.inRing()
			}
		}
	}
	for i := range m.atoms {
		if a := &m.atoms[i]; a.aromatic && !a.inRing() {
			return fmt.Errorf("%v is written as aromatic but is in no ring", a)
		}
		written = written || m.atoms[i].aromatic
	}
	if !written {
		return nil
	}
	if err := m.placeDoubleBonds(); err != nil {
		return err
	}

	g := &m.work.matching
	for i := range m.bonds {
		b := &m.bonds[i]
		from, to := &m.atoms[b.from], &m.atoms[b.to]
		if g.mate[b.from] == b.to {
			b.order = doubleBond
		} else if b.order == aromaticBond && (from.inRing() || to.inRing()) {
			b.order = singleBond
		} else {
			continue
		}
		from.aromatic, to.aromatic = true, true // their valences are to be counted again
	}
	for a := range m.atomCount() {
		if at := &m.atoms[a]; at.aromatic {
			at.aromatic = false
			if at.explicitH == 1 && at.charge == 0 && at.element == nitrogen && at.valence == 3 {
				at.explicitH, at.fixedH = 0, false // RDKit lets [nH] lose a hydrogen that does not fit
			}
			if err := m.assignValence(a); err != nil {
				return err
			}
		}
	}
	return nil
}

// placeDoubleBonds pairs the aromatic atoms that lack a bond. Wildcards among them may stay single.
func (m *Molecule) placeDoubleBonds() error {
	g := &m.work.matching
	g.reset(m)
	for a := range m.atomCount() {
		if at := &m.atoms[a]; at.element == wildcard {
			g.active[a] = at.inRing() && m.joinWildcard(a)
		} else {
			g.active[a] = at.aromatic && m.lacksDoubleBond(a)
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
			m.work.matching.usable[l.bond] = true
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
func (m *Molecule) lacksDoubleBond(a int32) bool {
	at := &m.atoms[a]
	used, weightless := at.hydrogens(), 0
	for _, l := range m.around(a) {
		order := m.bonds[l.bond].halfOrderAt(a) / 2
		used += order
		weightless += oneIf(order == 0)
	}

	kind, gain := at.kind(), int(at.charge)
	if kind.outer < 4 || at.element == carbon && gain > 0 {
		gain = -gain
	}
	room := kind.usualValence() + gain
	for _, higher := range kind.valences[1:] {
		if at.totalValence() > room && higher != anyValence {
			room = higher + gain
		}
	}
	radicals := int(at.radicals)
	if int(at.degree)+int(at.implicitH)+radicals >= room+weightless {
		return false
	}
	return room >= used+1+radicals
}

// findShiftingBonds marks the bonds that are not aromatic, and whose order depends on which
// Kekulé structure was written or chosen, as in cyclooctatetraene. A stated geometry fixes a bond.
func (m *Molecule) findShiftingBonds() {
	loose := false
	for i := range m.bonds {
		b := &m.bonds[i]
		loose = loose || b.inRing() && !b.aromatic && b.order <= doubleBond && m.atoms[b.from].isUnsaturated() && m.atoms[b.to].isUnsaturated()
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
		if b := &m.bonds[i]; g.usable[i] && !b.aromatic && g.active[b.from] && g.active[b.to] {
			b.shifting = g.canToggle(int32(i))
		}
	}
}

// isUnsaturated reports exactly one bond order beyond single bonds.
func (a *atom) isUnsaturated() bool { return a.piBonds == 1 }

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
