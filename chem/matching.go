package chem

// matching pairs atoms along bonds: the double bonds of a Kekulé structure.
// It is Edmonds's blossom algorithm, since rings may be odd.
type matching struct {
	m      *Molecule
	mate   []int32 // by atom, or -1
	active []bool  // by atom: it takes part
	usable []bool  // by bond

	previous, base, queue []int32
	outer, marked         []bool
}

func (g *matching) reset(m *Molecule) {
	g.m, g.mate = m, filled(g.mate, len(m.atoms), -1)
	g.active, g.usable = zeroed(g.active, len(m.atoms)), zeroed(g.usable, len(m.bonds))
}

func (g *matching) open(l link) bool { return g.usable[l.bond] && g.active[l.atom] }
func (g *matching) pair(a, b int32)  { g.mate[a], g.mate[b] = b, a }
func (g *matching) part(a, b int32)  { g.mate[a], g.mate[b] = -1, -1 }

// pairGreedily gives each atom its first free neighbour. It goes breadth first, as RDKit does,
// which matters in rings that then prove not to be aromatic.
func (g *matching) pairGreedily() {
	m := g.m
	seen, queue := zeroed(g.marked, len(m.atoms)), g.queue
	for start := range m.atomCount() {
		if seen[start] || !m.atoms[start].inRing() {
			continue
		}
		seen[start], queue = true, append(queue[:0], start)
		for head := 0; head < len(queue); head++ {
			a := queue[head]
			for _, l := range m.around(a) {
				if g.active[a] && g.mate[a] < 0 && g.open(l) && g.mate[l.atom] < 0 {
					g.pair(a, l.atom)
				}
				if !seen[l.atom] && m.bonds[l.bond].inRing() {
					seen[l.atom], queue = true, append(queue, l.atom)
				}
			}
		}
	}
	g.marked, g.queue = seen, queue
}

// augment pairs the free atom root by shifting other pairs. If it cannot, nothing changes.
func (g *matching) augment(root int32) bool {
	n := len(g.mate)
	if !g.m.work.budget.spend(2 * n) {
		return false
	}
	g.previous, g.outer, g.base = filled(g.previous, n, -1), zeroed(g.outer, n), resized(g.base, n)
	for i := range g.base {
		g.base[i] = int32(i)
	}
	g.queue = g.queue[:0]
	g.visit(root)
	for head := 0; head < len(g.queue) && !g.m.work.budget.spent(); head++ {
		a := g.queue[head]
		for _, l := range g.m.around(a) {
			switch b := l.atom; {
			case !g.open(l) || g.base[a] == g.base[b] || g.mate[a] == b:
			case g.outer[b]:
				g.contract(a, b)
			case g.previous[b] < 0:
				if g.previous[b] = a; g.mate[b] < 0 {
					g.shiftFrom(b)
					return true
				}
				g.visit(g.mate[b])
			}
		}
	}
	return false
}

func (g *matching) visit(a int32) {
	if !g.outer[a] {
		g.outer[a], g.queue = true, append(g.queue, a)
	}
}

func (g *matching) shiftFrom(end int32) {
	for end >= 0 {
		a := g.previous[end]
		next := g.mate[a]
		g.pair(a, end)
		end = next
	}
}

// contract shrinks the odd cycle that the bond between a and b closes.
func (g *matching) contract(a, b int32) {
	g.m.work.budget.spend(2 * len(g.mate))
	stem := g.commonBase(a, b)
	clear(g.marked)
	for _, side := range [2][2]int32{{a, b}, {b, a}} {
		for x, across := side[0], side[1]; g.base[x] != stem; x = g.previous[across] {
			g.marked[g.base[x]], g.marked[g.base[g.mate[x]]] = true, true
			g.previous[x], across = across, g.mate[x]
		}
	}
	for x, base := range g.base {
		if g.marked[base] {
			g.base[x] = stem
			g.visit(int32(x))
		}
	}
}

func (g *matching) commonBase(a, b int32) int32 {
	g.marked = zeroed(g.marked, len(g.mate))
	for a = g.base[a]; g.mate[a] >= 0; a = g.base[g.previous[g.mate[a]]] {
		g.marked[a] = true
	}
	for b = g.base[b]; !g.marked[b] && b != a; {
		b = g.base[g.previous[g.mate[b]]]
	}
	return b
}
