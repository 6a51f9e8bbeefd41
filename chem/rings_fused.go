package chem

import (
	"cmp"
	"math/bits"
	"slices"
)

// fusedSystem is the state of Vismara's algorithm on one system of rings. Every relevant
// cycle is two shortest paths from its first branching atom, joined by one bond or two;
// cycles that differ only in the choice of those paths are a family, and relevant together.
type fusedSystem struct {
	// By bond: outside, inside, or the bit that stands for a closing bond in a cycle's vector.
	bit []int32
	// By atom: 1 + its place among the roots, or 0; and the root's neighbour that its path starts with.
	rootNumber, branch []int32
	roots              []int32

	families []family
	words    int // in a vector
	vectors  []uint64
	basis    []basisRow
	path     []link
}

const (
	outsideSystem = -2
	insideSystem  = -1
)

type family struct {
	root, length, vector int32
	// Its paths end at left.atom and right.atom. An odd ring has no apex, and one joining bond.
	left, right link
	apex        int32
}

type basisRow struct{ vector, pivot int32 }

// smallRingRadius bounds a first search, which is enough for all but macrocycles.
const smallRingRadius = 3

func (f *ringFinder) findFusedRings(leader int32) {
	s, rank := &f.fused, int(f.cycles[leader].members)
	if !f.m.work.budget.spend(len(f.m.atoms) + len(f.m.bonds)) {
		return
	}
	f.markSystem(leader)
	s.words = (rank + 63) / 64
	for _, radius := range [2]int32{smallRingRadius, MaxAtoms} {
		s.families, s.vectors = s.families[:0], s.vectors[:0]
		for _, root := range s.roots {
			if f.m.work.budget.spent() {
				return
			}
			f.search(root, radius)
			f.collectFamilies(root)
		}
		if f.keepRelevant(rank) {
			break
		}
	}

	slices.SortStableFunc(s.families, func(a, b family) int { return cmp.Compare(a.root, b.root) })
	radius := int32(0)
	for _, fam := range s.families {
		radius = max(radius, fam.length/2)
	}
	for i, fam := range s.families {
		if f.m.work.budget.spent() {
			return
		}
		if i == 0 || fam.root != s.families[i-1].root {
			f.search(fam.root, radius)
		}
		s.path = append(s.path[:0], link{fam.root, fam.left.bond})
		if fam.apex >= 0 {
			s.path = append(s.path, link{fam.apex, fam.right.bond})
		}
		f.addFamily(fam.left.atom, fam.right.atom)
	}
}

// markSystem marks the system's bonds, and takes its branching atoms for roots.
func (f *ringFinder) markSystem(leader int32) {
	m, s := f.m, &f.fused
	s.bit, s.roots = resized(s.bit, len(m.bonds)), s.roots[:0]
	s.rootNumber, s.branch = zeroed(s.rootNumber, len(m.atoms)), zeroed(s.branch, len(m.atoms))
	bondsAt, nextBit := s.branch, int32(0) // no search needs branch yet
	for i, c := range f.cycleOf {
		if s.bit[i] = outsideSystem; c < 0 || f.cycles[c].leader != leader {
			continue
		}
		if s.bit[i] = insideSystem; f.cycles[c].closingBond == int32(i) {
			s.bit[i] = nextBit
			nextBit++
		}
		for _, a := range [2]int32{m.bonds[i].from, m.bonds[i].to} {
			if bondsAt[a]++; bondsAt[a] == 3 {
				s.roots = append(s.roots, a)
				s.rootNumber[a] = int32(len(s.roots))
			}
		}
	}
	f.depth, f.queue = filled(f.depth, len(m.atoms), -1), f.queue[:0]
}

// search finds shortest paths within the system that avoid earlier roots.
func (f *ringFinder) search(root, radius int32) {
	s, queue, depth := &f.fused, f.queue, f.depth
	for _, a := range queue {
		depth[a] = -1
	}
	queue, depth[root], s.branch[root] = append(queue[:0], root), 0, root
	for head := 0; head < len(queue) && depth[queue[head]] < radius; head++ {
		a := queue[head]
		for _, l := range f.m.around(a) {
			if s.bit[l.bond] == outsideSystem || depth[l.atom] >= 0 {
				continue
			}
			if number := s.rootNumber[l.atom]; number != 0 && number < s.rootNumber[root] {
				continue
			}
			depth[l.atom], f.parent[l.atom], queue = depth[a]+1, link{a, l.bond}, append(queue, l.atom)
			if s.branch[l.atom] = s.branch[a]; a == root {
				s.branch[l.atom] = l.atom
			}
		}
		f.m.work.budget.spend(2 * int(f.m.atoms[a].degree))
	}
	f.queue = queue
}

// descends reports whether a link of atom a leads one step towards the root.
func (f *ringFinder) descends(a int32, l link) bool {
	return f.depth[l.atom] == f.depth[a]-1 && f.fused.bit[l.bond] != outsideSystem
}

func (f *ringFinder) collectFamilies(root int32) {
	s := &f.fused
	for _, a := range f.queue[1:] {
		links := f.m.around(a)
		for i, l := range links {
			if f.depth[l.atom] == f.depth[a] {
				if l.atom < a && s.bit[l.bond] != outsideSystem {
					f.addCandidate(family{root: root, length: 2*f.depth[a] + 1, left: l, right: link{a, l.bond}, apex: -1})
				}
			} else if f.descends(a, l) {
				for _, other := range links[:i] {
					if f.descends(a, other) {
						f.addCandidate(family{root: root, length: 2 * f.depth[a], left: l, right: other, apex: a})
					}
				}
			}
		}
	}
}

// addCandidate records a family with one member's vector, unless its two paths meet before the root.
func (f *ringFinder) addCandidate(fam family) {
	s := &f.fused
	if !f.m.work.budget.spend(1) || s.branch[fam.left.atom] == s.branch[fam.right.atom] {
		return
	}
	f.m.work.budget.spend(int(fam.length) + storageCost*(s.words+4))
	fam.vector = int32(len(s.vectors))
	s.vectors = slices.Grow(s.vectors, s.words)[:len(s.vectors)+s.words]
	vector := s.vector(fam.vector)
	clear(vector)
	for _, l := range [2]link{fam.left, fam.right} {
		for ; ; l = f.parent[l.atom] {
			if bit := s.bit[l.bond]; bit >= 0 {
				vector[bit/64] |= 1 << (bit % 64)
			}
			if l.atom == fam.root {
				break
			}
		}
	}
	s.families = append(s.families, fam)
}

func (s *fusedSystem) vector(at int32) []uint64 { return s.vectors[at : int(at)+s.words] }

// keepRelevant drops the families that are sums of shorter cycles, and reports whether the rest span the system.
func (f *ringFinder) keepRelevant(rank int) bool {
	s := &f.fused
	slices.SortFunc(s.families, func(a, b family) int { return cmp.Compare(a.length, b.length) })
	kept, shorter, length := s.families[:0], 0, int32(0)
	s.basis = s.basis[:0]
	for _, fam := range s.families {
		if fam.length > length {
			shorter, length = len(s.basis), fam.length
		}
		if shorter == rank || !f.m.work.budget.spend(len(s.basis)) {
			break
		}
		if f.reduce(fam.vector, s.basis[:shorter]) < 0 {
			continue
		}
		kept = append(kept, fam)
		if pivot := f.reduce(fam.vector, s.basis[shorter:]); pivot >= 0 {
			s.basis = append(s.basis, basisRow{fam.vector, pivot})
		}
	}
	s.families = kept
	return len(s.basis) == rank
}

// reduce eliminates the rows from a vector, and returns a bit that is left, or -1.
func (f *ringFinder) reduce(at int32, rows []basisRow) int32 {
	s := &f.fused
	vector := s.vector(at)
	for _, row := range rows {
		if vector[row.pivot/64]>>(row.pivot%64)&1 != 0 {
			for i, word := range s.vector(row.vector) {
				vector[i] ^= word
			}
			f.m.work.budget.spend(s.words)
		}
	}
	for i, word := range vector {
		if word != 0 {
			return int32(64*i + bits.TrailingZeros64(word))
		}
	}
	return -1
}

// addFamily completes the path in every way: from a down to the root, then from next, if that is not -1.
func (f *ringFinder) addFamily(a, next int32) {
	s := &f.fused
	switch {
	case f.m.work.budget.spent():
	case f.depth[a] > 0:
		for _, l := range f.m.around(a) {
			if f.descends(a, l) {
				s.path = append(s.path, link{a, l.bond})
				f.addFamily(l.atom, next)
				s.path = s.path[:len(s.path)-1]
			}
		}
	case next >= 0:
		f.addFamily(next, -1)
	default:
		f.addRing(s.path)
	}
}
