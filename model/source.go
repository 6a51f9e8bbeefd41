package model

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/cache"
	"github.com/graphfold/graphfold/internal/rawbytes"
)

// SourceOf identifies graphs and their labels, wherever and however they are stored.
func SourceOf(data *dataset.Dataset, labels dataset.Labels) Source {
	set, names := data.Graphs, []byte(nil)
	if data.Trees != nil {
		names = fmt.Appendf(nil, "%q%q", data.Trees.Names(), labels.Words)
	}
	return source(data.Path, set.Len(), cache.Remember("fingerprint", func() uint64 {
		h := xxh3.New()
		hashAll(h, set.NodeStart, set.InStart)
		hashAll(h, set.NodeKind, set.Source, set.EdgeKind, set.NodeFeatures.Codes, set.EdgeFeatures.Codes)
		hashAll(h, set.NodeFeatures.Floats, set.EdgeFeatures.Floats)
		hashAll(h, labels.Values)
		if set.DescriptorColumns > 0 {
			hashAll(h, set.Descriptors)
		}
		_, _ = h.Write(names)
		return h.Sum64()
	}, set, labels.Values, names))
}

// SourceOfNodes identifies one large graph by its ids, features and merged edges.
func SourceOfNodes(data *dataset.Nodes, edges *graph.Adjacency) Source {
	h := xxh3.New()
	hashAll(h, edges.Start)
	hashAll(h, edges.From)
	hashAll(h, edges.Weight, data.Features)
	for _, id := range data.IDs {
		_, _ = h.WriteString(id + "\x00")
	}
	return source(data.Path, data.Count, h.Sum64())
}

func source(path string, count int, hash uint64) Source {
	path, _ = filepath.Abs(path) // only for the last name, in case the path is "."
	return Source{Name: filepath.Base(path), Graphs: count, Fingerprint: fmt.Sprintf("%016x", hash)}
}

// LabelFingerprint identifies labels.
func LabelFingerprint(labels dataset.Labels) string {
	h := xxh3.New()
	hashAll(h, labels.Values)
	return fmt.Sprintf("%016x", h.Sum64())
}

// SplitFingerprint identifies the members of a split's parts.
func SplitFingerprint(s *dataset.Split) string {
	h := xxh3.New()
	hashAll(h, s.Train, s.Valid, s.Test)
	return fmt.Sprintf("%016x", h.Sum64())
}

func hashAll[T rawbytes.Number](h *xxh3.Hasher, arrays ...[]T) {
	for _, values := range arrays {
		_, _ = fmt.Fprint(h, len(values), ":") // a hash cannot fail
		for part := range slices.Chunk(values, 1<<20) {
			_, _ = h.Write(rawbytes.Of(part))
			cache.Trim()
		}
	}
}
