package chem

import (
	"cmp"
	"slices"
)

// priorities ranks atoms as RDKit's legacy stereo perception does, which approximates the
// Cahn–Ingold–Prelog rules: by element and isotope, then again and again by the neighbours' ranks.
// A later round only breaks ties, so an order once found is final.
type priorities struct {
	m      *Molecule
	rank   []int32 // by atom: how many atoms are lower
	order  []int32 // atoms, lowest first
	rounds int

	seeds []uint64
	// An atom's key, in this round, is keys[span[0]:span[1]].
	keys  []uint32
	spans [][2]int32
}

func (p *priorities) start(m *Molecule) {
	p.m, p.seeds = m, resized(p.seeds, len(m.atoms))
	for i := range m.atoms {
		a := &m.atoms[i]
		mass := 0
		if a.isotope != 0 {
			mass = int(a.isotope) - a.kind().commonest
			mass += oneIf(mass >= 0)
		}
		p.seeds[i] = uint64(a.element)<<20 | uint64(max(0, mass+512)%1024)<<10 | uint64(a.mapNumber%1024)
	}
	p.rankSeeds()
}

// restart lets the stereo labels found so far break ties.
func (p *priorities) restart() {
	m := p.m
	for a := range m.atomCount() {
		p.seeds[a] = uint64(p.rank[a])<<10 + 10*uint64(m.atoms[a].label)
		for _, l := range m.around(a) {
			p.seeds[a] += uint64(m.bonds[l.bond].label)
		}
	}
	p.rankSeeds()
}

func (p *priorities) rankSeeds() {
	const atomBits = 16
	n := len(p.seeds)
	p.rank, p.order, p.spans, p.rounds = resized(p.rank, n), resized(p.order, n), resized(p.spans, n), 0
	for a := range p.seeds {
		p.seeds[a] = p.seeds[a]<<atomBits | uint64(a)
	}
	slices.Sort(p.seeds)
	p.m.work.budget.spend(8 * n)
	rank := 0
	for i, seed := range p.seeds {
		if seed>>atomBits != p.seeds[rank]>>atomBits {
			rank = i
		}
		a := int32(seed & (1<<atomBits - 1))
		p.order[i], p.rank[a] = a, int32(rank)
	}
}

// refine runs one round, and reports whether it broke a tie.
func (p *priorities) refine() (split bool) {
	n := len(p.order)
	if p.rounds++; p.rounds > n/2+1 || p.m.work.budget.spent() {
		return false
	}
	p.keys = p.keys[:0]
	for i, a := range p.order {
		if int(p.rank[a]) != i || i+1 < n && p.rank[p.order[i+1]] == p.rank[a] {
			p.writeKey(a)
		}
	}
	p.m.work.budget.spend(n + 4*len(p.keys))

	compare := func(a, b int32) int {
		return slices.Compare(p.keys[p.spans[a][0]:p.spans[a][1]], p.keys[p.spans[b][0]:p.spans[b][1]])
	}
	var end int
	for first := 0; first < n; first = end {
		for end = first + 1; end < n && int(p.rank[p.order[end]]) == first; {
			end++
		}
		if end-first == 1 {
			continue
		}
		slices.SortFunc(p.order[first:end], compare)
		for i := first + 1; i < end; i++ {
			a, before := p.order[i], p.order[i-1]
			if p.rank[a] = p.rank[before]; compare(a, before) != 0 {
				p.rank[a], split = int32(i), true
			}
		}
	}
	return split
}

// writeKey lists the neighbours' ranks, highest first, each with its weight in half bonds, and then the hydrogens.
func (p *priorities) writeKey(a int32) {
	const weightBits = 10
	m, start := p.m, len(p.keys)
	for _, l := range m.around(a) {
		order, other := m.bonds[l.bond].perceivedOrder(), &m.atoms[l.atom]
		weight := uint32(sumsByOrder[order].halfOrders())
		if order == doubleBond && other.element == phosphorus && (other.degree == 3 || other.degree == 4) {
			weight = 1 // so that P=O does not outrank P–OR
		}
		if weight == 0 {
			continue
		}
		entry, at := uint32(p.rank[l.atom]+1)<<weightBits, start
		for at < len(p.keys) && p.keys[at]>>weightBits > entry>>weightBits {
			at++
		}
		if at < len(p.keys) && p.keys[at]>>weightBits == entry>>weightBits {
			p.keys[at] += weight
			continue
		}
		p.keys = append(p.keys, 0)
		for i := len(p.keys) - 1; i > at; i-- {
			p.keys[i] = p.keys[i-1]
		}
		p.keys[at] = entry + weight
	}
	p.keys = append(p.keys, uint32(m.atoms[a].hydrogens()))
	p.spans[a] = [2]int32{int32(start), int32(len(p.keys))}
}

// compare is positive if atom a outranks atom b.
func (p *priorities) compare(a, b int32) int { return cmp.Compare(p.rank[a], p.rank[b]) }
