package dataset

import (
	"context"
	"runtime/debug"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/cache"
)

// smallGraph is the bytes of files that parse in under a second.
const smallGraph = 32 << 20

// once calls read, which fills in n from the files, unless the cache has its result. The options are those that
// read heeds. A reader leaves out what it can that depends on any, so that all commands share one entry.
func (n *Nodes) once(ctx context.Context, files []string, options any, read func() error) error {
	source := cache.Source{Path: n.Path, Files: files, Options: []any{"nodes", options}, Small: smallGraph}
	parsed, onDisk := false, true
	rest, e, err := cache.Load(ctx, source, func(w *cache.Writer) (Nodes, error) {
		err := read()
		parsed, onDisk = true, w.OnDisk()
		cache.Put(w, "features", n.Features)
		cache.Put(w, "labels", n.Labels.Values)
		cache.Put(w, "from", n.Edges.From)
		cache.Put(w, "to", n.Edges.To)
		cache.Put(w, "weight", n.Edges.Weight)
		rest := *n
		rest.Features, rest.Labels.Values, rest.Edges = nil, nil, graph.EdgeList{}
		return rest, err
	})
	if err != nil || !onDisk {
		return err
	}
	rest.Path, rest.Features, rest.Labels.Values = n.Path, cache.Get[float32](e, "features"), cache.Get[float32](e, "labels")
	rest.Edges = graph.EdgeList{From: cache.Get[int32](e, "from"), To: cache.Get[int32](e, "to"), Weight: cache.Get[float32](e, "weight")}
	if *n = rest; parsed {
		debug.FreeOSMemory()
	}
	return nil
}

// asSource returns what the cache must watch for some of the folder's files, or with no names for all.
func (f folder) asSource(names ...string) (paths []string) {
	if f.zipBytes > 0 {
		return []string{f.origin}
	} else if names == nil {
		return []string{f.path()}
	}
	for _, name := range names {
		paths = append(paths, f.sub(name).path())
	}
	return paths
}
