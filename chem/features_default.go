package chem

// Default gives one graph for one molecule, up to the numbering of its atoms and bonds, however it is written.
//
// Atom columns: element, stereo label, neighbours with hydrogens, charge, hydrogens, unpaired electrons,
// hybridisation, aromatic, smallest ring, isotope. Bond columns: type, E or Z, conjugated, in a ring.
var Default = &Featuriser{
	name:      "default",
	atomSizes: []int{119, 5, 12, 12, 10, 6, 7, 2, 8, 33},
	bondSizes: []int{7, 3, 2, 2},
	view:      func(m *Molecule) *Molecule { return m.plain },
	atomRow:   defaultAtomRow,
	bondRow:   defaultBondRow,
}

func defaultAtomRow(row []int32, a *atom) {
	sharedColumns(row, a)
	row[1] = int32(a.label)
	row[6] = int32(a.hybridisation)
	row[8], row[9] = 0, 0
	if a.inRing() {
		row[8] = 1 + place(int(a.smallestRing), 3, 8)
	}
	if a.isotope != 0 {
		row[9] = 1 + place(int(a.isotope)-a.kind().commonest, -15, 15)
	}
}

func defaultBondRow(row []int32, b *bond) {
	row[3] = flag(b.inRing())
	row[0] = b.defaultType()
	row[1] = int32(b.label)
	row[2] = flag(b.conjugated)
}

// defaultType adds two types to OGB's five.
func (b *bond) defaultType() int32 {
	switch {
	case b.order == dativeBond:
		return 5
	case b.shifting:
		return 6
	}
	return ogbBondTypes[b.perceivedOrder()]
}
