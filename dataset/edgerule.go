package dataset

import (
	"cmp"
	"slices"

	"github.com/graphfold/graphfold/graph"
)

// edgeRule makes the edges of graphs that are not syntax trees.
type edgeRule struct {
	directed bool // add no reverses
	simple   bool // drop self loops and merge repeats

	mirrored, bySender, sorted []graph.Edge // scratch
	sent, received             []int32      // scratch: for each node, a place in bySender and in sorted
}

// StoredEdges returns the edges that OGB's layout gives a graph which lists these. It may overwrite them.
func StoredEdges(listed []graph.Edge, nodes int, directed bool) []graph.Edge {
	return edgeRule{directed: directed}.maker()(listed, 0, nodes)
}

// maker takes a copy of a rule that has no scratch yet.
func (r edgeRule) maker() edgeMaker { return r.apply }

func (r *edgeRule) apply(edges []graph.Edge, _, nodes int) []graph.Edge {
	bothWays := !r.directed && r.listedBothWays(edges, nodes)
	if !r.directed && !bothWays {
		mirrored := r.mirrored[:0]
		for _, e := range edges {
			mirrored = append(mirrored, e)
			if e.From != e.To {
				mirrored = append(mirrored, graph.Edge{From: e.To, To: e.From, Kind: e.Kind})
			}
		}
		edges, r.mirrored = mirrored, mirrored
	}
	if !r.simple {
		return edges
	}
	if !bothWays {
		r.sort(edges, nodes)
	}
	return simplified(r.sorted)
}

// listedBothWays reports whether every edge has a reverse, whatever their features. If so, it has sorted them.
func (r *edgeRule) listedBothWays(edges []graph.Edge, nodes int) bool {
	// The first edge settles it for most graphs that list each edge once.
	if len(edges) > 0 && !slices.ContainsFunc(edges, func(e graph.Edge) bool { return e.From == edges[0].To && e.To == edges[0].From }) {
		return false
	}
	r.sort(edges, nodes)
	// Receivers rise, so the search among each sender's own senders only ever moves on.
	sorted, next := r.sorted, r.received
	for _, e := range sorted {
		i := int(next[e.From])
		for i < len(sorted) && sorted[i].To == e.From && sorted[i].From < e.To {
			i++
		}
		if i == len(sorted) || sorted[i].To != e.From || sorted[i].From != e.To {
			return false
		}
		next[e.From] = int32(i)
	}
	return true
}

// sort copies the edges to sorted, by receiver and then by sender, and sets received to each receiver's first place.
func (r *edgeRule) sort(edges []graph.Edge, nodes int) {
	r.bySender, r.sorted = resized(r.bySender, len(edges)), resized(r.sorted, len(edges))
	r.sent, r.received = resized(r.sent, nodes), resized(r.received, nodes)
	bySender, sorted, sent, received := r.bySender, r.sorted, r.sent, r.received
	clear(sent)
	clear(received)
	for _, e := range edges {
		sent[e.From]++
		received[e.To]++
	}
	for v := 1; v < nodes; v++ {
		sent[v] += sent[v-1]
		received[v] += received[v-1]
	}
	for _, e := range edges {
		sent[e.From]--
		bySender[sent[e.From]] = e
	}
	for i := len(bySender) - 1; i >= 0; i-- {
		e := bySender[i]
		received[e.To]--
		sorted[received[e.To]] = e
	}
}

func resized[T any](scratch []T, length int) []T { return slices.Grow(scratch[:0], length)[:length] }

// simplified drops the loops and repeats of sorted edges, in place. Edges between the same nodes rise by kind.
func simplified(sorted []graph.Edge) []graph.Edge {
	kept, last, parallel := sorted[:0], graph.Edge{}, false
	for _, e := range sorted {
		if e != last && e.From != e.To {
			parallel = parallel || e.From == last.From && e.To == last.To
			kept, last = append(kept, e), e
		}
	}
	if !parallel {
		return kept
	}
	slices.SortFunc(kept, func(a, b graph.Edge) int {
		return cmp.Or(cmp.Compare(a.To, b.To), cmp.Compare(a.From, b.From), cmp.Compare(a.Kind, b.Kind))
	})
	return slices.Compact(kept)
}
