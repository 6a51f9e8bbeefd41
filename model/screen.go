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

// screened is a dataset's graphs in a model's terms.
type screened struct {
	set          *graph.Set
	problems     []error // for each graph, why the model cannot read it, or nil
	unknownNodes int     // see Predictions
}

// screen fails if the data as a whole has other features than the model's.
func (m *Model) screen(data *dataset.Dataset) (*screened, error) {
	if m.Nodes != nil {
		return nil, fmt.Errorf("%s holds many graphs, and the model is for the nodes of one large graph", data.Path)
	}
	if names := m.Descriptors(); len(names) != data.Graphs.DescriptorColumns && len(names) > 0 {
		return nil, fmt.Errorf("%s lacks the descriptors that the model reads: %q", data.Path, names)
	}
	set, unknownNodes, err := m.translate(data)
	if err != nil {
		return nil, err
	}
	problems := make([]error, set.Len())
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
		markUnknown(problems, part.name, part.encoding, part.features, part.kindsOf, data.Trees)
	}
	for g := range problems {
		if set.Nodes(g) == 0 {
			problems[g] = errNoNodes
		}
	}
	return &screened{set, problems, unknownNodes}, nil
}

// markUnknown gives a problem to each graph whose nodes, or edges, have a category that the encoding lacks.
func markUnknown(problems []error, name string, encoding nn.Encoding, features *graph.Features, kindsOf func(g int) []int32, trees *dataset.Trees) {
	unknown := map[int32]error{}
	for kind := 0; kind < features.Kinds && len(encoding.Categories) > 0; kind++ {
		if column, ok := encoding.Unknown(features, kind); ok && trees != nil && features.At(kind, column) < 0 {
			unknown[int32(kind)] = untranslated(trees, column, int32(features.At(kind, column)))
		} else if ok {
			unknown[int32(kind)] = fmt.Errorf("%s feature column %d holds %g, a category that the model does not know",
				name, column+1, features.At(kind, column))
		}
	}
	for g := 0; g < len(problems) && len(unknown) > 0; g++ {
		kinds := kindsOf(g)
		if i := slices.IndexFunc(kinds, func(kind int32) bool { return unknown[kind] != nil }); i >= 0 {
			problems[g] = unknown[kinds[i]]
		}
	}
}

// readable returns the graphs that have no problem.
func (s *screened) readable() []int32 {
	return slices.DeleteFunc(s.set.All(), func(g int32) bool { return s.problems[g] != nil })
}

// require names the first of the graphs that has a problem, if any.
func (s *screened) require(data *dataset.Dataset, graphs []int32) error {
	for _, g := range graphs {
		if s.problems[g] != nil {
			return graphError(data, int(g), s.problems[g])
		}
	}
	return nil
}

// graphError names a graph as its files and the predictions do.
func graphError(data *dataset.Dataset, g int, cause error) error {
	name := fmt.Sprint(g)
	if len(data.Columns) > 0 {
		name = data.Columns[0].Cells[g]
	}
	return fmt.Errorf("%s: graph %s: %w", data.Path, name, cause)
}
