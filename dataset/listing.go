package dataset

import (
	"runtime"
	"slices"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/cache"
	"github.com/graphfold/graphfold/internal/graphstore"
	"github.com/graphfold/graphfold/internal/parallel"
)

// listing is a dataset's graphs as its files list them, grouped by graph.
type listing struct {
	nodeCounts, edgeCounts []int32    // one for each graph
	ends                   [][2]int32 // each edge's sender and receiver, counted within its graph
	nodes, edges           features
}

// edgeMaker turns the edges listed for a graph into those that are stored. It may
// overwrite them, and its result lasts until the next call.
type edgeMaker func(listed []graph.Edge, firstNode, nodes int) []graph.Edge

// store makes the set, a stretch of graphs on each core at a time. The number of edges is only a hint for the heap.
func (l *listing) store(w *cache.Writer, edges int, newMaker func() edgeMaker) error {
	stretches, nodes := l.stretches()
	set := graphstore.NewBuilder(w, len(l.nodeCounts), nodes, edges)
	workers := make([]assembler, runtime.GOMAXPROCS(0))
	for i := range workers {
		workers[i].maker = newMaker()
	}
	for wave := range slices.Chunk(stretches, len(workers)) {
		parallel.Spans(len(wave), 1, func(i, _ int) { workers[i].assemble(l, wave[i]) })
		for i := range wave {
			if err := set.AppendSet(&workers[i].set); err != nil {
				return err
			}
		}
		cache.Trim()
	}
	graphstore.Nodes.Put(w, l.nodes.table)
	graphstore.Edges.Put(w, l.edges.table)
	return nil
}

// stretch is some graphs that follow one another.
type stretch struct{ firstGraph, endGraph, firstNode, firstEdge int }

func (l *listing) stretches() (all []stretch, nodes int) {
	const leastSize = 1 << 15 // nodes and edges
	var open stretch
	edges := 0
	for g, count := range l.nodeCounts {
		nodes, edges, open.endGraph = nodes+int(count), edges+int(l.edgeCounts[g]), g+1
		if nodes-open.firstNode+edges-open.firstEdge >= leastSize || g+1 == len(l.nodeCounts) {
			all, open = append(all, open), stretch{firstGraph: g + 1, firstNode: nodes, firstEdge: edges}
		}
	}
	return all, nodes
}

// assembler is one core's memory for a stretch.
type assembler struct {
	maker edgeMaker
	set   graph.Set

	kinds  []int32
	listed []graph.Edge
}

func (a *assembler) assemble(l *listing, s stretch) {
	set, kinds, listed := a.set, a.kinds, a.listed // copies, since the workers share cache lines
	set.Clear()
	node, edge := s.firstNode, s.firstEdge
	for g := s.firstGraph; g < s.endGraph; g++ {
		kinds, listed = resized(kinds, int(l.nodeCounts[g])), resized(listed, int(l.edgeCounts[g]))
		for v := range kinds {
			kinds[v] = l.nodes.kind(node + v)
		}
		for i, ends := range l.ends[edge:][:len(listed)] {
			listed[i] = graph.Edge{From: ends[0], To: ends[1], Kind: l.edges.kind(edge + i)}
		}
		node, edge = node+len(kinds), edge+len(listed)
		stored := a.maker(listed, node-len(kinds), len(kinds))
		set.Append(kinds, stored)
		listed = slices.Grow(listed[:0], len(stored)) // a maker may append
	}
	a.set, a.kinds, a.listed = set, kinds, listed
}
