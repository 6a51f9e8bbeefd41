package chem

// removeHydrogens turns hydrogen atoms into counts, but for those that RDKit keeps.
func (m *Molecule) removeHydrogens() {
	m.foldHydrogens(func(toHydrogen, double *bond) bool { return toHydrogen.slope != 0 || double.geometry != 0 })
}

// foldHydrogens keeps the only substituent on a double bond's atom if showsGeometry says so.
func (m *Molecule) foldHydrogens(showsGeometry func(toHydrogen, double *bond) bool) (changed bool) {
	if !m.hasHydrogenAtoms() {
		return false
	}
	keep := filled(m.work.keep, len(m.atoms), true)
	m.work.keep = keep
	for h := range m.atomCount() {
		if at := &m.atoms[h]; at.element != hydrogen || at.degree != 1 || at.isotope != 0 || at.charge == -1 {
			continue
		}
		l := m.around(h)[0]
		host := &m.atoms[l.atom]
		if host.element <= hydrogen || host.shape != 0 {
			continue
		}
		if others, count := m.substituents(l.atom, l.bond); count == 1 {
			if other := &m.bonds[others[0].bond]; other.order == doubleBond && showsGeometry(&m.bonds[l.bond], other) {
				continue
			}
		}
		host.explicitH++
		keep[h], changed = false, true
	}
	if changed {
		m.keepOnly(keep)
	}
	return changed
}

func (m *Molecule) hasHydrogenAtoms() bool {
	for i := range m.atoms {
		if m.atoms[i].element == hydrogen {
			return true
		}
	}
	return false
}
