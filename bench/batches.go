//go:build linux

package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/tensorfile"
)

// drawBatches shuffles the graphs, and cuts at most so many full batches from them.
func drawBatches(graphs []int32, size, most int) [][]int32 {
	graphs = slices.Clone(graphs)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(graphs), func(i, j int) { graphs[i], graphs[j] = graphs[j], graphs[i] })
	return slices.Collect(slices.Chunk(graphs[:min(most, len(graphs)/size)*size], size))
}

// writeBatches saves each for a peer.
func writeBatches(dir scratch, set *graph.Set, batches [][]int32) (paths []string, err error) {
	for i, batch := range batches {
		paths = append(paths, dir.path(fmt.Sprint("batch", i)))
		err = cmp.Or(err, tensorfile.Write(paths[i], collate(set, batch)))
	}
	return paths, err
}

// collate joins graphs as PyG would. A float32 holds every number in a batch exactly.
func collate(set *graph.Set, graphs []int32) tensorfile.File {
	var nodeKinds, edgeKinds []int32
	var graphOf, senders, receivers []float32
	for i, g := range graphs {
		base, first := len(graphOf), set.NodeStart[g]
		for v := first; v < set.NodeStart[g+1]; v++ {
			for e := set.InStart[v]; e < set.InStart[v+1]; e++ {
				senders, receivers = append(senders, float32(base+int(set.Source[e]))), append(receivers, float32(len(graphOf)))
			}
			graphOf = append(graphOf, float32(i))
		}
		nodeKinds, edgeKinds = append(nodeKinds, set.NodeKinds(int(g))...), append(edgeKinds, set.EdgeKinds(int(g))...)
	}
	tensors := map[string]tensorfile.Tensor{
		"graph_of": {Shape: []int{len(graphOf)}, Data: graphOf}, "edge_index": {Shape: []int{2, len(senders)}, Data: append(senders, receivers...)},
	}
	add := func(name string, f *graph.Features, kinds []int32) {
		var codes, floats []float32
		for _, kind := range kinds {
			row, measurements := f.Row(int(kind))
			for _, code := range row {
				codes = append(codes, float32(max(code, 0)))
			}
			floats = append(floats, measurements...)
		}
		tensors[name+".codes"] = tensorfile.Tensor{Shape: []int{len(kinds), f.CodeColumns}, Data: codes}
		tensors[name+".floats"] = tensorfile.Tensor{Shape: []int{len(kinds), f.FloatColumns}, Data: floats}
	}
	nodeFeatures := set.NodeFeatures
	if nodeFeatures.Columns() == 0 { // all nodes share one embedding
		nodeFeatures = graph.Features{Kinds: 1, CodeColumns: 1, Codes: []int32{0}}
	}
	add("nodes", &nodeFeatures, nodeKinds)
	add("edges", &set.EdgeFeatures, edgeKinds)
	return tensorfile.File{Tensors: tensors}
}
