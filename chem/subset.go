package chem

// copyFrom makes m a molecule of its own that equals source.
func (m *Molecule) copyFrom(source *Molecule) {
	m.atoms, m.bonds = append(m.atoms[:0], source.atoms...), append(m.bonds[:0], source.bonds...)
	m.links, m.work = append(m.links[:0], source.links...), source.work
}

// keepOnly drops the other atoms and their bonds. Windings and geometries are
// restated as if hydrogens took their places; counting those is left to the caller.
func (m *Molecule) keepOnly(keep []bool) {
	for a := range m.atomCount() {
		if at := &m.atoms[a]; at.winding != 0 {
			for i, l := range m.around(a) {
				if !keep[l.atom] {
					at.winding = at.winding.swapped(int(at.degree) - 1 - i)
				}
			}
		}
	}
	for i := range m.bonds {
		if b := &m.bonds[i]; b.geometry != 0 {
			b.geometry *= m.sideKept(b.from, int32(i), keep) * m.sideKept(b.to, int32(i), keep)
		}
	}

	renumbered := resized(m.work.renumbered, len(m.atoms))
	atoms, bonds := m.atoms[:0], m.bonds[:0]
	for i, a := range m.atoms {
		if keep[i] {
			renumbered[i], atoms = int32(len(atoms)), append(atoms, a)
		}
	}
	for _, b := range m.bonds {
		if keep[b.from] && keep[b.to] {
			b.from, b.to = renumbered[b.from], renumbered[b.to]
			bonds = append(bonds, b)
		}
	}
	m.atoms, m.bonds, m.work.renumbered = atoms, bonds, renumbered
	m.layLinks()
}

// sideKept relates the first substituent that atom a keeps to the first that it had.
func (m *Molecule) sideKept(a, double int32, keep []bool) geometry {
	others, count := m.substituents(a, double)
	switch {
	case count > 0 && keep[others[0].atom]:
		return sameSide
	case count > 1 && keep[others[1].atom]:
		return oppositeSides
	}
	return 0
}
