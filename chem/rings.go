package chem

import "slices"

// ringFinder finds the relevant cycles: those that are not sums of shorter ones.
// Unlike a smallest set of smallest rings, they do not depend on the order of the atoms.
type ringFinder struct {
	m *Molecule
	// Ring r is steps[start[r]:start[r+1]]: each of its atoms once, and each of its bonds once.
	steps []link
	start []int32

	// A search's tree: each atom's way to the root, and its distance, or -1.
	parent []link
	depth  []int32
	queue  []int32

	// Each bond outside the spanning forest closes one cycle. Cycles that share bonds form a system.
	cycles     []cycle
	cycleSteps []link
	cycleOf    []int32 // by bond, or -1

	fused fusedSystem
}

type cycle struct {
	closingBond int32
	from, to    int32 // in cycleSteps
	leader      int32 // a cycle of the same system, or itself
	members     int32 // of a leader's system
}

func (f *ringFinder) count() int32        { return int32(len(f.start) - 1) }
func (f *ringFinder) ring(r int32) []link { return f.steps[f.start[r]:f.start[r+1]] }

func (b *bond) closesRings() bool { return b.order < dativeBond }

// findRings lists the rings in the workspace, and notes their sizes on atoms and bonds.
func (m *Molecule) findRings() {
	f := &m.work.rings
	f.m, f.steps, f.start = m, f.steps[:0], append(f.start[:0], 0)
	f.findCycles()
	for i := range f.cycles {
		switch c := &f.cycles[i]; {
		case c.leader != int32(i):
		case c.members == 1:
			f.addRing(f.cycleSteps[c.from:c.to])
		default:
			f.findFusedRings(int32(i))
		}
	}

	for i := range m.atoms {
		m.atoms[i].ringSizes = 0
	}
	for r := range f.count() {
		ring := f.ring(r)
		size, print := uint16(len(ring)), uint32(mix(uint64(len(ring))))
		for _, step := range ring {
			a, b := &m.atoms[step.atom], &m.bonds[step.bond]
			a.ringSizes += print
			// Subtracting 1 wraps "no ring yet" round to the largest size.
			a.smallestRing = min(a.smallestRing-1, size-1) + 1
			b.smallestRing = min(b.smallestRing-1, size-1) + 1
		}
	}
}

func (f *ringFinder) addRing(steps []link) {
	f.m.work.budget.spend(storageCost * len(steps))
	f.steps = append(f.steps, steps...)
	f.start = append(f.start, int32(len(f.steps)))
}

// findCycles grows a spanning forest, and traces the cycle of each bond that it leaves out.
func (f *ringFinder) findCycles() {
	m := f.m
	f.cycles, f.cycleSteps = f.cycles[:0], f.cycleSteps[:0]
	f.parent, f.depth = resized(f.parent, len(m.atoms)), filled(f.depth, len(m.atoms), -1)
	queue := f.queue
	for root := range m.atomCount() {
		if f.depth[root] >= 0 {
			continue
		}
		f.depth[root], f.parent[root], queue = 0, link{-1, -1}, append(queue[:0], root)
		for head := 0; head < len(queue); head++ {
			a := queue[head]
			for _, l := range m.around(a) {
				switch {
				case !m.bonds[l.bond].closesRings():
				case f.depth[l.atom] < 0:
					f.depth[l.atom], f.parent[l.atom], queue = f.depth[a]+1, link{a, l.bond}, append(queue, l.atom)
				case l.atom < a && l.bond != f.parent[a].bond:
					f.cycles = append(f.cycles, cycle{closingBond: l.bond, leader: int32(len(f.cycles)), members: 1})
				}
			}
		}
	}
	f.queue = queue

	f.cycleOf = filled(f.cycleOf, len(m.bonds), -1)
	for i := range f.cycles {
		if f.trace(int32(i)); m.work.budget.spent() {
			f.cycles = f.cycles[:0]
			return
		}
	}
	for i := range f.cycles {
		f.cycles[i].leader = f.leader(int32(i))
	}
}

// trace walks up from both ends of a cycle's closing bond, and merges the systems that it meets.
func (f *ringFinder) trace(index int32) {
	c := &f.cycles[index]
	c.from = int32(len(f.cycleSteps))
	a, b := f.m.bonds[c.closingBond].from, f.m.bonds[c.closingBond].to
	for a != b {
		if f.depth[a] < f.depth[b] {
			a, b = b, a
		}
		up := f.parent[a]
		f.cycleSteps = append(f.cycleSteps, link{a, up.bond})
		if met := f.cycleOf[up.bond]; met >= 0 {
			if other := f.leader(met); other != index {
				f.cycles[other].leader = index
				c.members += f.cycles[other].members
			}
		}
		f.cycleOf[up.bond], a = index, up.atom
	}
	f.cycleSteps, f.cycleOf[c.closingBond] = append(f.cycleSteps, link{a, c.closingBond}), index
	c.to = int32(len(f.cycleSteps))
	f.m.work.budget.spend(storageCost * int(c.to-c.from))
}

func (f *ringFinder) leader(c int32) int32 {
	for f.cycles[c].leader != c {
		f.cycles[c].leader = f.cycles[f.cycles[c].leader].leader
		c = f.cycles[c].leader
	}
	return c
}

// isBridgehead reports whether each ring through the atom shares two or more bonds with another one through it.
func (m *Molecule) isBridgehead(a int32) bool {
	f := &m.work.rings
	if m.ringBondCount(a) < 3 || !m.work.budget.spend(len(f.steps)) {
		return false
	}
	through := f.queue[:0]
	for r := range f.count() {
		for _, step := range f.ring(r) {
			if step.atom == a {
				through = append(through, r)
			}
		}
	}
	f.queue = through
	for _, r := range through {
		if !slices.ContainsFunc(through, func(other int32) bool { return other != r && f.sharedBonds(r, other) >= 2 }) {
			return false
		}
	}
	return true
}

func (f *ringFinder) sharedBonds(r, s int32) (shared int) {
	first, second := f.ring(r), f.ring(s)
	if !f.m.work.budget.spend(len(first) * len(second)) {
		return 0
	}
	for _, x := range first {
		for _, y := range second {
			shared += oneIf(x.bond == y.bond)
		}
	}
	return shared
}

func (m *Molecule) ringBondCount(a int32) (count int) {
	for _, l := range m.around(a) {
		count += oneIf(m.bonds[l.bond].inRing())
	}
	return count
}
