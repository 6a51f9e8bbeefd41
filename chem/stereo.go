package chem

// stereoLabel names a configuration in a way that does not depend on the order of the atoms.
type stereoLabel uint8

// Labels of atoms. The relative ones are the same in a mirror image, like r and s.
const (
	labelS stereoLabel = iota + 1
	labelR
	labelRelativeS
	labelRelativeR
)

// Labels of double bonds.
const (
	labelE stereoLabel = iota + 1
	labelZ
)

// smallestTransRing is the smallest ring in which a double bond has a geometry to state.
const smallestTransRing = 8

// perceiveStereo labels the stereocentres and double bonds, and drops the marks that mean nothing.
func (m *Molecule) perceiveStereo() {
	marked := false
	for a := range m.atomCount() {
		at := &m.atoms[a]
		at.label, marked = 0, marked || at.winding != 0
	}
	for i := range m.bonds {
		b := &m.bonds[i]
		if b.label = 0; b.geometry == 0 && !b.either {
			continue
		}
		if b.perceivedOrder() != doubleBond || b.inRing() && b.smallestRing < smallestTransRing || min(m.atoms[b.from].degree, m.atoms[b.to].degree) < 2 {
			b.geometry, b.either = 0, false
		}
		if b.either {
			b.geometry = 0
		}
		marked = marked || b.geometry != 0
	}
	if !marked {
		return
	}

	p := &m.work.priorities
	for p.start(m); ; p.restart() {
		labelled, tied := m.labelByPriority()
		for tied && p.refine() {
			var more bool
			more, tied = m.labelByPriority()
			labelled = labelled || more
		}
		if !tied || !labelled || m.work.budget.spent() {
			break
		}
	}
	for i := range m.bonds {
		if b := &m.bonds[i]; b.label == 0 {
			b.geometry = 0
		}
	}
	m.labelRingStereo()
}

// labelByPriority labels what the present ranks allow, and reports whether any ties are left.
func (m *Molecule) labelByPriority() (labelled, tied bool) {
	p := &m.work.priorities
	for a := range m.atomCount() {
		at := &m.atoms[a]
		if at.winding == 0 || at.label != 0 {
			continue
		}
		turn := m.windingByRank(a, p.compare)
		if turn == 0 {
			tied = true
		} else if m.canBeStereocentre(a) {
			at.label, labelled = labelS+stereoLabel(oneIf(turn == clockwise)), true
		}
	}
	for i := range m.bonds {
		b := &m.bonds[i]
		if b.geometry == 0 || b.label != 0 {
			continue
		}
		if sides := b.geometry * m.sideOfHighest(b.from, int32(i)) * m.sideOfHighest(b.to, int32(i)); sides == 0 {
			tied = true
		} else {
			b.label, labelled = labelE+stereoLabel(oneIf(sides == sameSide)), true
		}
	}
	return labelled, tied
}

// windingByRank is the turn from highest to lower neighbours, with the lowest behind; 0 if two tie.
func (m *Molecule) windingByRank(a int32, compare func(a, b int32) int) winding {
	links, swaps := m.around(a), 0
	for i, first := range links {
		for _, second := range links[i+1:] {
			if !m.bonds[first.bond].holds(a) || !m.bonds[second.bond].holds(a) {
				continue
			}
			order := compare(first.atom, second.atom)
			if order == 0 {
				return 0
			}
			swaps += oneIf(order < 0)
		}
	}
	return m.atoms[a].winding.swapped(swaps)
}

// sideOfHighest relates the higher substituent of a double bond's atom to its first; 0 if they tie.
func (m *Molecule) sideOfHighest(a, double int32) geometry {
	others, count := m.substituents(a, double)
	if count < 2 {
		return geometry(count)
	}
	return geometry(m.work.priorities.compare(others[0].atom, others[1].atom))
}

// canBeStereocentre reports whether the atom would hold its configuration, given different neighbours.
func (m *Molecule) canBeStereocentre(a int32) bool {
	at := &m.atoms[a]
	bonds, hydrogens := m.heldBonds(a), at.hydrogens()
	switch {
	case bonds+hydrogens > 4 || bonds+hydrogens < 3 || hydrogens > 1:
		return false
	case bonds == 4 || at.element == phosphorus || at.element == arsenic:
		return true
	case bonds < 3:
		return false
	case hydrogens == 1:
		for _, l := range m.around(a) {
			if other := &m.atoms[l.atom]; other.element == hydrogen && other.isotope == 0 {
				return false
			}
		}
		return true
	case at.element == nitrogen:
		return at.hybridisation == sp3 && !at.conjugated && m.cannotInvert(a)
	}
	return (at.element == sulfur || at.element == selenium) && (at.valence == 4 || at.valence == 3 && at.charge == 1)
}

func (m *Molecule) cannotInvert(nitrogen int32) bool {
	return m.atoms[nitrogen].smallestRing == 3 || m.isBridgehead(nitrogen)
}
