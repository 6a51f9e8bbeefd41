package chem

import "slices"

// derivePlain strips what RDKit keeps of the spelling: atom maps, which it lets decide priorities;
// hydrogen atoms written for a geometry that is not there; a metal's unpaired electrons, which it
// counts only in SMILES; and configurations that say nothing, which 3D coordinates always bring.
func (m *Molecule) derivePlain() {
	m.plain = m
	spelt, wound := false, false
	for i := range m.atoms {
		a := &m.atoms[i]
		spelt = spelt || a.mapNumber != 0 || a.element == hydrogen || !a.fixedH && a.kind().metal
		wound = wound || a.winding != 0
	}
	if !spelt && (!wound || len(m.idleCentres()) == 0) {
		return
	}
	plain := &m.work.plain
	plain.copyFrom(m)
	m.plain = plain
	for i := range plain.atoms {
		a := &plain.atoms[i]
		if a.mapNumber, a.shape = 0, 0; a.kind().metal {
			a.valence, a.explicitH, a.implicitH, a.fixedH = int16(a.totalValence()), uint8(a.hydrogens()), 0, true
		}
	}
	plain.assignRadicals()
	plain.assignHybridisation()
	plain.perceiveStereo()
	if plain.foldHydrogens(func(_, double *bond) bool { return double.geometry != 0 }) {
		plain.findRings()
		plain.countPiElectrons()
	}
	for _, a := range plain.idleCentres() {
		plain.atoms[a].winding = 0
	}
	plain.perceiveStereo()
}

// idleCentres lists the wound atoms whose winding picks out no stereoisomer.
func (m *Molecule) idleCentres() []int32 {
	idle, ranked := m.work.queue[:0], false
	for a := range m.atomCount() {
		if m.atoms[a].winding == 0 || m.work.budget.spent() {
			continue
		}
		if m.hasTwinOxygens(a) {
			idle = append(idle, a)
		} else if m.isInCage(a) && m.windsOnlyCage(a) {
			if p := &m.work.priorities; !ranked {
				for p.start(m); p.refine(); {
				}
				ranked = true
			}
			if m.cageIsAchiral() {
				idle = append(idle, a)
			}
		}
	}
	m.work.queue = idle
	return idle
}

// hasTwinOxygens finds the likes of a phosphate's =O and –OH, which trade places.
func (m *Molecule) hasTwinOxygens(a int32) bool {
	oxygens := 0
	for _, l := range m.around(a) {
		other := &m.atoms[l.atom]
		oxygens += oneIf(other.element == oxygen && other.degree == 1 && other.isotope == 0)
	}
	return oxygens > 1
}

// isInCage reports a bridgehead whose rings are too small for it to point inwards.
func (m *Molecule) isInCage(a int32) bool {
	return m.atoms[a].smallestRing < smallestTransRing && m.isBridgehead(a)
}

// windsOnlyCage reports whether all wound atoms of a's ring system are in cages. It leaves the system in the ring search's queue.
func (m *Molecule) windsOnlyCage(a int32) bool {
	m.measureAlongRings(a, -1)
	return !slices.ContainsFunc(m.work.ringStereo.queue, func(other int32) bool { return m.atoms[other].winding != 0 && !m.isInCage(other) })
}

// cageIsAchiral reports whether that system has no true stereocentre, as in amantadine, or two that mirror each other, as in tropane.
func (m *Molecule) cageIsAchiral() bool {
	p, count, balance := &m.work.priorities, 0, 0
	for _, a := range m.work.ringStereo.queue {
		if turn := m.windingByRank(a, p.compare); turn != 0 {
			count++
			balance += int(turn) * int(p.rank[a]+1)
		}
	}
	return count <= 2 && balance == 0
}
