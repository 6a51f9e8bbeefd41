package pyg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/tensorfile"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
	"github.com/graphfold/graphfold/nodes"
)

// sample is the inputs of a model in PyTorch, by the names of PyG's Data, and its outputs.
type sample struct {
	x, edgeAttr, out nn.Tensor
	edges            graph.EdgeList
	batch            []int64 // each node's graph
}

func readSample(path string) (*sample, error) {
	file, err := tensorfile.ReadForeign(path)
	if err != nil {
		return nil, err
	}
	s, err := newSample(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

func newSample(file tensorfile.File) (*sample, error) {
	floats := func(name string) nn.Tensor {
		tensor, ok := file.Tensors[name]
		if !ok {
			tensor.Shape = file.Integers[name].Shape
			for _, value := range file.Integers[name].Data {
				tensor.Data = append(tensor.Data, float32(value))
			}
		}
		return tensor
	}
	s, index := &sample{x: floats("x"), edgeAttr: floats("edge_attr"), out: floats("out"), batch: file.Integers["batch"].Data}, file.Integers["edge_index"]
	switch {
	case len(s.x.Shape) != 2 || len(s.x.Data) == 0:
		return nil, errors.New("it needs the tensor x, of nodes × features")
	case len(index.Shape) != 2 || index.Shape[0] != 2:
		return nil, errors.New("it needs the tensor edge_index, of 2 × edges integers")
	case len(s.out.Data) == 0 || !nn.AllFinite(s.out.Data):
		return nil, errors.New("it needs the tensor out, with the model's outputs, all finite")
	}
	ends := make([]int32, len(index.Data))
	for i, node := range index.Data {
		if ends[i] = int32(node); node < 0 || node >= int64(s.x.Shape[0]) {
			return nil, fmt.Errorf("edge_index names the node %d, and x has %d", node, s.x.Shape[0])
		}
	}
	s.edges = graph.EdgeList{From: ends[:len(ends)/2], To: ends[len(ends)/2:], Weight: floats("edge_weight").Data}
	return s, nil
}

// outputs runs the model's network as predictions do.
func (s *sample) outputs(ctx context.Context, m *model.Model) (outputs []float32, err error) {
	err = nodes.WithNetwork(m, model.RunOptions{}, func(_ backend.Backend, n *nn.Network) error {
		if m.Nodes == nil {
			outputs, err = s.graphOutputs(ctx, n)
			return err
		}
		g, err := nodes.Bind(m, &dataset.Nodes{Path: "x", Count: s.x.Shape[0], Width: s.x.Shape[1], Features: s.x.Data, Edges: s.edges})
		if err == nil {
			outputs = g.Whole().Outputs(n, graph.Numbers(g.Data.Count))
		}
		return cmp.Or(err, ctx.Err())
	})
	return outputs, err
}

func (s *sample) graphOutputs(ctx context.Context, n *nn.Network) (outputs []float32, err error) {
	set, err := s.graphs(n.Config())
	if err != nil {
		return nil, err
	}
	const graphsAtOnce = 256
	var orders []nn.Order
	for graphs := range slices.Chunk(set.All(), graphsAtOnce) {
		orders = append(orders, nn.Order{Graphs: graphs})
	}
	for batch := range n.NewFeed(set, fold.Exact, false).Batches(slices.Values(orders)) {
		if outputs = append(outputs, nodes.Outputs(n, batch)...); ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return outputs, nil
}

// graphs takes a PyG batch apart. With no tensor batch, it is one graph.
func (s *sample) graphs(c nn.Config) (*graph.Set, error) {
	atoms, atomKinds, atomErr := kindsOf("x", s.x, s.x.Shape[0], c.Nodes)
	bonds, bondKinds, bondErr := kindsOf("edge_attr", s.edgeAttr, len(s.edges.From), c.Edges)
	batch := s.batch
	if batch == nil {
		batch = make([]int64, len(atomKinds))
	}
	if err := cmp.Or(atomErr, bondErr); err != nil {
		return nil, err
	} else if len(batch) != len(atomKinds) {
		return nil, fmt.Errorf("batch has %d nodes, and x has %d", len(batch), len(atomKinds))
	}
	var starts []int32
	for node, g := range batch {
		if g == int64(len(starts)) {
			starts = append(starts, int32(node))
		} else if g < 0 || g != int64(len(starts))-1 {
			return nil, errors.New("batch must number the graphs in order, from 0")
		}
	}
	edges := make([][]graph.Edge, len(starts))
	for i, from := range s.edges.From {
		g, to := batch[from], s.edges.To[i]
		if batch[to] != g {
			return nil, fmt.Errorf("edge %d joins two graphs", i)
		}
		edges[g] = append(edges[g], graph.Edge{From: from - starts[g], To: to - starts[g], Kind: bondKinds[i]})
	}
	set, starts := graph.NewSet(atoms, bonds), append(starts, int32(len(batch)))
	for g, list := range edges {
		set.Append(atomKinds[starts[g]:starts[g+1]], list)
	}
	return set, nil
}

// kindsOf reads rows of categories. With OGB's simple features, the later columns are absent.
func kindsOf(name string, table nn.Tensor, rows int, e nn.Encoding) (f graph.Features, kinds []int32, err error) {
	columns := e.Columns()
	if len(table.Shape) != 2 || table.Shape[0] != rows || table.Shape[1] != columns && table.Shape[1] != simpleColumns {
		return f, nil, fmt.Errorf("it needs the tensor %s, with the shape [%d %d]", name, rows, columns)
	}
	interner, codes := graph.NewInterner(columns, 0), make([]int32, columns)
	for row := range slices.Chunk(table.Data, table.Shape[1]) {
		for column, value := range row {
			if codes[column] = int32(value); !(value >= 0 && value < float32(len(e.Categories[column]))) || float64(value) != math.Floor(float64(value)) {
				return f, nil, fmt.Errorf("%s holds %g in column %d, which is not one of the model's categories", name, value, column)
			}
		}
		kinds = append(kinds, interner.Kind(codes, nil))
	}
	return interner.Features(), kinds, nil
}

// repeatedEdges counts those that are listed more than once, after their first time.
func (s *sample) repeatedEdges() int {
	return len(s.edges.From) - len(graph.NewAdjacency(s.x.Shape[0], graph.EdgeList{From: s.edges.From, To: s.edges.To}, true).From)
}
