package fold

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/graphfold/graphfold/graph"
)

// Links is one large graph; see graph.Adjacency. What Into returns is valid until its next call.
type Links interface {
	Nodes() int
	Into(v int32) (from []int32, weight []float32)
	Degree(v int32) float32
}

// Reach builds plans for some nodes of one large graph. A level's rows are the nodes that those still
// need at its depth, and Plan.NodeKinds lists the input's. Coefficients come from the whole graph's
// degrees, so a node's answer does not depend on which others are asked for.
type Reach struct {
	Needs
	// Fanout, unless it is empty, is the most neighbours drawn for a node at each hop, the last
	// serving any further ones. Their coefficients are scaled up to stand for all. Senders must then ascend.
	Fanout []int

	rowOf []int32 // a node's row plus one; all 0 between builds
	picks []int32
	draws rand.PCG
}

// reached is the memory that a plan's levels share. Nodes are numbered as they are
// reached, so each level is the first rows of one matrix.
type reached struct{ in, identity, senders, stored, echoes, faded graph.Sparse }

// Build makes p the plan of distinct targets, which are its last level's rows.
func (r *Reach) Build(p *Plan, links Links, targets []int32, seed uint64) {
	rows := r.walk(p, links, targets, r.Layers, seed)
	for hop := r.Layers - 1; hop >= 0; hop-- {
		if hop < r.Layers-1 && rows[hop] == rows[hop+2] {
			p.Levels = append(p.Levels, p.last())
		} else {
			p.addView(&p.reached.in, rows[hop], rows[hop+1], rows[hop+1])
		}
	}
}

// BuildRows makes p one level with a row for each of some nodes, whose previous rows are all the
// graph's nodes in their own order. P must never have held a plan of another kind.
func (r *Reach) BuildRows(p *Plan, links Links, rows []int32) {
	p.Levels, p.NodeKinds, p.Nodes = p.Levels[:0], rows, len(rows)
	level := p.addLevel(links.Nodes())
	for _, v := range rows {
		r.addRow(&level.In, links, v, math.MaxInt)
		level.Self.Add(v, 1)
		level.Self.EndRow()
	}
	level.Count = level.Self.Coef
}

// BuildBeside makes p the plan of the first count nodes. All others send them stored
// messages; Plan.Known lists those that are needed, counted from the first of them. Plan.Spell must follow.
func (r *Reach) BuildBeside(p *Plan, links Links, count int) {
	senders := r.walk(p, links, graph.Numbers(count), 1, 0)[1]
	p.NodeKinds, p.Known = p.NodeKinds[:count], p.NodeKinds[count:]
	for i := range p.Known {
		p.Known[i] -= int32(count)
	}
	p.repeatLevel(r.Layers, &p.reached.in, count, senders)
	for range p.Known {
		p.reached.senders.EndRow()
	}
	p.Levels[0].Stored = &p.reached.stored
}

// Spell says which rows of a table add up to the message of each of p.Known: add puts them in m's open row.
func (p *Plan) Spell(tableRows int, add func(m *graph.Sparse, known int32)) {
	m := &p.reached.stored
	m.Reset(tableRows)
	for range p.NodeKinds {
		m.EndRow()
	}
	for _, known := range p.Known {
		add(m, known)
		m.EndRow()
	}
}

// BuildFixed makes p the plan in which every layer multiplies by left·right, or with a nil right, by left.
// Neither is normalised, so they may be signed.
func (p *Plan) BuildFixed(layers int, left, right *graph.Sparse) {
	rows, in := left.Rows(), &p.reached.in
	p.Levels, p.Known, p.NodeKinds, p.Nodes = p.Levels[:0], nil, graph.Numbers(rows), rows
	if right == nil {
		p.repeatLevel(layers, left, rows, rows)
		return
	}
	in.Reset(0)
	in.Start, in.Coef = append(in.Start[:0], left.Start...), append(in.Coef, left.Coef...)
	for _, factor := range left.Index {
		in.Index = append(in.Index, int32(rows)+factor)
	}
	p.repeatLevel(layers, in, rows, rows+right.Rows())
	for row := range right.Rows() {
		cols, coef := right.Row(row)
		for i, col := range cols {
			p.reached.senders.Add(col, coef[i])
		}
		p.reached.senders.EndRow()
	}
}

// repeatLevel gives all layers one level. Its caller adds the senders that follow the rows themselves.
func (p *Plan) repeatLevel(layers int, in *graph.Sparse, rows, senders int) {
	level := p.addView(in, rows, rows, senders)
	p.repeatLast(layers)
	level.Senders = &p.reached.senders
	level.Senders.Reset(rows)
	extendIdentity(level.Senders, rows)
}

func (p *Plan) addView(in *graph.Sparse, rows, previous, senders int) *Level {
	level := p.nextLevel()
	extendIdentity(&p.reached.identity, previous)
	level.In.View(in, rows, senders)
	level.Self.View(&p.reached.identity, rows, previous)
	level.Count, level.Senders, level.Stored = level.Self.Coef, nil, nil
	return level
}

func extendIdentity(m *graph.Sparse, rows int) {
	if m.Start == nil {
		m.Reset(0)
	}
	for row := m.Rows(); row < rows; row++ {
		m.Add(int32(row), 1)
		m.EndRow()
	}
}

// walk goes so many hops out from the targets, and returns how many nodes lie within each.
func (r *Reach) walk(p *Plan, links Links, targets []int32, hops int, seed uint64) (within []int) {
	if len(r.rowOf) < links.Nodes() {
		r.rowOf = make([]int32, links.Nodes()+links.Nodes()/16)
	}
	r.draws.Seed(seed, 0)
	p.Levels, p.Known, p.NodeKinds, p.Nodes = p.Levels[:0], nil, append(p.NodeKinds[:0], targets...), len(targets)
	for row, v := range targets {
		r.rowOf[v] = int32(row + 1)
	}
	in := &p.reached.in
	in.Reset(0)
	for hop := range hops {
		within = append(within, len(p.NodeKinds))
		fanout := math.MaxInt
		if len(r.Fanout) > 0 {
			fanout = r.Fanout[min(hop, len(r.Fanout)-1)]
		}
		first, frontier := len(in.Index), p.NodeKinds[in.Rows():]
		if len(r.Fanout) == 0 && len(frontier) > 1024 {
			reserve(in, links, frontier)
		}
		for _, v := range frontier {
			r.addRow(in, links, v, fanout)
		}
		for e, u := range in.Index[first:] {
			if r.rowOf[u] == 0 {
				p.NodeKinds = append(p.NodeKinds, u)
				r.rowOf[u] = int32(len(p.NodeKinds))
			}
			in.Index[first+e] = r.rowOf[u] - 1
		}
	}
	for _, v := range p.NodeKinds {
		r.rowOf[v] = 0
	}
	return append(within, len(p.NodeKinds))
}

// reserve makes room for the rows of some nodes, as growing by steps would leave several times their size as garbage.
func reserve(in *graph.Sparse, links Links, nodes []int32) {
	most := len(nodes)
	for _, v := range nodes {
		from, _ := links.Into(v)
		most += len(from)
	}
	in.Index, in.Coef = slices.Grow(in.Index, most), slices.Grow(in.Coef, most)
}

// addRow adds v's row, whose columns are the nodes' own numbers.
func (r *Reach) addRow(in *graph.Sparse, links Links, v int32, fanout int) {
	looped := r.Loops == ReplaceLoops
	from, weight := links.Into(v)
	own, lift := float32(1), float32(1)
	switch r.Weights {
	case SymmetricIn:
		own = inverseRoot(links.Degree(v) + 1)
	case Mean:
		total := links.Degree(v)
		if looped {
			total++
		} else if weight != nil || len(from) >= 1<<24 || total != float32(len(from)) { // or else the degree shows that there is no loop
			total += r.loopWeight(from, weight, v)
		}
		if total < 0x1p-100 { // whose inverse may overflow
			lift = 0x1p100
		}
		own = 1 / (total * lift)
	}
	count, scale, picks := len(from), own, []int32(nil)
	if count > fanout {
		count, scale, picks = fanout, own*float32(len(from))/float32(fanout), r.draw(len(from), fanout)
	}
	index, coefs := in.Index, in.Coef
	for i := range count {
		if picks != nil {
			i = int(picks[i])
		}
		u, coef := from[i], scale*(lift*graph.WeightAt(weight, i))
		if u == v && looped {
			continue
		}
		if r.Weights == SymmetricIn {
			coef *= inverseRoot(links.Degree(u) + 1)
		}
		index, coefs = append(index, u), append(coefs, coef)
	}
	if in.Index, in.Coef = index, coefs; looped && r.Weights == SymmetricIn {
		in.Add(v, own*own)
	} else if looped {
		in.Add(v, own)
	}
	in.EndRow()
}

// loopWeight spares a sample the reading of all a hub's edges.
func (r *Reach) loopWeight(from []int32, weight []float32, v int32) float32 {
	var i int
	var found bool
	if len(r.Fanout) > 0 {
		i, found = slices.BinarySearch(from, v)
	} else {
		i = slices.Index(from, v)
		found = i >= 0
	}
	if !found {
		return 0
	}
	return graph.WeightAt(weight, i)
}

func inverseRoot(x float32) float32 { return 1 / float32(math.Sqrt(float64(x))) }

// draw returns k distinct numbers below n, one from each of k equal stretches that start anywhere.
// Each has the same chance, and the cost does not grow with a hub's n.
func (r *Reach) draw(n, k int) []int32 {
	rng := rand.New(&r.draws)
	r.picks = r.picks[:0]
	start := rng.IntN(n)
	for i := range k {
		first, end := i*n/k, (i+1)*n/k
		r.picks = append(r.picks, int32((start+first+rng.IntN(end-first))%n))
	}
	return r.picks
}
