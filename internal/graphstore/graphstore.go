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
	one                        graph.Set
}

// NewBuilder starts a set. Its sizes are only a hint for the heap.
func NewBuilder(w *cache.Writer, graphs, nodes, edges int) *Builder {
	b := &Builder{
		start[int64](w, "node start", graphs+1), start[int64](w, "in start", nodes+1),
		start[int32](w, "node kind", nodes), start[int32](w, "source", edges), start[int32](w, "edge kind", edges),
		graph.Set{},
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
	b.one.Clear()
	b.one.Append(nodeKinds, edges)
	return b.AppendSet(&b.one)
}

// AppendSet adds all graphs of a set, and spoils its offsets.
func (b *Builder) AppendSet(s *graph.Set) error {
	return cmp.Or(b.nodeStart.Append(raised(s.NodeStart[1:], b.nodeKind.Len())...), b.inStart.Append(raised(s.InStart[1:], b.source.Len())...),
		b.nodeKind.Append(s.NodeKind...), b.source.Append(s.Source...), b.edgeKind.Append(s.EdgeKind...))
}

func raised(offsets []int64, by int) []int64 {
	for i := range offsets {
		offsets[i] += int64(by)
	}
	return offsets
}

// Get returns the set that was stored.
func Get(e *cache.Entry) *graph.Set {
	return &graph.Set{
		NodeStart: cache.Get[int64](e, "node start"), InStart: cache.Get[int64](e, "in start"),
		NodeKind: cache.Get[int32](e, "node kind"), Source: cache.Get[int32](e, "source"), EdgeKind: cache.Get[int32](e, "edge kind"),
		NodeFeatures: Nodes.get(e), EdgeFeatures: Edges.get(e),
	}
}
