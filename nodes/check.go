package nodes

import (
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/cache"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

// maxWeight keeps the sum of a node's 2³¹ edges within a float32.
const maxWeight = 1e29

// Suits reports why a model cannot answer for data.
func Suits(m *model.Model, data *dataset.Nodes) error {
	if m.Nodes.Weighted && data.Edges.Weight == nil && len(data.Edges.From) > 0 {
		return fmt.Errorf("%s: its edges have no weights, but the model was trained on edges that had; give each its weight", data.Path)
	}
	return check(data, m.Network.Nodes.Columns())
}

func weighted(weights []float32) bool {
	return slices.ContainsFunc(weights, func(weight float32) bool { return weight != 1 })
}

// check reports why data, which a program may have filled in itself, is not a sound graph with so many features a node.
func check(data *dataset.Nodes, width int) error {
	edges, ends := data.Edges, int32(data.Count+len(data.Outside))
	switch {
	case data.Width != width:
		return fmt.Errorf("%s has %d features a node, but the model was trained on %d", data.Path, data.Width, width)
	case len(data.Features) != data.Count*width || data.IDs != nil && len(data.IDs) != data.Count:
		return fmt.Errorf("%s: its features and ids are not those of %d nodes", data.Path, data.Count)
	case len(edges.To) != len(edges.From) || edges.Weight != nil && len(edges.Weight) != len(edges.From):
		return fmt.Errorf("%s: the lists of its edges differ in length", data.Path)
	case cache.Remember("sound", func() bool { return checkValues(data, ends) == nil }, data.Features, edges, ends):
		return nil
	}
	return checkValues(data, ends)
}

func checkValues(data *dataset.Nodes, ends int32) error {
	if !nn.AllFinite(data.Features) {
		return fmt.Errorf("%s: a feature is NaN or infinite", data.Path)
	}
	edges := data.Edges
	for i, from := range edges.From {
		if to, weight := edges.To[i], graph.WeightAt(edges.Weight, i); min(from, to) < 0 || max(from, to) >= ends {
			return fmt.Errorf("%s: edge %d joins nodes %d and %d, and there are %d", data.Path, i+1, from, to, ends)
		} else if !(weight >= 0 && weight <= maxWeight) {
			return fmt.Errorf("%s: edge %d has the weight %g; weights must be from 0 to %g", data.Path, i+1, weight, maxWeight)
		}
	}
	return nil
}
