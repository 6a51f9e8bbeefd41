//go:build linux

package main

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/loadtest"
	"github.com/graphfold/graphfold/nodes"
)

// question is what one call or request asks about: molecules, new nodes or graphs.
type question struct {
	smiles []string
	nodes  *dataset.Nodes
	graphs *graph.Set // undirected, with no features on its edges
}

// questionsOf returns for each size a list of distinct questions, with 512 items in all or else one question.
func questionsOf[Item any](items []Item, sizes []int, ask func([]Item) question) [][]question {
	lists := make([][]question, len(sizes))
	for i, size := range sizes {
		for some := range slices.Chunk(items[:max(size, 512)], size) {
			lists[i] = append(lists[i], ask(some))
		}
	}
	return lists
}

func (c *wideCommand) moleculeQuestions(sizes []int) [][]question {
	library := must(sampleSMILES(c.file("molecules/libraries/enamine50k.csv.gz"), slices.Max(sizes)))
	return questionsOf(library, sizes, func(smiles []string) question { return question{smiles: smiles} })
}

func nodeQuestions(g *nodes.Graph, sizes []int) [][]question {
	return questionsOf(g.Split.Test, sizes, func(like []int32) question { return question{nodes: arrivals(g, like)} })
}

// graphQuestions goes round a set that is too small. Each question has only its own kinds of nodes, as if it had been read alone.
func graphQuestions(all *graph.Set, sizes []int) [][]question {
	return questionsOf(slices.Repeat(all.All(), slices.Max(sizes)/all.Len()+1), sizes, func(some []int32) question {
		set, kinds := graph.NewSet(graph.Features{}, all.EdgeFeatures), graph.NewInterner(all.NodeFeatures.CodeColumns, all.NodeFeatures.FloatColumns)
		for _, g := range some {
			set.Append(all.NodeKinds(int(g)), edgesOf(all, int(g)))
		}
		for v, kind := range set.NodeKind {
			set.NodeKind[v] = kinds.Kind(all.NodeFeatures.Row(int(kind)))
		}
		set.NodeFeatures = kinds.Features()
		return question{graphs: set}
	})
}

func edgesOf(set *graph.Set, g int) (edges []graph.Edge) {
	for v := range set.Nodes(g) {
		starts := set.InStart[int(set.NodeStart[g])+v:]
		for _, from := range set.Source[starts[0]:starts[1]] {
			edges = append(edges, graph.Edge{From: from, To: int32(v)})
		}
	}
	return edges
}

// listedGraph has each edge once, as OGB's files do.
type listedGraph struct {
	NodeFeatures [][]float32 `json:"node_features"`
	Edges        [][]int32   `json:"edges,omitzero"`
}

func listGraphs(set *graph.Set) []listedGraph {
	list := make([]listedGraph, set.Len())
	for g := range list {
		for _, kind := range set.NodeKinds(g) {
			row := make([]float32, set.NodeFeatures.Columns())
			for column := range row {
				row[column] = float32(set.NodeFeatures.At(int(kind), column))
			}
			list[g].NodeFeatures = append(list[g].NodeFeatures, row)
		}
		for _, e := range edgesOf(set, g) {
			if e.From <= e.To {
				list[g].Edges = append(list[g].Edges, []int32{e.From, e.To})
			}
		}
	}
	return list
}

// input is a tensor of the Open Inference Protocol.
type input struct {
	Name       string         `json:"name"`
	Datatype   string         `json:"datatype"`
	Shape      []int          `json:"shape"`
	Data       any            `json:"data,omitzero"`
	Parameters map[string]int `json:"parameters,omitzero"`
}

func (q question) inputs() []input {
	if q.graphs != nil {
		return graphInputs(q.graphs)
	} else if q.nodes == nil {
		return []input{{Name: "smiles", Datatype: "BYTES", Shape: []int{len(q.smiles)}, Data: q.smiles}}
	}
	n, ends := q.nodes, loadtest.Ends(q.nodes)
	return []input{
		{Name: "features", Datatype: "FP32", Shape: []int{n.Count, n.Width}, Data: n.Features},
		{Name: "ids", Datatype: "BYTES", Shape: []int{n.Count}, Data: n.IDs},
		{Name: "edges", Datatype: "BYTES", Shape: []int{len(ends) / 2, 2}, Data: ends},
	}
}

func graphInputs(set *graph.Set) []input {
	var nodeCounts, edgeCounts, ends []int32
	var features []float32
	for _, g := range listGraphs(set) {
		nodeCounts, edgeCounts = append(nodeCounts, int32(len(g.NodeFeatures))), append(edgeCounts, int32(len(g.Edges)))
		features, ends = append(features, slices.Concat(g.NodeFeatures...)...), append(ends, slices.Concat(g.Edges...)...)
	}
	return []input{
		{Name: "num_nodes", Datatype: "INT32", Shape: []int{set.Len()}, Data: nodeCounts},
		{Name: "num_edges", Datatype: "INT32", Shape: []int{set.Len()}, Data: edgeCounts},
		{Name: "node_features", Datatype: "FP32", Shape: []int{len(set.NodeKind), set.NodeFeatures.Columns()}, Data: features},
		{Name: "edges", Datatype: "INT32", Shape: []int{len(ends) / 2, 2}, Data: ends},
	}
}

// The forms of a request. Each returns its path, any further header, and its body.

func (q question) plain(model string) (path, header string, body []byte) {
	request := map[string]any{"smiles": q.smiles}
	if n := q.nodes; n != nil {
		neighbours, list := make([][]string, n.Count), []any{}
		for i, to := range n.Edges.To {
			neighbours[to] = append(neighbours[to], n.Outside[int(n.Edges.From[i])-n.Count])
		}
		for i, id := range n.IDs {
			list = append(list, map[string]any{"id": id, "features": n.Features[i*n.Width:][:n.Width], "neighbours": append([]string{}, neighbours[i]...)})
		}
		request = map[string]any{"nodes": list}
	} else if q.graphs != nil {
		request = map[string]any{"graphs": listGraphs(q.graphs)}
	}
	return "/predict/" + model, "", must(json.Marshal(request))
}

func (q question) v2(model string) (path, header string, body []byte) {
	return "/v2/models/" + model + "/infer", "", must(json.Marshal(map[string]any{"inputs": q.inputs()}))
}

func (q question) v2Binary(model string) (path, header string, body []byte) {
	inputs, cells := q.inputs(), []byte{}
	for i, in := range inputs {
		before := len(cells)
		if texts, isText := in.Data.([]string); isText {
			for _, text := range texts {
				cells = append(binary.LittleEndian.AppendUint32(cells, uint32(len(text))), text...)
			}
		} else {
			cells = must(binary.Append(cells, binary.LittleEndian, in.Data))
		}
		inputs[i].Data, inputs[i].Parameters = nil, map[string]int{"binary_data_size": len(cells) - before}
	}
	body = must(json.Marshal(map[string]any{"inputs": inputs, "parameters": map[string]bool{"binary_data_output": true}}))
	return "/v2/models/" + model + "/infer", fmt.Sprintf("Inference-Header-Content-Length: %d\r\n", len(body)), append(body, cells...)
}
