package chem

import "fmt"

// Molecule is a sanitised molecule. It lives in the buffers of the Parser that
// read it, so only that parser's goroutine may use it.
type Molecule struct {
	atoms []atom
	bonds []bond
	links []link // each atom's, in the order of its bonds

	// plain is this molecule without the traces of its spelling; mostly it is this one.
	plain *Molecule
	work  *workspace
}

// Atoms counts the atoms, as RDKit would.
func (m *Molecule) Atoms() int { return len(m.atoms) }

type atom struct {
	bondSums
	firstLink int32
	mapNumber int32  // 1 + the written number; 0 without one
	ringSizes uint32 // a hash of the sizes of all its rings
	isotope   uint16
	written   uint16 // place in the input, from 0, for messages

	element   uint8
	charge    int8
	degree    uint8
	explicitH uint8
	implicitH uint8
	fixedH    bool // no implicit hydrogens may be added
	query     bool // a bond of it has a choice of orders
	radicals  uint8
	aromatic  bool

	valence       int16  // bond orders and explicit hydrogens
	smallestRing  uint16 // 0 outside rings
	conjugated    bool   // it has a conjugated bond
	piElectrons   int8
	hybridisation hybridisation
	shape         shape
	winding       winding
	label         stereoLabel
	// taggedSP3 marks four neighbours and a tetrahedral tag, which RDKit calls SP3 even if it then drops the tag.
	taggedSP3 bool
}

func (a *atom) hydrogens() int    { return int(a.explicitH) + int(a.implicitH) }
func (a *atom) totalDegree() int  { return int(a.degree) + a.hydrogens() }
func (a *atom) totalValence() int { return int(a.valence) + int(a.implicitH) }
func (a *atom) inRing() bool      { return a.smallestRing != 0 }
func (a *atom) kind() *element    { return &elements[a.element] }

// String names the atom in messages.
func (a *atom) String() string {
	if a.charge != 0 {
		return fmt.Sprintf("atom %d (%s%+d)", a.written+1, a.kind().symbol, a.charge)
	}
	return fmt.Sprintf("atom %d (%s)", a.written+1, a.kind().symbol)
}

// winding is how an atom's other neighbours turn, seen from its first. They come
// in the order of its bonds, and a hydrogen or lone pair is last. Negation mirrors it.
type winding int8

const (
	clockwise     winding = 1
	anticlockwise winding = -1
)

func (w winding) swapped(times int) winding { return w * winding(1-2*(times&1)) }

// shape is a stereo tag that is not tetrahedral.
type shape uint8

const (
	squarePlanar shape = iota + 1
	bipyramidal
	octahedral
)

func (s shape) vertices() int { return 3 + int(s) }

type bondOrder uint8

const (
	unspecifiedBond bondOrder = iota // ~ in SMILES, or a query in a MOL block
	singleBond
	doubleBond
	tripleBond
	quadrupleBond
	aromaticBond // as written: kekulisation leaves it only between atoms outside rings
	dativeBond   // from gives the pair
	zeroBond
	hydrogenBond
)

// geometry relates the first other neighbours of a double bond's two atoms. Negation swaps the sides.
type geometry int8

const (
	sameSide      geometry = 1
	oppositeSides geometry = -1
)

type bond struct {
	from, to     int32
	smallestRing uint16
	order        bondOrder // in one Kekulé structure
	aromatic     bool
	conjugated   bool
	shifting     bool // not aromatic, yet single in one Kekulé structure and double in another
	slope        int8 // +1 for / and -1 for \, read from from to to
	wedge        wedge
	geometry     geometry
	either       bool // drawn as being cis or trans, unknown which
	label        stereoLabel
}

func (b *bond) inRing() bool { return b.smallestRing != 0 }

func (b *bond) multiple() bool { return b.order >= doubleBond && b.order <= quadrupleBond }

// perceivedOrder is the bond's type as RDKit reports it: benzyne keeps its triple bond.
func (b *bond) perceivedOrder() bondOrder {
	if b.aromatic && (b.order == singleBond || b.order == doubleBond) {
		return aromaticBond
	}
	return b.order
}

// link is one of an atom's bonds, and the neighbour at its other end.
type link struct{ atom, bond int32 }

func (m *Molecule) around(a int32) []link {
	at := &m.atoms[a]
	return m.links[at.firstLink : at.firstLink+int32(at.degree)]
}

func (m *Molecule) atomCount() int32 { return int32(len(m.atoms)) }

// connect lists each atom's links, and checks the bonds that a reader made.
func (m *Molecule) connect() error {
	if len(m.bonds) > MaxBonds {
		return errTooManyBonds
	}
	for i := range m.bonds {
		from, to := &m.atoms[m.bonds[i].from], &m.atoms[m.bonds[i].to]
		if from == to {
			return fmt.Errorf("%v is bonded to itself", from)
		}
		for _, a := range [2]*atom{from, to} {
			if a.degree++; a.degree > MaxNeighbours {
				return fmt.Errorf("%v has more than the limit of %d neighbours", a, MaxNeighbours)
			}
		}
	}
	m.layLinks()
	return nil
}

// layLinks leaves room for as many links as each atom's degree, and recounts it.
func (m *Molecule) layLinks() {
	next := int32(0)
	for i := range m.atoms {
		a := &m.atoms[i]
		a.firstLink, next, a.degree = next, next+int32(a.degree), 0
	}
	m.links = resized(m.links, int(next))
	for i := range m.bonds {
		b := &m.bonds[i]
		from, to := &m.atoms[b.from], &m.atoms[b.to]
		m.links[from.firstLink+int32(from.degree)] = link{b.to, int32(i)}
		m.links[to.firstLink+int32(to.degree)] = link{b.from, int32(i)}
		from.degree++
		to.degree++
	}
	m.sumBonds()
}

// checkRepeats refuses any bond from first on that joins two atoms a second time.
func (m *Molecule) checkRepeats(first int) error {
	for i := first; i < len(m.bonds); i++ {
		b := &m.bonds[i]
		if m.bondBetween(b.from, b.to) != b {
			return fmt.Errorf("%v and %v are bonded twice", &m.atoms[b.from], &m.atoms[b.to])
		}
	}
	return nil
}

func (m *Molecule) bondBetween(a, b int32) *bond {
	for _, l := range m.around(a) {
		if l.atom == b {
			return &m.bonds[l.bond]
		}
	}
	return nil
}
