package chem

// ScaffoldKey returns the key of the molecule's Murcko scaffold: its rings, the chains between them,
// and the atoms on those by a double bond. Stereochemistry counts, as in OGB's scaffold split.
// A molecule with no ring has the zero key.
func (m *Molecule) ScaffoldKey() (key Key, hasRing bool) {
	source, scaffold := m.plain, &m.work.scaffold
	keep, hasRing := source.scaffoldAtoms()
	if !hasRing {
		return Key{}, false
	}
	scaffold.copyFrom(source)
	for a := range source.atomCount() {
		for _, l := range source.around(a) {
			if keep[a] && !keep[l.atom] {
				scaffold.loseNeighbour(a)
			}
		}
	}
	scaffold.keepOnly(keep)
	for a := range scaffold.atomCount() {
		// RDKit does not check a scaffold either; an atom that fails just gets no more hydrogens.
		_ = scaffold.atoms[a].assignValence()
	}
	// Losing side chains may make a stereocentre's branches alike.
	m.work.budget = MaxWork
	scaffold.findRings()
	scaffold.perceiveStereo()
	return scaffold.hash(), true
}

// loseNeighbour frees an atom to take hydrogens, and forgets its stereochemistry.
func (m *Molecule) loseNeighbour(a int32) {
	at := &m.atoms[a]
	at.winding, at.fixedH, at.explicitH = 0, false, 0
	for _, l := range m.around(a) {
		m.bonds[l.bond].geometry = 0
	}
}

// scaffoldAtoms peels off chain ends until only rings and linkers are left.
func (m *Molecule) scaffoldAtoms() (keep []bool, hasRing bool) {
	w := m.work
	w.keep, w.counts, w.queue = filled(w.keep, len(m.atoms), true), resized(w.counts, len(m.atoms)), w.queue[:0]
	for a := range m.atomCount() {
		hasRing = hasRing || m.atoms[a].inRing()
		if w.counts[a] = int32(m.atoms[a].degree); w.counts[a] <= 1 {
			w.queue = append(w.queue, a)
		}
	}
	for head := 0; head < len(w.queue); head++ {
		w.keep[w.queue[head]] = false
		for _, l := range m.around(w.queue[head]) {
			if w.counts[l.atom]--; w.counts[l.atom] == 1 {
				w.queue = append(w.queue, l.atom)
			}
		}
	}
	w.queue = w.queue[:0]
	for i := range m.bonds {
		if b := &m.bonds[i]; b.order == doubleBond && w.keep[b.from] != w.keep[b.to] {
			w.queue = append(w.queue, b.from, b.to)
		}
	}
	for _, a := range w.queue {
		w.keep[a] = true
	}
	return w.keep, hasRing
}
