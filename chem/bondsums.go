package chem

// bondSums totals an atom's bonds, a byte for each count, so that one addition updates them all.
type bondSums uint32

const (
	oneSigma bondSums = 1 << (8 * iota)
	onePi
	oneAromatic
)

func (s bondSums) sigmaBonds() int    { return int(uint8(s)) } // those that add to its valence
func (s bondSums) piBonds() int       { return int(uint8(s >> 8)) }
func (s bondSums) aromaticBonds() int { return int(uint8(s >> 16)) }
func (s bondSums) halfOrders() int    { return 2*(s.sigmaBonds()+s.piBonds()) + s.aromaticBonds() }

// sumsByOrder is what a bond adds to its second atom, and unless it is dative to its first.
var sumsByOrder = [...]bondSums{
	singleBond: oneSigma, doubleBond: oneSigma + onePi, tripleBond: oneSigma + 2*onePi, quadrupleBond: oneSigma + 3*onePi,
	aromaticBond: oneSigma + oneAromatic, dativeBond: oneSigma, hydrogenBond: 0,
}

// sumBonds must follow any change to the bonds' orders.
func (m *Molecule) sumBonds() {
	atoms := m.atoms
	for i := range atoms {
		atoms[i].bondSums = 0
	}
	for i := range m.bonds {
		b := &m.bonds[i]
		atoms[b.to].bondSums += sumsByOrder[b.order]
		if b.order != dativeBond {
			atoms[b.from].bondSums += sumsByOrder[b.order]
		}
	}
}
