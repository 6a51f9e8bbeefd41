package chem

import "cmp"

// ringStereo handles centres whose two ways round a ring are alike, as in 1,4-dimethylcyclohexane.
// Such a centre has a configuration only in relation to others like it in its ring system.
type ringStereo struct {
	centres         []int32
	distance, queue []int32
}

// labelRingStereo labels those centres, and drops the windings of all other atoms that have no label.
func (m *Molecule) labelRingStereo() {
	s := &m.work.ringStereo
	s.centres = s.centres[:0]
	for a := range m.atomCount() {
		if at := &m.atoms[a]; at.winding != 0 && at.label == 0 {
			if at.inRing() && m.hasTwinRingNeighbours(a) {
				s.centres = append(s.centres, a)
			} else {
				at.winding = 0
			}
		}
	}
	for _, centre := range s.centres {
		if m.work.budget.spent() {
			return
		}
		m.measureAlongRings(centre, -1)
		partners := 0
		for _, other := range s.centres {
			partners += oneIf(s.distance[other] > 0)
		}
		if partners == 0 {
			m.atoms[centre].winding = 0
		} else {
			m.atoms[centre].label = m.labelByPartners(centre)
		}
	}
}

func (m *Molecule) hasTwinRingNeighbours(a int32) bool {
	at, p := &m.atoms[a], &m.work.priorities
	if at.element == nitrogen && at.totalDegree() == 3 && !m.cannotInvert(a) {
		return false
	}
	links := m.around(a)
	inRing, twins, outsideTie := 0, 0, false
	for i, l := range links {
		ring, repeat := m.bonds[l.bond].inRing(), false
		for _, earlier := range links[:i] {
			repeat = repeat || m.bonds[earlier.bond].inRing() == ring && p.compare(l.atom, earlier.atom) == 0
		}
		inRing += oneIf(ring)
		twins += oneIf(ring && repeat)
		outsideTie = outsideTie || !ring && repeat
	}
	if outside := len(links) - inRing; outside > 0 {
		return outside <= 2 && !outsideTie && twins > 0
	}
	return (inRing == 3 || inRing == 4) && twins == 1
}

// measureAlongRings finds each atom's distance from start by ring bonds that avoid one atom; -1 if out of reach.
func (m *Molecule) measureAlongRings(start, avoid int32) {
	s := &m.work.ringStereo
	s.distance, s.queue = filled(s.distance, len(m.atoms), -1), append(s.queue[:0], start)
	s.distance[start] = 0
	for head := 0; head < len(s.queue); head++ {
		a := s.queue[head]
		for _, l := range m.around(a) {
			if s.distance[l.atom] < 0 && l.atom != avoid && m.bonds[l.bond].inRing() {
				s.distance[l.atom], s.queue = s.distance[a]+1, append(s.queue, l.atom)
			}
		}
	}
	m.work.budget.spend(len(m.atoms) + 8*len(s.queue))
}

// labelByPartners breaks the centre's tie by what is met each way round, after CIP's rules 4 and 5:
// first by what a mirror leaves alone, which gives R or S, and else by handedness, which gives r or s.
func (m *Molecule) labelByPartners(centre int32) stereoLabel {
	p, links := &m.work.priorities, m.around(centre)
	var views [4]int64
	if len(links) > len(views) || m.atoms[centre].totalDegree() > 4 || m.atoms[centre].hydrogens() > 1 {
		return 0
	}
	for i, l := range links {
		if m.bonds[l.bond].inRing() {
			views[i] = m.viewFrom(l.atom, centre)
		}
	}
	view := func(a int32) (v int64) {
		for i, l := range links {
			v += views[i] * int64(oneIf(l.atom == a))
		}
		return v
	}
	relative := false
	turn := m.windingByRank(centre, func(a, b int32) int {
		x, y := view(a), view(b)
		if order := cmp.Or(p.compare(a, b), cmp.Compare(max(x, -x), max(y, -y))); order != 0 {
			return order
		}
		relative = true
		return cmp.Compare(x, y)
	})
	if turn == 0 {
		return 0
	}
	return labelS + stereoLabel(2*oneIf(relative)+oneIf(turn == clockwise))
}

// viewFrom sums the windings of the other centres as met from one neighbour of a centre. Near ones weigh most.
func (m *Molecule) viewFrom(start, centre int32) (view int64) {
	s, p := &m.work.ringStereo, &m.work.priorities
	m.measureAlongRings(start, centre)
	distance := func(a int32) int32 {
		if a == centre {
			return -1
		}
		return s.distance[a]
	}
	for _, other := range s.centres {
		if far := s.distance[other]; far >= 0 {
			turn := m.windingByRank(other, func(a, b int32) int { return cmp.Or(p.compare(a, b), cmp.Compare(distance(b), distance(a))) })
			weight := 1<<(50-2*min(far, 14)) + mix(uint64(far)<<32|uint64(p.rank[other]))>>44
			view += int64(turn) * int64(weight)
		}
	}
	return view
}
