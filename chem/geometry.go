package chem

// substituents returns the other neighbours of atom a of a double bond, if it has one or two.
func (m *Molecule) substituents(a, double int32) (others [2]link, count int) {
	if links := m.around(a); len(links) <= 3 {
		for _, l := range links {
			if l.bond != double {
				others[count] = l
				count++
			}
		}
	}
	return others, count
}

// geometryFromSlopes reads the slashes of a SMILES.
func (m *Molecule) geometryFromSlopes() {
	for i := range m.bonds {
		if b := &m.bonds[i]; b.order == doubleBond {
			b.geometry = geometry(m.sideOfFirst(b.from, int32(i)) * m.sideOfFirst(b.to, int32(i)))
		}
	}
}

// sideOfFirst is +1 if a's first substituent is above the double bond and -1 if below; 0 if unmarked or contradicted.
func (m *Molecule) sideOfFirst(a, double int32) int8 {
	others, count := m.substituents(a, double)
	var sides [2]int8
	for i, l := range others[:count] {
		b := &m.bonds[l.bond]
		if sides[i] = b.slope; b.to == a {
			sides[i] = -b.slope
		}
	}
	return max(-1, min(1, sides[0]-sides[1]))
}
