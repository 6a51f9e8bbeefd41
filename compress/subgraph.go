package compress

import (
	"slices"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/nn"
)

// subgraph keeps known nodes with their features and edges. A request joins it, and is answered exactly on the two.
type subgraph struct {
	edges    *graph.Adjacency
	width    int
	features []float32
	place    []int32 // of each known node here, or -1

	// The rest describe the request in hand, whose nodes come first.
	request
	joining *graph.Adjacency
	slot    []int32 // a kept node's number in the request, or 0
	from    []int32
	weight  []float32
}

// keep returns the contents that hold some of the known nodes, given by ascending places.
func (s *source) keep(kept []int32) contents {
	c, width, edges := newContents(), s.Data.Width, s.Edges.Among(kept)
	m := &graph.Sparse{Index: edges.From, Coef: edges.Weight}
	for _, start := range edges.Start {
		m.Start = append(m.Start, int32(start))
	}
	c.putFloats("features", s.featuresOf(kept), len(kept), width)
	if c.putSparse("edges", m); len(kept) < len(s.Nodes) {
		c.putIntegers("kept", kept)
	}
	return c
}

func openSubgraph(c contents, known, rows, width int) *subgraph {
	s := &subgraph{width: width, features: c.floats("features", rows, width), slot: make([]int32, rows)}
	m := c.sparse("edges", rows, rows)
	require(!slices.ContainsFunc(m.Coef, func(weight float32) bool { return weight <= 0 }), "edges")
	s.edges = &graph.Adjacency{From: m.Index, Weight: m.Coef}
	for _, start := range m.Start {
		s.edges.Start = append(s.edges.Start, int64(start))
	}
	s.edges.Measured()
	if s.place = graph.Numbers(known); rows != known {
		s.place = graph.Places(known, c.integers("kept", rows, known))
	}
	return s
}

func (s *subgraph) sibling() memory {
	return &subgraph{edges: s.edges, width: s.width, features: s.features, place: s.place, slot: make([]int32, len(s.slot))}
}

// with calls use while a request's nodes are joined to s.
func (s *subgraph) with(r request, use func()) {
	s.request, s.joining = r, r.adjacency(func(known int32) bool { return s.place[known] >= 0 })
	mark := func(times int32) {
		for i, known := range r.known {
			if known >= 0 && s.place[known] >= 0 {
				s.slot[s.place[known]] = times * int32(r.count+i)
			}
		}
	}
	mark(1)
	defer mark(0)
	use()
}

func (s *subgraph) fill(dst []float32, node int32) {
	if int(node) < s.count {
		s.request.features(dst, node)
	} else {
		copy(dst, s.features[(int(node)-s.count)*s.width:])
	}
}

func (s *subgraph) outputs(e *engine, r request) []float32 {
	reachesMost := r.count > s.edges.Nodes()/16
	if reachesMost && e.network.Config().NeedsSweep(r.count+s.edges.Nodes(), len(s.edges.From)+len(r.edges.From)) {
		return s.sweep(e, r)
	}
	s.with(r, func() { e.reach.Build(&e.batch.Plan, s, graph.Numbers(r.count), 0) })
	e.batch.Tables = nil
	return e.run(s.fill)
}

func (s *subgraph) sweep(e *engine, r request) (outputs []float32) {
	s.with(r, func() {
		outputs = e.network.Sweep(nn.Sweep{Links: s, Features: s.fill, Ranks: e.space.Ranks}, graph.Numbers(r.count))
	})
	return outputs
}

func (*subgraph) free() {}

// Nodes implements fold.Links.
func (s *subgraph) Nodes() int { return s.count + s.edges.Nodes() }

// Into implements fold.Links.
func (s *subgraph) Into(v int32) ([]int32, []float32) {
	s.from, s.weight = s.from[:0], s.weight[:0]
	count := int32(s.count)
	if v >= count {
		from, weight := s.edges.Into(v - count)
		for i, u := range from {
			s.from, s.weight = append(s.from, count+u), append(s.weight, graph.WeightAt(weight, i))
		}
		if v = s.slot[v-count]; v == 0 {
			return s.from, s.weight
		}
	}
	from, weight := s.joining.Into(v)
	for i, u := range from {
		if u >= count {
			u = count + s.place[s.known[u-count]]
		}
		s.from, s.weight = append(s.from, u), append(s.weight, graph.WeightAt(weight, i))
	}
	return s.from, s.weight
}

// Degree implements fold.Links.
func (s *subgraph) Degree(v int32) float32 {
	if int(v) < s.count {
		return s.joining.Degree(v)
	}
	v -= int32(s.count)
	if s.slot[v] == 0 {
		return s.edges.Degree(v)
	}
	return s.edges.Degree(v) + s.joining.Degree(s.slot[v])
}
