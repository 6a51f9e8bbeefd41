package chem

import (
	"fmt"
	"slices"
)

// Graph is a molecule as rows of codes. Featurise reuses its memory.
type Graph struct {
	Atoms, Bonds int
	AtomCodes    []int32 // [Atoms, len(AtomSizes())]
	BondCodes    []int32 // [Bonds, len(BondSizes())]
	Ends         []int32 // [Bonds, 2]: each bond once
}

// Featuriser is one way of turning molecules into codes. Models record its name,
// so the meaning of a name never changes. It is safe for concurrent use.
type Featuriser struct {
	name                 string
	atomSizes, bondSizes []int
	view                 func(*Molecule) *Molecule
	atomRow              func(row []int32, a *atom)
	bondRow              func(row []int32, b *bond)
}

// FeaturiserNamed returns Default or OGB.
func FeaturiserNamed(name string) (*Featuriser, error) {
	for _, f := range []*Featuriser{Default, OGB} {
		if f.name == name {
			return f, nil
		}
	}
	return nil, fmt.Errorf("unknown features %q; choose %s or %s", name, Default.name, OGB.name)
}

// Name is "default" or "ogb".
func (f *Featuriser) Name() string { return f.name }

// AtomSizes returns how many codes each atom column has. The first column is the element: see ElementSymbol.
func (f *Featuriser) AtomSizes() []int { return slices.Clone(f.atomSizes) }

// BondSizes returns how many codes each bond column has.
func (f *Featuriser) BondSizes() []int { return slices.Clone(f.bondSizes) }

// Featurise overwrites dst with the molecule's codes.
func (f *Featuriser) Featurise(dst *Graph, m *Molecule) {
	m = f.view(m)
	atomWidth, bondWidth := len(f.atomSizes), len(f.bondSizes)
	dst.Atoms, dst.Bonds = len(m.atoms), len(m.bonds)
	dst.AtomCodes, dst.BondCodes = resized(dst.AtomCodes, dst.Atoms*atomWidth), resized(dst.BondCodes, dst.Bonds*bondWidth)
	dst.Ends = resized(dst.Ends, 2*dst.Bonds)
	for i := range m.atoms {
		f.atomRow(dst.AtomCodes[i*atomWidth:], &m.atoms[i])
	}
	for i := range m.bonds {
		b := &m.bonds[i]
		f.bondRow(dst.BondCodes[i*bondWidth:], b)
		dst.Ends[2*i], dst.Ends[2*i+1] = b.from, b.to
	}
}

// ElementSymbol names a code of the first atom column, which for both featurisers is the
// atomic number less 1, as in OGB. The last code, 118, is a wildcard: "*".
func ElementSymbol(code int32) string {
	if code < 0 || code >= oganesson {
		return elements[wildcard].symbol
	}
	return elements[code+1].symbol
}

// place codes the values from lowest to highest in order, and all others after them.
func place(value, lowest, highest int) int32 {
	return int32(min(uint(value-lowest), uint(highest-lowest+1)))
}

func flag(set bool) int32 { return int32(oneIf(set)) }

// sharedColumns fills columns 0, 2 to 5 and 7, which both featurisers have.
func sharedColumns(row []int32, a *atom) {
	row[7] = flag(a.aromatic)
	row[0] = place(int(a.element), hydrogen, oganesson)
	row[2] = place(a.totalDegree(), 0, 10)
	row[3] = place(int(a.charge), -5, 5)
	row[4] = place(a.hydrogens(), 0, 8)
	row[5] = place(int(a.radicals), 0, 4)
}
