package compress

import (
	"slices"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/nodes"
)

// request is some new nodes, and their edges to one another and to known nodes.
type request struct {
	count    int
	features func(dst []float32, node int32) // standardised
	// known holds the bundle's number for each node that edges name from count on, or -1 to leave it out.
	known []int32
	edges *graph.Adjacency // among the new nodes and those; none joins two known ones
	// repeat says that the bundle knows the new nodes too. Its degrees already count their edges, so none leads to a known node.
	repeat bool
}

// arrival returns the request in which some of a graph's nodes are new. KnownAs
// gives the bundle's number for each of the graph's nodes, or -1. Its known nodes are in the graph's order.
func arrival(g *nodes.Graph, knownAs, fresh []int32) request {
	r := request{count: len(fresh), features: func(dst []float32, node int32) { g.Features(dst, fresh[node]) }}
	r.repeat = slices.ContainsFunc(fresh, func(v int32) bool { return knownAs[v] >= 0 })
	isNew, sends := make([]bool, g.Data.Count), make([]bool, g.Data.Count)
	for _, v := range fresh {
		isNew[v] = true
		from, _ := g.Edges.Into(v)
		for _, u := range from {
			sends[u] = true
		}
	}
	onlyReceives := func(v int32) bool {
		from, _ := g.Edges.Into(v)
		return g.Model.Directed && !r.repeat && slices.ContainsFunc(from, func(u int32) bool { return isNew[u] })
	}
	members := slices.Clone(fresh)
	for v := range int32(g.Data.Count) {
		if !isNew[v] && knownAs[v] >= 0 && (sends[v] || onlyReceives(v)) {
			members, r.known = append(members, v), append(r.known, knownAs[v])
		}
	}
	count, repeat := int32(r.count), r.repeat
	r.edges = g.Edges.Select(members, func(from, to int32) bool { return to < count || from < count && !repeat })
	return r
}

// adjacency returns r's edges, without those of known nodes that are not kept.
func (r request) adjacency(kept func(known int32) bool) *graph.Adjacency {
	dropped := func(known int32) bool { return known < 0 || !kept(known) }
	if !slices.ContainsFunc(r.known, dropped) {
		return r.edges
	}
	return r.edges.Select(graph.Numbers(r.edges.Nodes()), func(from, to int32) bool {
		k := int(max(from, to)) - r.count
		return k < 0 || !dropped(r.known[k])
	})
}

// oneByOne returns a request for each new node alone, without its edges to the others.
func (r request) oneByOne() []request {
	singles, lists := make([]request, r.count), make([]graph.EdgeList, r.count)
	count := int32(r.count)
	for to := range int32(r.edges.Nodes()) {
		senders, weight := r.edges.Into(to)
		for i, from := range senders {
			if from == to || max(from, to) >= count {
				l := &lists[min(from, to)]
				if l.From, l.To = append(l.From, from), append(l.To, to); weight != nil {
					l.Weight = append(l.Weight, weight[i])
				}
			}
		}
	}
	slot := make([]int32, len(r.known))
	for v, list := range lists {
		one := request{count: 1, repeat: r.repeat, features: func(dst []float32, _ int32) { r.features(dst, int32(v)) }}
		var met []int32
		for _, ends := range [][]int32{list.From, list.To} {
			for i, u := range ends {
				if ends[i] = 0; u >= count {
					if slot[u-count] == 0 {
						met, one.known = append(met, u-count), append(one.known, r.known[u-count])
						slot[u-count] = int32(len(met))
					}
					ends[i] = slot[u-count]
				}
			}
		}
		for _, k := range met {
			slot[k] = 0
		}
		one.edges = graph.NewAdjacency(1+len(met), list, true)
		singles[v] = one
	}
	return singles
}
