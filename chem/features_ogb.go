package chem

// OGB gives the nine atom and three bond columns of OGB's smiles2graph, with atoms and bonds in RDKit's order.
// Its chiral tag follows the order of writing, so two spellings of one molecule may differ.
var OGB = &Featuriser{
	name:      "ogb",
	atomSizes: []int{119, 5, 12, 12, 10, 6, 6, 2, 2},
	bondSizes: []int{5, 6, 2},
	view:      func(m *Molecule) *Molecule { return m },
	atomRow:   ogbAtomRow,
	bondRow:   ogbBondRow,
}

var shapeHybridisations = [...]hybridisation{squarePlanar: otherHybridisation, bipyramidal: sp3d, octahedral: sp3d2}

func ogbAtomRow(row []int32, a *atom) {
	sharedColumns(row, a)
	hybridisation := a.hybridisation
	row[1] = flag(a.winding == clockwise) + 2*flag(a.winding == anticlockwise)
	if a.taggedSP3 {
		hybridisation = sp3
	} else if a.shape != 0 {
		row[1], hybridisation = 4, shapeHybridisations[a.shape]
	}
	row[6] = place(int(hybridisation), int(sp), int(sp3d2))
	row[8] = flag(a.inRing())
}

var ogbBondTypes = [...]int32{
	singleBond: 0, doubleBond: 1, tripleBond: 2, aromaticBond: 3,
	unspecifiedBond: 4, quadrupleBond: 4, dativeBond: 4, zeroBond: 4, hydrogenBond: 4,
}

func ogbBondRow(row []int32, b *bond) {
	row[2] = flag(b.conjugated)
	row[0] = ogbBondTypes[b.perceivedOrder()]
	row[1] = flag(b.label == labelZ) + 2*flag(b.label == labelE) + 5*flag(b.either)
}
