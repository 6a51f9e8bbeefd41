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
	known    []int32
	edges    graph.EdgeList
	directed bool
	// repeat says that the bundle knows the new nodes too, so its degrees already count their edges.
	repeat bool
}

// arrival returns the request in which some of a graph's nodes are new. KnownAs
// gives the bundle's number for each of the graph's nodes, or -1.
func arrival(g *nodes.Graph, knownAs, fresh []int32) request {
	r := request{count: len(fresh), directed: true, features: func(dst []float32, node int32) { g.Features(dst, fresh[node]) }}
	local := graph.Places(g.Data.Count, fresh)
	r.repeat = slices.ContainsFunc(fresh, func(v int32) bool { return knownAs[v] >= 0 })
	isNew := func(v int32) bool { return local[v] >= 0 && int(local[v]) < r.count }
	number := func(v int32) int32 {
		if local[v] < 0 {
			local[v], r.known = int32(r.count+len(r.known)), append(r.known, knownAs[v])
		}
		return local[v]
	}
	for v := range int32(g.Data.Count) {
		from, weight := g.Edges.Into(v)
		for i, u := range from {
			if isNew(v) && (isNew(u) || knownAs[u] >= 0) || isNew(u) && knownAs[v] >= 0 {
				r.add(number(u), number(v), weight, i)
			}
		}
	}
	return r
}

func (r *request) add(from, to int32, weights []float32, i int) {
	if r.edges.From, r.edges.To = append(r.edges.From, from), append(r.edges.To, to); weights != nil {
		r.edges.Weight = append(r.edges.Weight, weights[i])
	}
}

// adjacency merges r's edges, without those of known nodes that are not kept.
func (r request) adjacency(kept func(known int32) bool) *graph.Adjacency {
	stays := func(v int32) bool {
		return int(v) < r.count || r.known[int(v)-r.count] >= 0 && kept(r.known[int(v)-r.count])
	}
	var left request
	for i, from := range r.edges.From {
		if to := r.edges.To[i]; stays(from) && stays(to) && (!r.repeat || int(to) < r.count) {
			left.add(from, to, r.edges.Weight, i)
		}
	}
	return graph.NewAdjacency(r.count+len(r.known), left.edges, r.directed)
}

// oneByOne returns a request for each new node alone, without its edges to the others.
func (r request) oneByOne() []request {
	singles, lastNew := make([]request, r.count), slices.Repeat([]int32{-1}, len(r.known))
	owners, listed := []int32{}, []int32{}
	for i, from := range r.edges.From {
		if first, last := min(from, r.edges.To[i]), max(from, r.edges.To[i]); first == last || int(last) >= r.count {
			owners, listed = append(owners, first), append(listed, int32(i))
		}
	}
	byOwner, slot := graph.Picks(r.count, owners, nil).Transposed(), make([]int32, len(r.known))
	for v := range int32(r.count) {
		one := &singles[v]
		*one = request{count: 1, directed: r.directed, repeat: r.repeat, features: func(dst []float32, _ int32) { r.features(dst, v) }}
		number := func(u int32) int32 {
			if u == v {
				return 0
			}
			k := int(u) - r.count
			if lastNew[k] != v {
				one.known = append(one.known, r.known[k])
				lastNew[k], slot[k] = v, int32(len(one.known))
			}
			return slot[k]
		}
		own, _ := byOwner.Row(int(v))
		for _, e := range own {
			i := int(listed[e])
			one.add(number(r.edges.From[i]), number(r.edges.To[i]), r.edges.Weight, i)
		}
	}
	return singles
}
