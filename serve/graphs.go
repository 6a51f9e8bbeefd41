package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

const (
	graphItems        = "graphs"
	nodeCountsInput   = "num_nodes"
	edgeCountsInput   = "num_edges"
	nodeFeaturesInput = "node_features"
	edgeFeaturesInput = "edge_features"
	typesInput        = "types"
	attributesInput   = "attributes"
)

// graphs is the kind of any other model of whole graphs. Its inputs are the files of OGB's layout.
type graphs struct {
	model  *model.Model
	limits Limits
}

// encodings returns the columns that a client sends. A syntax tree's node has its depth and whether it is attributed.
func (k graphs) encodings() (nodes, edges nn.Encoding) {
	if k.model.Trees != nil {
		return nn.Encoding{Categories: make([][]int32, 2)}, nn.Encoding{}
	}
	return k.model.Network.Nodes, k.model.Network.Edges
}

// tables returns the inputs with a row for each node, and those with one for each edge.
func (k graphs) tables() (ofNodes, ofEdges []port) {
	features := func(name string, e nn.Encoding) []port {
		if e.Columns() == 0 {
			return nil
		} else if len(e.Mean) == 0 {
			return []port{tablePort(name, typeInt64, e.Columns())}
		}
		return []port{tablePort(name, typeFloat32, e.Columns())}
	}
	nodes, edges := k.encodings()
	if ofNodes = features(nodeFeaturesInput, nodes); k.model.Trees != nil {
		ofNodes = append(ofNodes, listPort(typesInput, typeText), listPort(attributesInput, typeText))
	}
	return ofNodes, append([]port{tablePort(edgesInput, typeInt64, 2)}, features(edgeFeaturesInput, edges)...)
}

func (k graphs) describe() signature {
	ofNodes, ofEdges := k.tables()
	counts := []port{listPort(nodeCountsInput, typeInt64), listPort(edgeCountsInput, typeInt64)}
	// Trees go alone, since the names that a model lacks are counted for a whole batch.
	return signature{items: graphItems, inputs: append(append(counts, ofNodes...), ofEdges...), batches: k.model.Trees == nil}
}

type plainGraph struct {
	Nodes        *int   `json:"num_nodes"`
	NodeFeatures tensor `json:"node_features"`
	Edges        tensor `json:"edges"`
	EdgeFeatures tensor `json:"edge_features"`
	Types        tensor `json:"types"`
	Attributes   tensor `json:"attributes"`
}

func (k graphs) readPlain(body []byte) (q query, _ plainRequest, err error) {
	reads := k.describe()
	request := struct {
		Graphs each[plainGraph] `json:"graphs"`
		plainRequest
	}{Graphs: func(g *plainGraph) error {
		nodes, edges := *cmp.Or(g.Nodes, new(g.NodeFeatures.rows())), g.Edges.rows()
		one := query{inputs: map[string]tensor{nodeCountsInput: numberList(float64(nodes)), edgeCountsInput: numberList(float64(edges))}}
		for name, t := range map[string]tensor{
			nodeFeaturesInput: g.NodeFeatures, edgesInput: g.Edges, edgeFeaturesInput: g.EdgeFeatures, typesInput: g.Types, attributesInput: g.Attributes,
		} {
			if t.cells() > 0 {
				one.inputs[name] = t
			}
		}
		// Once graphs are joined, one's missing row could be made up by the next.
		if err := cmp.Or(reads.admit(one), k.requireTables(one, nodes, edges)); err != nil {
			return err
		}
		q.extend(one.inputs)
		one.recycle()
		return overLimit(q.inputs[nodeCountsInput].rows(), graphItems, k.limits.Items, "--max-items")
	}}
	err = decode(body, &request, strictly)
	return q, request.plainRequest, err
}

func (k graphs) requireTables(q query, nodes, edges int) (err error) {
	ofNodes, ofEdges := k.tables()
	for _, p := range ofNodes {
		err = cmp.Or(err, q.requireRows(p.Name, nodes, "nodes"))
	}
	for _, p := range ofEdges {
		err = cmp.Or(err, q.requireRows(p.Name, edges, "edges"))
	}
	return err
}

func (k graphs) check(q query) (work int, err error) {
	nodeCounts, edgeCounts := q.inputs[nodeCountsInput].numbers, q.inputs[edgeCountsInput].numbers
	if err := q.requireRows(edgeCountsInput, len(nodeCounts), graphItems); err != nil {
		return 0, err
	}
	nodes, edges := 0, 0
	for g := range nodeCounts {
		if !isWhole(nodeCounts[g], 0, mostOfAnyLimit) || !isWhole(edgeCounts[g], 0, mostOfAnyLimit) {
			return 0, fmt.Errorf("graph %d cannot have %g nodes and %g edges", g, nodeCounts[g], edgeCounts[g])
		}
		nodes, edges = nodes+int(nodeCounts[g]), edges+int(edgeCounts[g])
	}
	nodeColumns, edgeColumns := k.encodings()
	if err := cmp.Or(
		overLimit(nodes, "nodes", k.limits.Nodes, "--max-nodes"), overLimit(edges, "edges", k.limits.Edges, "--max-edges"),
		k.requireTables(q, nodes, edges), checkFeatures(q, nodeFeaturesInput, nodeColumns), checkFeatures(q, edgeFeaturesInput, edgeColumns),
	); err != nil {
		return 0, err
	}
	ends := q.inputs[edgesInput].numbers
	for g, count := range edgeCounts {
		for i, end := range cut(&ends, 2*int(count)) {
			if !isWhole(end, 0, int(nodeCounts[g])-1) {
				return 0, fmt.Errorf("graph %d: edge %d names the node %g, and there are %g, counted from 0", g, i/2, end, nodeCounts[g])
			}
		}
	}
	if k.model.Trees != nil {
		for rest := q.inputs[nodeFeaturesInput].numbers; len(rest) > 0; {
			if node := cut(&rest, 2); node[0] < 0 || !isWhole(node[1], 0, 1) {
				return 0, errors.New("a syntax tree's node_features are a depth, and 1 or 0 for whether the node is attributed")
			}
		}
	}
	return nodes + edges, nil
}

func checkFeatures(q query, name string, e nn.Encoding) error {
	for i, x := range q.inputs[name].numbers {
		row, column := i/e.Columns(), i%e.Columns()
		if column < len(e.Categories) && !isWhole(x, math.MinInt32, math.MaxInt32) {
			return fmt.Errorf("%q: row %d, column %d: %g is not a 32-bit integer, as a category must be", name, row, column, x)
		} else if !fitsFloat32(x) {
			return fmt.Errorf("%q: row %d, column %d: %g is not a finite float32", name, row, column, x)
		}
	}
	return nil
}

func (k graphs) open(count int) (workers []worker, err error) {
	for range count {
		predictor, err := k.model.NewPredictor(workerOptions)
		if err != nil {
			return workers, err
		}
		workers = append(workers, worker{close: predictor.Close, predict: func(ctx context.Context, q query) (*model.Predictions, error) {
			return predictor.PredictData(ctx, k.dataset(q))
		}})
	}
	return workers, nil
}
