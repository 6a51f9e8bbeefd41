package model

import (
	"errors"
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/nn"
)

var errNoNodes = errors.New("the graph has no nodes")

// screen returns, for each graph, why the model cannot read it, or nil. It fails
// if the data as a whole has other features than the model's.
func (m *Model) screen(data *dataset.Dataset) ([]error, error) {
	set, problems := data.Graphs, make([]error, data.Graphs.Len())
	if data.Directed != m.Directed {
		return nil, fmt.Errorf("%s was read with Directed %t, but the model was trained with %t", data.Path, data.Directed, m.Directed)
	}
	for _, part := range []struct {
		name     string
		encoding nn.Encoding
		features *graph.Features
		kindsOf  func(g int) []int32
	}{
		{"edge", m.Network.Edges, &set.EdgeFeatures, set.EdgeKinds},
		{"node", m.Network.Nodes, &set.NodeFeatures, set.NodeKinds},
	} {
		if has, wanted := part.features.Columns(), part.encoding.Columns(); has != wanted {
			if part.name == "edge" && len(set.EdgeKind) == 0 {
				continue // with no edges, a file cannot show their columns
			}
			return nil, fmt.Errorf("%s has %d node and %d edge feature columns, but the model was trained on %d and %d",
				data.Path, set.NodeFeatures.Columns(), set.EdgeFeatures.Columns(), m.Network.Nodes.Columns(), m.Network.Edges.Columns())
		}
		unknown := map[int32]error{}
		for kind := range part.features.Kinds {
			if column, ok := part.encoding.Unknown(part.features, kind); ok && data.Trees != nil && part.features.At(kind, column) < 0 {
				unknown[int32(kind)] = untranslated(data.Trees, column, int32(part.features.At(kind, column)))
			} else if ok {
				unknown[int32(kind)] = fmt.Errorf("%s feature column %d holds %g, a category that the model does not know",
					part.name, column+1, part.features.At(kind, column))
			}
		}
		for g := 0; g < set.Len() && len(unknown) > 0; g++ {
			kinds := part.kindsOf(g)
			if i := slices.IndexFunc(kinds, func(kind int32) bool { return unknown[kind] != nil }); i >= 0 {
				problems[g] = unknown[kinds[i]]
			}
		}
	}
	for g := range problems {
		if set.Nodes(g) == 0 {
			problems[g] = errNoNodes
		}
	}
	return problems, nil
}

// graphError names a graph as its files and the predictions do.
func graphError(data *dataset.Dataset, g int, cause error) error {
	name := fmt.Sprint(g)
	if len(data.Columns) > 0 {
		name = data.Columns[0].Cells[g]
	}
	return fmt.Errorf("%s: graph %s: %w", data.Path, name, cause)
}
