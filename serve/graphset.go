package serve

import (
	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/nn"
)

// dataset returns a checked query as the reader of OGB's layout would.
func (k graphs) dataset(q query) *dataset.Dataset {
	data := &dataset.Dataset{Path: "the request", Directed: k.model.Directed}
	nodeCounts, edgeCounts, ends := q.inputs[nodeCountsInput].numbers, q.inputs[edgeCountsInput].numbers, q.inputs[edgesInput].numbers
	nodeRows, nodes := q.inputs[nodeFeaturesInput].numbers, 0
	for _, count := range nodeCounts {
		nodes += int(count)
	}
	var attributed []uint8
	if k.model.Trees != nil {
		data.Trees, nodeRows, attributed = treeNodes(q)
	}
	_, edgeColumns := k.encodings()
	nodeTable, nodeKinds := intern(k.model.Network.Nodes, nodeRows, nodes)
	edgeTable, edgeKinds := intern(edgeColumns, q.inputs[edgeFeaturesInput].numbers, len(ends)/2)
	if data.Trees != nil {
		edgeTable = dataset.TreeEdgeFeatures()
	}

	data.Graphs = graph.NewSet(nodeTable, edgeTable)
	for g, count := range nodeCounts {
		edges := make([]graph.Edge, int(edgeCounts[g]))
		for i, kind := range cut(&edgeKinds, len(edges)) {
			pair := cut(&ends, 2)
			edges[i] = graph.Edge{From: int32(pair[0]), To: int32(pair[1]), Kind: kind}
		}
		if data.Trees != nil {
			edges = dataset.TreeEdges(edges, cut(&attributed, int(count)), data.Directed)
		} else {
			edges = dataset.StoredEdges(edges, int(count), data.Directed)
		}
		data.Graphs.Append(cut(&nodeKinds, int(count)), edges)
	}
	return data
}

// intern returns the distinct rows among some, and each row's place in those.
func intern(e nn.Encoding, cells []float64, rows int) (graph.Features, []int32) {
	codes, floats, kinds := make([]int32, len(e.Categories)), make([]float32, len(e.Mean)), make([]int32, rows)
	interner := graph.NewInterner(len(codes), len(floats))
	for row := range kinds {
		for i, x := range cut(&cells, len(codes)) {
			codes[i] = int32(x)
		}
		for i, x := range cut(&cells, len(floats)) {
			floats[i] = float32(x)
		}
		kinds[row] = interner.Kind(codes, floats)
	}
	return interner.Features(), kinds
}

// treeNodes numbers the names in a query's syntax trees. Each row is a type, an attribute and a depth.
func treeNodes(q query) (trees *dataset.Trees, rows []float64, attributed []uint8) {
	trees = new(dataset.Trees)
	numberer := func(names *[]string) func(string) float64 {
		numberOf := map[string]int{}
		return func(name string) float64 {
			if _, found := numberOf[name]; !found {
				numberOf[name], *names = len(*names), append(*names, name)
			}
			return float64(numberOf[name])
		}
	}
	typeOf, attributeOf, features := numberer(&trees.Types), numberer(&trees.Attributes), q.inputs[nodeFeaturesInput].numbers
	for v, name := range q.inputs[typesInput].texts {
		rows = append(rows, typeOf(name), attributeOf(q.inputs[attributesInput].texts[v]), min(features[2*v], dataset.MaxDepth))
		attributed = append(attributed, uint8(features[2*v+1]))
	}
	return trees, rows, attributed
}
