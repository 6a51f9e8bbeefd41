package chem

import "slices"

// RDKit's bounds on the unions of rings that it tries.
const (
	largestFusedRing = 24
	mostFusedRings   = 6
)

// What an atom gives to a ring, besides 0, 1 or 2 electrons.
const (
	breaksAromaticity = -1
	oneOrTwoElectrons = 3 // a wildcard
)

// aromaticity applies Hückel's rule to each ring, then to unions of rings that are fused along single edges.
type aromaticity struct {
	m          *Molecule
	electrons  []int8  // by atom
	candidates []int32 // rings

	// Candidate i is fused to neighbours[start[i]:start[i+1]].
	start, neighbours []int32
	union, frontier   []int32
	reached           []bool // by candidate: in the union, beside it, or finished with
	atomUses          []int8
	bondUses          []int8
}

func (m *Molecule) findAromaticRings() {
	s, rings := &m.work.aromaticity, &m.work.rings
	if rings.count() == 0 {
		return
	}
	s.m, s.electrons, s.candidates = m, resized(s.electrons, len(m.atoms)), s.candidates[:0]
	for a := range m.atomCount() {
		if m.atoms[a].inRing() {
			s.electrons[a] = m.ringElectrons(a)
		}
	}
	for r := range rings.count() {
		var sum electronSum
		possible, real := true, false
		for _, step := range rings.ring(r) {
			sum.add(s.electrons[step.atom])
			possible = possible && s.electrons[step.atom] != breaksAromaticity
			real = real || m.atoms[step.atom].element != wildcard
		}
		if !possible || !real {
			continue
		}
		if len(rings.ring(r)) <= largestFusedRing {
			s.candidates = append(s.candidates, r)
		}
		if sum.isAromatic() {
			for _, step := range rings.ring(r) {
				m.markAromatic(step.bond)
			}
		}
	}
	if len(s.candidates) > 1 && slices.ContainsFunc(s.candidates, s.unfinished) {
		s.tryUnions()
	}
}

func (m *Molecule) markAromatic(index int32) {
	b := &m.bonds[index]
	b.aromatic, m.atoms[b.from].aromatic, m.atoms[b.to].aromatic = true, true, true
}

type electronSum struct{ electrons, wildcards int }

func (s *electronSum) add(electrons int8) {
	if electrons == oneOrTwoElectrons {
		s.wildcards++
		electrons = 1
	}
	s.electrons += int(electrons)
}

func (s electronSum) isAromatic() bool {
	most := s.electrons + s.wildcards
	return s.wildcards <= 1 && (most%4 == 2 || s.electrons%4 == 2 && most >= 6)
}

// ringElectrons is what a ring atom gives to the π system.
func (m *Molecule) ringElectrons(a int32) int8 {
	at := &m.atoms[a]
	if at.element != wildcard && (at.piElectrons < 0 || !at.mayBeAromatic()) {
		return breaksAromaticity
	}
	inside, outside, robbed := 0, 0, false
	if at.piBonds() > 0 {
		for _, l := range m.around(a) {
			if b := &m.bonds[l.bond]; b.multiple() && b.inRing() {
				inside++
			} else if b.multiple() {
				outside++
				robbed = moreElectronegative(m.atoms[l.atom].element, at.element)
			}
		}
	}
	switch {
	case inside+outside > 1:
		return breaksAromaticity
	case at.element == wildcard && inside == 0:
		return oneOrTwoElectrons
	case at.element == wildcard:
		return 1
	case at.piElectrons > 1:
		return 2 - (at.piElectrons-int8(oneIf(robbed)))%2
	case outside > 0:
		return at.piElectrons * int8(oneIf(!robbed))
	case inside > 0:
		return 1
	case at.piElectrons == 1 && at.charge == 1:
		return 0
	}
	return breaksAromaticity
}

func (a *atom) mayBeAromatic() bool {
	switch {
	case a.element > argon && a.element != selenium && a.element != tellurium:
		return false
	case a.radicals > 0 && (a.element != carbon || a.charge != 0):
		return false
	case (a.element == oxygen || a.element == sulfur) && a.charge == 0 && a.degree == 2 && a.smallestRing >= 9:
		return false // a macrocyclic ether
	}
	return a.totalValence() <= elements[a.isoelectronic()].usualValence()
}

func moreElectronegative(a, b uint8) bool {
	return elements[a].outer > elements[b].outer || elements[a].outer == elements[b].outer && a < b
}

func (s *aromaticity) unfinished(ring int32) bool {
	return slices.ContainsFunc(s.m.work.rings.ring(ring), func(step link) bool { return !s.m.bonds[step.bond].aromatic })
}

// tryUnions goes through the connected sets of rings that could still make a bond aromatic, small ones first.
func (s *aromaticity) tryUnions() {
	s.findNeighbours()
	s.atomUses, s.bondUses = zeroed(s.atomUses, len(s.m.atoms)), zeroed(s.bondUses, len(s.m.bonds))
	for size := 2; size <= min(mostFusedRings, len(s.candidates)) && !s.m.work.budget.spent(); size++ {
		s.reached = zeroed(s.reached, len(s.candidates))
		for i, ring := range s.candidates {
			if s.unfinished(ring) {
				s.reached[i], s.frontier = true, s.frontier[:0]
				s.grow(int32(i), 0, size)
			}
		}
	}
}

func (s *aromaticity) findNeighbours() {
	rings := &s.m.work.rings
	s.start, s.neighbours = append(s.start[:0], 0), s.neighbours[:0]
	for _, ring := range s.candidates {
		s.bondUses = zeroed(s.bondUses, len(s.m.bonds))
		for _, step := range rings.ring(ring) {
			s.bondUses[step.bond] = 1
		}
		for j, other := range s.candidates {
			shared := int8(0)
			for _, step := range rings.ring(other) {
				shared += s.bondUses[step.bond]
			}
			if shared == 1 {
				s.neighbours = append(s.neighbours, int32(j))
				s.m.work.budget.spend(storageCost)
			}
		}
		s.start = append(s.start, int32(len(s.neighbours)))
		if !s.m.work.budget.spend(len(rings.steps)) {
			return
		}
	}
}

// grow adds a candidate to the union, then each ring of the frontier from next on. It meets every set once.
func (s *aromaticity) grow(candidate int32, next, size int) {
	s.union = append(s.union, s.candidates[candidate])
	if len(s.union) == size {
		s.tryUnion()
	} else {
		before := len(s.frontier)
		for _, other := range s.neighbours[s.start[candidate]:s.start[candidate+1]] {
			if !s.reached[other] {
				s.reached[other], s.frontier = true, append(s.frontier, other)
			}
		}
		s.m.work.budget.spend(int(s.start[candidate+1] - s.start[candidate]))
		for i := next; i < len(s.frontier) && !s.m.work.budget.spent(); i++ {
			s.grow(s.frontier[i], i+1, size)
		}
		for _, other := range s.frontier[before:] {
			s.reached[other] = false
		}
		s.frontier = s.frontier[:before]
	}
	s.union = s.union[:len(s.union)-1]
}

// tryUnion counts the atoms on the union's rim, and marks the rim's bonds.
func (s *aromaticity) tryUnion() {
	rings := &s.m.work.rings
	for _, ring := range s.union {
		for _, step := range rings.ring(ring) {
			s.atomUses[step.atom]++
			s.bondUses[step.bond]++
		}
		s.m.work.budget.spend(len(rings.ring(ring)))
	}
	var sum electronSum
	for _, ring := range s.union {
		for _, step := range rings.ring(ring) {
			if uses := s.atomUses[step.atom]; uses == 1 || uses == 2 {
				sum.add(s.electrons[step.atom])
			}
			s.atomUses[step.atom] = 0
		}
	}
	aromatic := sum.isAromatic()
	for _, ring := range s.union {
		for _, step := range rings.ring(ring) {
			if aromatic && s.bondUses[step.bond] == 1 {
				s.m.markAromatic(step.bond)
			}
			s.bondUses[step.bond] = 0
		}
	}
}
