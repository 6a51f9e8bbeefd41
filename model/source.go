package model

import (
	"fmt"
	"path/filepath"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
)

// SourceOf identifies graphs and their labels, wherever and however they are stored.
func SourceOf(data *dataset.Dataset, labels dataset.Labels) Source {
	set, h := data.Graphs, xxh3.New()
	hashAll(h, set.NodeStart, set.InStart)
	hashAll(h, set.NodeKind, set.Source, set.EdgeKind, set.NodeFeatures.Codes, set.EdgeFeatures.Codes)
	hashAll(h, set.NodeFeatures.Floats, set.EdgeFeatures.Floats)
	hashAll(h, labels.Values)
	if set.DescriptorColumns > 0 {
		hashAll(h, set.Descriptors)
	}
	if data.Trees != nil {
		_, _ = fmt.Fprintf(h, "%q%q", data.Trees.Names(), labels.Words)
	}
	return source(data.Path, set.Len(), h)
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
	return source(data.Path, data.Count, h)
}

func source(path string, count int, h *xxh3.Hasher) Source {
	path, _ = filepath.Abs(path) // only for the last name, in case the path is "."
	return Source{Name: filepath.Base(path), Graphs: count, Fingerprint: fmt.Sprintf("%016x", h.Sum64())}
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

func hashAll[T ~int8 | int32 | int64 | float32 | float64](h *xxh3.Hasher, arrays ...[]T) {
	for _, values := range arrays {
		_, _ = fmt.Fprint(h, len(values), ":") // a hash cannot fail
		_, _ = h.Write(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(values[0]))))
	}
}
