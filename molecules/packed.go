package molecules

import (
	"encoding/binary"
	"slices"

	"github.com/graphfold/graphfold/chem"
	"github.com/graphfold/graphfold/graph"
)

// Packed holds featurised molecules in a few bytes for each atom. A file is kept
// so until its size is known, since a graph.Set that grows takes twice its final memory.
type Packed struct {
	featuriser           *chem.Featuriser
	atomKinds, bondKinds *graph.Interner
	atomWidth, bondWidth int

	numbers             []byte // varints: a molecule's atoms and bonds, each atom's kind, and each bond's ends and kind
	count, atoms, bonds int
	scratch             chem.Graph
}

// Reset empties p, and keeps its memory.
func (p *Packed) Reset(f *chem.Featuriser) {
	*p = Packed{featuriser: f, atomWidth: len(f.AtomSizes()), bondWidth: len(f.BondSizes()), numbers: p.numbers[:0], scratch: p.scratch}
	p.atomKinds, p.bondKinds = graph.NewInterner(p.atomWidth, 0), graph.NewInterner(p.bondWidth, 0)
}

// Add featurises a molecule.
func (p *Packed) Add(m *chem.Molecule) {
	g := &p.scratch
	p.featuriser.Featurise(g, m)
	put := func(n int32) { p.numbers = binary.AppendUvarint(p.numbers, uint64(n)) }
	put(int32(g.Atoms))
	put(int32(g.Bonds))
	for a := range g.Atoms {
		put(p.atomKinds.Kind(g.AtomCodes[a*p.atomWidth:][:p.atomWidth], nil))
	}
	for b := range g.Bonds {
		put(g.Ends[2*b])
		put(g.Ends[2*b+1])
		put(p.bondKinds.Kind(g.BondCodes[b*p.bondWidth:][:p.bondWidth], nil))
	}
	p.count, p.atoms, p.bonds = p.count+1, p.atoms+g.Atoms, p.bonds+g.Bonds
}

// AddEmpty holds the place of a molecule that could not be read.
func (p *Packed) AddEmpty() { p.numbers, p.count = append(p.numbers, 0, 0), p.count+1 }

func (p *Packed) clone() *Packed {
	c := *p
	c.numbers, c.scratch = slices.Clone(p.numbers), chem.Graph{}
	return &c
}

// each yields every molecule, with its bonds listed once. Kinds are those of p's own tables.
func (p *Packed) each(yield func(atoms []int32, bonds []graph.Edge) bool) {
	rest := p.numbers
	get := func() int32 {
		n, length := binary.Uvarint(rest)
		rest = rest[length:]
		return int32(n)
	}
	var atoms []int32
	var bonds []graph.Edge
	for range p.count {
		atomCount, bondCount := get(), get()
		atoms, bonds = atoms[:0], bonds[:0]
		for range atomCount {
			atoms = append(atoms, get())
		}
		for range bondCount {
			bonds = append(bonds, graph.Edge{From: get(), To: get(), Kind: get()})
		}
		if !yield(atoms, bonds) {
			return
		}
	}
}

// Unpack overwrites set with the molecules of one or more parts, in its own memory if that suffices.
func Unpack(set *graph.Set, parts ...*Packed) {
	count, atoms, bonds := sizeOf(parts)
	*set = graph.Set{
		NodeStart: append(slices.Grow(set.NodeStart[:0], count+1), 0), InStart: append(slices.Grow(set.InStart[:0], atoms+1), 0),
		NodeKind: slices.Grow(set.NodeKind[:0], atoms), Source: slices.Grow(set.Source[:0], 2*bonds), EdgeKind: slices.Grow(set.EdgeKind[:0], 2*bonds),
	}
	set.NodeFeatures, set.EdgeFeatures, _ = unpack(parts, func(atoms []int32, edges []graph.Edge) error {
		set.Append(atoms, edges)
		return nil
	})
}

func sizeOf(parts []*Packed) (count, atoms, bonds int) {
	for _, p := range parts {
		count, atoms, bonds = count+p.count, atoms+p.atoms, bonds+p.bonds
	}
	return count, atoms, bonds
}

// unpack gives use each molecule, with its bonds in both directions, and returns the tables of all their kinds.
func unpack(parts []*Packed, use func(atoms []int32, edges []graph.Edge) error) (atomRows, bondRows graph.Features, err error) {
	atomKinds, bondKinds := graph.NewInterner(parts[0].atomWidth, 0), graph.NewInterner(parts[0].bondWidth, 0)
	var edges []graph.Edge
	for _, p := range parts {
		atomKind, bondKind := merge(atomKinds, p.atomKinds), merge(bondKinds, p.bondKinds)
		for atoms, bonds := range p.each {
			for a, kind := range atoms {
				atoms[a] = atomKind[kind]
			}
			edges = edges[:0]
			for _, b := range bonds {
				edges = append(edges, graph.Edge{From: b.From, To: b.To, Kind: bondKind[b.Kind]}, graph.Edge{From: b.To, To: b.From, Kind: bondKind[b.Kind]})
			}
			if err := use(atoms, edges); err != nil {
				return atomRows, bondRows, err
			}
		}
	}
	return atomKinds.Features(), bondKinds.Features(), nil
}

// merge returns the number in all of each of a part's kinds.
func merge(all, part *graph.Interner) []int32 {
	rows := part.Features()
	kinds := make([]int32, rows.Kinds)
	for kind := range kinds {
		kinds[kind] = all.Kind(rows.Row(kind))
	}
	return kinds
}
