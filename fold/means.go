package fold

import (
	"slices"

	"github.com/graphfold/graphfold/graph"
)

// groups lists nodes group by group.
type groups struct{ start, nodes []int32 }

func (g groups) count() int       { return len(g.start) - 1 }
func (g groups) of(i int) []int32 { return g.nodes[g.start[i]:g.start[i+1]] }

// rowMembers returns the nodes of each row of the latest level.
func (b *Builder) rowMembers() groups {
	b.membership.Reset(b.rows)
	for _, row := range b.rowOf {
		b.membership.Add(row, 1)
		b.membership.EndRow()
	}
	byRow := b.membership.Transposed()
	return groups{byRow.Start, byRow.Index}
}

// means is totals, with each row divided by its members.
func (b *Builder) means(m *graph.Sparse, cols int, g groups, columnOf []int32) {
	b.totals(m, cols, g, columnOf)
	for i := range g.count() {
		for entry := m.Start[i]; entry < m.Start[i+1]; entry++ {
			m.Coef[entry] /= float32(len(g.of(i)))
		}
	}
}

// totals gives m a row for each group, which counts the columns of its members.
func (b *Builder) totals(m *graph.Sparse, cols int, g groups, columnOf []int32) {
	m.Reset(cols)
	for i := range g.count() {
		first, members := len(m.Index), g.of(i)
		b.distinct.start(cols, b.list)
		for _, v := range members {
			entry := first + int(b.distinct.number(columnOf[v]))
			if entry == len(m.Index) {
				m.Add(columnOf[v], 0)
			}
			m.Coef[entry]++
		}
		b.list = b.distinct.finish()
		m.EndRow()
	}
}

// pool makes m graphs × the latest level's rows.
func (b *Builder) pool(m *graph.Sparse, sums bool) {
	fill := b.means
	if sums {
		fill = b.totals
	}
	fill(m, b.rows, groups{b.batch.graphStart, b.everyNode}, b.rowOf)
}

// addMeanLevel keeps the latest level's rows, and gives each the mean of what its members receive.
func (b *Builder) addMeanLevel(plan *Plan) {
	level := plan.addLevel(b.rows)
	b.exchange(level)
	extendIdentity(&level.Self, b.rows)
	level.Count = tally(level.Count, b.rows, b.rowOf)
	if m, in := &level.In, &b.batch.in; slices.Equal(b.rowOf, b.everyNode) {
		m.Start, m.Index, m.Kind = append(m.Start[:0], in.Start...), append(m.Index, in.Index...), append(m.Kind, in.Kind...)
		m.Coef = resize(m.Coef, len(in.Index))
		for e := range m.Coef {
			m.Coef[e] = 1
		}
		b.weighAlike(m, b.rowOf)
		return
	}
	rows := b.rowMembers()
	for row := range rows.count() {
		members := rows.of(row)
		b.keys = b.keys[:0]
		for _, v := range members {
			b.keys = b.batch.appendEdges(b.keys, v, b.rowOf)
		}
		slices.Sort(b.keys)
		addMerged(&level.In, b.keys, 1/float32(len(members)))
		b.weigh(&level.In, row, members)
	}
}
