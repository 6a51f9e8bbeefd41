package fold

import "github.com/graphfold/graphfold/graph"

// Echo lets the new nodes of a plan that was built beside known ones, and then spelled, affect what those send
// after the first layer. A known node's vector is nearly the mean of its neighbours', so its stored message
// gives way to the new nodes' own, by their share of its edges.
func (p *Plan) Echo(links Links) {
	if len(p.Levels) < 2 {
		return
	}
	first, layers, count := p.Levels[0], len(p.Levels), len(p.NodeKinds)
	p.Levels = p.Levels[:1]
	later := p.addView(&p.reached.in, count, count, first.In.Cols)
	p.repeatLast(layers)
	later.Senders, later.Stored = &p.reached.echoes, &p.reached.faded
	later.Senders.Reset(count)
	later.Stored.Reset(first.Stored.Cols)
	extendIdentity(later.Senders, count)
	for range count {
		later.Stored.EndRow()
	}
	for i, known := range p.Known {
		from, weight := links.Into(int32(count) + known)
		each, left := 1/(links.Degree(int32(count)+known)+1), float32(1)
		for j, v := range from {
			later.Senders.Add(v, each*graph.WeightAt(weight, j))
			left -= each * graph.WeightAt(weight, j)
		}
		rows, coef := first.Stored.Row(count + i)
		for j, row := range rows {
			later.Stored.Add(row, left*coef[j])
		}
		later.Senders.EndRow()
		later.Stored.EndRow()
	}
}
