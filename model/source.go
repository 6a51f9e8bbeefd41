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
	"github.com/graphfold/graphfold/molecules"
)

// Source identifies the data that a model was trained on.
type Source struct {
	Name        string `json:"name"`
	Graphs      int    `json:"graphs"` // or nodes
	Fingerprint string `json:"fingerprint"`
	// Labels identifies those of nodes, which Fingerprint leaves out so that the graph is known without them.
	// For molecules, it identifies the bounds and the names of the classes.
	Labels           string `json:"labels,omitempty"`
	Split            string `json:"split"`
	SplitFingerprint string `json:"split_fingerprint"`
	Drawn            bool   `json:"drawn"` // the split was drawn from the seed, not read from files
}

// SplitFor names the split to score other data by: the one that is asked for, or else, if
// the data is the same and its split was drawn, that one again. Empty means the data's own.
func (s Source) SplitFor(other Source, asked string) string {
	if asked == "" && s.Drawn && s.Fingerprint == other.Fingerprint {
		return s.Split
	}
	return asked
}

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

// SourceOfMolecules is SourceOf, and also identifies the bounds and the names of the classes.
func SourceOfMolecules(data *molecules.Data) Source {
	s, h := SourceOf(data.Dataset, data.Labels), xxh3.New()
	hashAll(h, data.Bounds)
	_, _ = fmt.Fprintf(h, "%q", data.Classes)
	s.Labels = fingerprint(h.Sum64())
	return s
}

func source(path string, count int, hash uint64) Source {
	path, _ = filepath.Abs(path) // only for the last name, in case the path is "."
	return Source{Name: filepath.Base(path), Graphs: count, Fingerprint: fingerprint(hash)}
}

func fingerprint(hash uint64) string { return fmt.Sprintf("%016x", hash) }

// LabelFingerprint identifies labels.
func LabelFingerprint(labels dataset.Labels) string {
	h := xxh3.New()
	hashAll(h, labels.Values)
	return fingerprint(h.Sum64())
}

// SplitFingerprint identifies the members of a split's parts.
func SplitFingerprint(s *dataset.Split) string {
	h := xxh3.New()
	hashAll(h, s.Train, s.Valid, s.Test)
	return fingerprint(h.Sum64())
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
