// Package graphstore lays a set of graphs out as arrays of the cache.
package graphstore

import (
	"cmp"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/cache"
	"github.com/graphfold/graphfold/internal/rawbytes"
)

// Table names one of a set's two tables of features.
type Table string

// The tables.
const (
	Nodes Table = "node"
	Edges Table = "edge"
)

// Floats names the array of the table's floats. A reader may build that itself, and give Put none.
func (t Table) Floats() string { return string(t) + " floats" }

// Put stores the table.
func (t Table) Put(w *cache.Writer, f graph.Features) {
	cache.Put(w, string(t)+" shape", []int64{int64(f.Kinds), int64(f.CodeColumns), int64(f.FloatColumns)})
	if cache.Put(w, string(t)+" codes", f.Codes); f.Floats != nil {
		cache.Put(w, t.Floats(), f.Floats)
	}
}

func (t Table) get(e *cache.Entry) graph.Features {
	shape := cache.Get[int64](e, string(t)+" shape")
	return graph.Features{
		Kinds: int(shape[0]), CodeColumns: int(shape[1]), FloatColumns: int(shape[2]),
		Codes: cache.Get[int32](e, string(t)+" codes"), Floats: cache.Get[float32](e, t.Floats()),
	}
}

// Builder stores graph after graph.
type Builder struct {
	nodeStart, inStart         *cache.Array[int64]
	nodeKind, source, edgeKind *cache.Array[int32]
	one                        *graph.Set
}

// NewBuilder starts a set. Its sizes are only a hint for the heap.
func NewBuilder(w *cache.Writer, graphs, nodes, edges int) *Builder {
	b := &Builder{
		start[int64](w, "node start", graphs+1), start[int64](w, "in start", nodes+1),
		start[int32](w, "node kind", nodes), start[int32](w, "source", edges), start[int32](w, "edge kind", edges),
		graph.NewSet(graph.Features{}, graph.Features{}),
	}
	_, _ = b.nodeStart.Append(0), b.inStart.Append(0)
	return b
}

func start[T rawbytes.Number](w *cache.Writer, name string, length int) *cache.Array[T] {
	a := cache.NewArray[T](w, name)
	a.Expect(length)
	return a
}

// Append is graph.Set's.
func (b *Builder) Append(nodeKinds []int32, edges []graph.Edge) error {
	s := b.one
	*s = graph.Set{NodeStart: s.NodeStart[:1], InStart: s.InStart[:1], NodeKind: s.NodeKind[:0], Source: s.Source[:0], EdgeKind: s.EdgeKind[:0]}
	s.Append(nodeKinds, edges)
	ends, before := s.InStart[1:], int64(b.source.Len())
	for v := range ends {
		ends[v] += before
	}
	return cmp.Or(b.nodeKind.Append(nodeKinds...), b.nodeStart.Append(int64(b.nodeKind.Len())),
		b.inStart.Append(ends...), b.source.Append(s.Source...), b.edgeKind.Append(s.EdgeKind...))
}

// Get returns the set that was stored.
func Get(e *cache.Entry) *graph.Set {
	return &graph.Set{
		NodeStart: cache.Get[int64](e, "node start"), InStart: cache.Get[int64](e, "in start"),
		NodeKind: cache.Get[int32](e, "node kind"), Source: cache.Get[int32](e, "source"), EdgeKind: cache.Get[int32](e, "edge kind"),
		NodeFeatures: Nodes.get(e), EdgeFeatures: Edges.get(e),
	}
}
