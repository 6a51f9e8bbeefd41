//go:build linux

package main

import (
	"context"
	"fmt"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/loadtest"
	"github.com/graphfold/graphfold/internal/tensorfile"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nodes"
)

// bindNodes reads a model's graph, with the split that the files have.
func bindNodes(m *model.Model, path string) (*nodes.Graph, error) {
	data, err := dataset.ReadNodes(context.Background(), path, nodes.ReadOptions(m, ""))
	if err != nil {
		return nil, err
	} else if data.Split == nil {
		return nil, fmt.Errorf("%s needs a split of its own", path)
	}
	g, err := nodes.Bind(m, data)
	if err == nil {
		g.Split = data.Split
	}
	return g, err
}

func arrivals(g *nodes.Graph, like []int32) *dataset.Nodes {
	return loadtest.Arrivals(g, like, func(int32) bool { return true })
}

// writeKnownGraph saves a part of the graph for the peer, so that it need not parse text to start.
func writeKnownGraph(path string, g *nodes.Graph, part *nodes.Part) error {
	width := g.Data.Width
	var ids, features, edges []float32
	for _, place := range graph.Numbers(len(part.Nodes)) {
		v := part.Nodes[place]
		ids, features = append(ids, float32(v)), append(features, g.Data.Features[int(v)*width:][:width]...)
		from, _ := part.Edges.Into(place)
		for _, u := range from {
			edges = append(edges, float32(u), float32(place))
		}
	}
	return tensorfile.Write(path, tensorfile.File{Tensors: map[string]tensorfile.Tensor{
		"ids": {Shape: []int{len(ids)}, Data: ids}, "features": {Shape: []int{len(ids), width}, Data: features}, "edges": {Shape: []int{len(edges) / 2, 2}, Data: edges},
	}})
}
