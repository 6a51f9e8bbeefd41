// Package nodes runs models on the nodes of one large graph.
package nodes

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/cache"
	"github.com/graphfold/graphfold/internal/ranks"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

// Graph is data in a model's terms.
type Graph struct {
	Model  *model.Model
	Data   *dataset.Nodes   // without its Edges
	Edges  *graph.Adjacency // among the data's nodes, and then those of Data.Outside
	Source model.Source
	Ranks  *ranks.Group // that share the rows of exact answers; all of them must then ask for the same

	// The rest are set by ReadLabels and ChooseSplit.
	Truth  model.Truth
	Split  *dataset.Split
	labels dataset.Labels

	scaling *Scaling
	sparse  func() *nn.SparseFeatures
}

// ReadOptions returns how to read data for a model. The split is named as in model.Settings;
// if it is empty, the one that the model was trained with is preferred.
func ReadOptions(m *model.Model, split string) dataset.NodeOptions {
	opts := dataset.NodeOptions{Options: m.ReadOptions(split)}
	if m.Nodes != nil {
		opts.Like = &dataset.NodeShape{
			Width: m.Network.Nodes.Columns(), FeatureNames: m.Nodes.Features, Targets: m.Nodes.Labels, Multi: m.Task.Kind == model.MultiLabel, ID: m.Nodes.ID,
		}
	}
	return opts
}

// Bind checks that a model can read the data.
func Bind(m *model.Model, data *dataset.Nodes) (*Graph, error) {
	if m.Nodes == nil {
		return nil, fmt.Errorf("%s is one large graph, and the model is for whole graphs", data.Path)
	} else if err := Suits(m, data); err != nil {
		return nil, err
	}
	g, err := newGraph(m, data)
	if err != nil {
		return nil, err
	}
	if m.Imported == nil && !m.Nodes.Weighted && weighted(g.Edges.Weight) {
		g.Note("the edges' weights are used, though the model was trained without any; leave them out unless 1 is a usual weight")
	}
	g.scaling = ScalingOf(m)
	return g, nil
}

// Note adds to the reader's notes, without touching the caller's data.
func (g *Graph) Note(note string) { g.Data.Notes = append(slices.Clip(g.Data.Notes), note) }

func newGraph(m *model.Model, data *dataset.Nodes) (*Graph, error) {
	merged := *data
	merged.Edges = graph.EdgeList{} // so that the list can be collected
	edges, err := Merge(data, m.EdgesRead(data.Edges), m.Directed)
	if err != nil {
		return nil, err
	}
	g := &Graph{Model: m, Data: &merged, Edges: edges}
	g.sparse = sync.OnceValue(func() *nn.SparseFeatures { return m.Network.Nodes.Sparse(merged.Features) })
	if entries := len(g.Edges.From) + data.Count; entries > math.MaxInt32 {
		return nil, fmt.Errorf("%s has %d nodes and directed edges, over the limit of %d", data.Path, entries, math.MaxInt32)
	}
	g.Source = cache.Remember("source", func() model.Source { return model.SourceOfNodes(data, edges) },
		data.Features, m.EdgesRead(data.Edges), m.Directed, data.Path, data.Count, len(data.Outside), []byte(strings.Join(data.IDs, "\x00")))
	return g, nil
}

// Features writes a node's features as the network reads them.
func (g *Graph) Features(dst []float32, node int32) {
	g.scaling.Standardise(dst, g.Data.Features[int(node)*g.Data.Width:])
}

// Sparse reports whether batches take their features from a list of those that are not zero.
func (g *Graph) Sparse() bool { return g.sparse() != nil }

// ID returns what a person calls a node.
func (g *Graph) ID(node int32) string {
	if g.Data.IDs == nil {
		return strconv.Itoa(int(node))
	}
	return g.Data.IDs[node]
}

// Overflow names the first node whose outputs were not finite, if any.
func (g *Graph) Overflow(a model.Answers) error {
	if node, found := a.FirstOverflow(); found {
		return fmt.Errorf("%s: node %q: %w", g.Data.Path, g.ID(node), model.ErrOverflow)
	}
	return nil
}
