package chem

// separateCharges rewrites the usual hypervalent drawings, such as N(=O)=O, with charges.
func (m *Molecule) separateCharges() {
	for a := range m.atomCount() {
		at := &m.atoms[a]
		if at.halfOrders() <= 2*at.kind().usualValence()-2*int(at.explicitH) || at.charge != 0 {
			continue
		}
		switch at.element {
		case nitrogen:
			if at.drawnValence() == 5 && !m.polarise(a, doubleBond, oxygen) {
				m.polarise(a, tripleBond, nitrogen)
			}
		case phosphorus:
			if at.degree == 3 && at.drawnValence() == 5 && m.isYlide(a) {
				m.polarise(a, doubleBond, oxygen)
			}
		case chlorine, bromine, iodine:
			if valence := at.drawnValence(); (valence == 3 || valence == 5 || valence == 7) && m.onlyOxygenAround(a) {
				for m.polarise(a, doubleBond, oxygen) {
				}
			}
		}
	}
}

// polarise moves one pair of a bond of that order onto a neutral neighbour of that element, if there is one.
func (m *Molecule) polarise(a int32, order bondOrder, element uint8) bool {
	for _, l := range m.around(a) {
		if b, other := &m.bonds[l.bond], &m.atoms[l.atom]; b.order == order && other.element == element && other.charge == 0 {
			b.order--
			other.charge--
			m.atoms[a].charge++
			m.sumBonds()
			return true
		}
	}
	return false
}

// isYlide reports a double bond to a carbon or nitrogen that has further neighbours.
func (m *Molecule) isYlide(a int32) bool {
	for _, l := range m.around(a) {
		other := &m.atoms[l.atom]
		if m.bonds[l.bond].order == doubleBond && other.degree >= 2 && (other.element == carbon || other.element == nitrogen) {
			return true
		}
	}
	return false
}

func (m *Molecule) onlyOxygenAround(a int32) bool {
	for _, l := range m.around(a) {
		if m.atoms[l.atom].element != oxygen {
			return false
		}
	}
	return true
}

// makeMetalBondsDative relieves each ligand atom that has too many bonds of one single bond to a metal.
func (m *Molecule) makeMetalBondsDative() {
	hasMetal := false
	for i := range m.atoms {
		hasMetal = hasMetal || m.atoms[i].kind().metal
	}
	if !hasMetal {
		return
	}
	for a := range m.atomCount() {
		if !m.isOverfullLigand(a) {
			continue
		}
		best, bestClaim := link{atom: -1}, 0
		for _, l := range m.around(a) {
			if m.atoms[l.atom].kind().metal && m.bonds[l.bond].order == singleBond {
				if claim := m.claimToPair(l.atom); best.atom < 0 || claim >= bestClaim {
					best, bestClaim = l, claim
				}
			}
		}
		if best.atom >= 0 {
			b := &m.bonds[best.bond]
			b.from, b.to, b.order = a, best.atom, dativeBond
			m.sumBonds()
		}
	}
}

func (m *Molecule) isOverfullLigand(a int32) bool {
	at := &m.atoms[a]
	switch at.element {
	case hydrogen, helium, fluorine, neon:
		return false
	}
	if at.kind().metal {
		return false
	}
	most, valence := elements[at.isoelectronic()].highestValence(), at.drawnValence()
	return most > 0 && (valence > most || valence == most && at.aromatic && at.totalDegree() == 4)
}

// claimToPair is highest for the metal with the fewest dative bonds, then the most neighbours, then the heaviest.
func (m *Molecule) claimToPair(metal int32) int {
	dative := 0
	for _, l := range m.around(metal) {
		dative += oneIf(m.bonds[l.bond].order == dativeBond)
	}
	return -dative<<16 + int(m.atoms[metal].degree)<<8 + int(m.atoms[metal].element)
}
