package nodes

import (
	"runtime/debug"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/cache"
)

// Merge is graph.NewAdjacency for edges of the data's, by way of the cache if those lie in it.
func Merge(data *dataset.Nodes, edges graph.EdgeList, directed bool) (*graph.Adjacency, error) {
	count := data.Count + len(data.Outside)
	return derive(func() *graph.Adjacency { return graph.NewAdjacency(count, edges, directed) }, count, edges, directed)
}

// among is graph.Adjacency.Among in the same way. That is quick enough to do without a cache that has no room.
func among(edges *graph.Adjacency, nodes []int32) *graph.Adjacency {
	build := func() *graph.Adjacency { return edges.Among(nodes) }
	if len(nodes) < edges.Nodes() {
		if part, err := derive(build, edges, nodes); err == nil {
			return part
		}
	}
	return build()
}

func derive(build func() *graph.Adjacency, inputs ...any) (*graph.Adjacency, error) {
	written := false
	e, err := cache.Derive("adjacency", func(w *cache.Writer) {
		a := build()
		cache.Put(w, "start", a.Start)
		cache.Put(w, "from", a.From)
		cache.Put(w, "weight", a.Weight)
		cache.Put(w, "degrees", a.Degrees)
		written = w.OnDisk()
	}, inputs...)
	if err != nil {
		return nil, err
	} else if written {
		debug.FreeOSMemory()
		cache.Trim()
	}
	return &graph.Adjacency{
		Start: cache.Get[int64](e, "start"), From: cache.Get[int32](e, "from"), Weight: cache.Get[float32](e, "weight"), Degrees: cache.Get[float32](e, "degrees"),
	}, nil
}
