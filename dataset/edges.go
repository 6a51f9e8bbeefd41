package dataset

import (
	"cmp"
	"iter"
	"slices"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/cache"
	"github.com/graphfold/graphfold/internal/graphstore"
)

// listing is a dataset's graphs as its files list them, grouped by graph.
type listing struct {
	nodeCounts, edgeCounts []int32    // one for each graph
	ends                   [][2]int32 // each edge's sender and receiver, counted within its graph
	nodes, edges           features
	mostStored             int // edges, if that is known without making them
}

// edgeMaker turns the edges listed for a graph into those that are stored. It may
// overwrite them, and its result lasts until the next call.
type edgeMaker func(listed []graph.Edge, firstNode, nodes int) []graph.Edge

// edgeRule makes the edges of graphs that are not syntax trees.
type edgeRule struct {
	directed bool // add no reverses
	simple   bool // drop self loops and merge repeats

	mirrored []graph.Edge // scratch
	pairs    []uint64     // scratch
}

// StoredEdges returns the edges that OGB's layout gives a graph which lists these. It may overwrite them.
func StoredEdges(listed []graph.Edge, directed bool) []graph.Edge {
	return (&edgeRule{directed: directed}).apply(listed, 0, 0)
}

// store makes the set.
func (l *listing) store(w *cache.Writer, maker edgeMaker) error {
	nodes, edges := 0, l.mostStored
	for _, count := range l.nodeCounts {
		nodes += int(count)
	}
	if edges == 0 && !w.OnDisk() { // counting first costs a little time, and saves growing the largest arrays
		for _, stored := range l.graphs(maker) {
			edges += len(stored)
		}
	}
	set := graphstore.NewBuilder(w, len(l.nodeCounts), nodes, edges)
	for kinds, stored := range l.graphs(maker) {
		if err := set.Append(kinds, stored); err != nil {
			return err
		}
		cache.Trim()
	}
	graphstore.Nodes.Put(w, l.nodes.table)
	graphstore.Edges.Put(w, l.edges.table)
	return nil
}

// graphs yields the kinds of each graph's nodes, and its stored edges.
func (l *listing) graphs(maker edgeMaker) iter.Seq2[[]int32, []graph.Edge] {
	return func(yield func([]int32, []graph.Edge) bool) {
		var kinds []int32
		var listed []graph.Edge
		row, firstNode := 0, 0
		for g, n := range l.edgeCounts {
			kinds, listed = kinds[:0], listed[:0]
			for v := range int(l.nodeCounts[g]) {
				kinds = append(kinds, l.nodes.kind(firstNode+v))
			}
			for range n {
				listed = append(listed, graph.Edge{From: l.ends[row][0], To: l.ends[row][1], Kind: l.edges.kind(row)})
				row++
			}
			if !yield(kinds, maker(listed, firstNode, len(kinds))) {
				return
			}
			firstNode += len(kinds)
		}
	}
}

// apply is an edgeMaker.
func (r *edgeRule) apply(edges []graph.Edge, _, _ int) []graph.Edge {
	if !r.directed && !r.listedBothWays(edges) {
		mirrored := r.mirrored[:0]
		for _, e := range edges {
			mirrored = append(mirrored, e)
			if !isLoop(e) {
				mirrored = append(mirrored, graph.Edge{From: e.To, To: e.From, Kind: e.Kind})
			}
		}
		edges, r.mirrored = mirrored, mirrored
	}
	if r.simple {
		edges = slices.DeleteFunc(edges, isLoop)
		slices.SortFunc(edges, func(a, b graph.Edge) int {
			return cmp.Or(cmp.Compare(pair(a.To, a.From), pair(b.To, b.From)), cmp.Compare(a.Kind, b.Kind))
		})
		edges = slices.Compact(edges)
	}
	return edges
}

// listedBothWays reports whether every edge has a reverse, whatever their features.
func (r *edgeRule) listedBothWays(edges []graph.Edge) bool {
	// The first edge settles it for most graphs that list each edge once.
	if len(edges) > 0 && !slices.ContainsFunc(edges, func(e graph.Edge) bool { return e.From == edges[0].To && e.To == edges[0].From }) {
		return false
	}
	r.pairs = r.pairs[:0]
	for _, e := range edges {
		r.pairs = append(r.pairs, pair(e.To, e.From))
	}
	slices.Sort(r.pairs)
	for _, e := range edges {
		if _, found := slices.BinarySearch(r.pairs, pair(e.From, e.To)); !found {
			return false
		}
	}
	return true
}

func isLoop(e graph.Edge) bool { return e.From == e.To }

func pair(a, b int32) uint64 { return uint64(a)<<32 | uint64(b) }
