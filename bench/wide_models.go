//go:build linux

package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/molecules"
)

func (c *wideCommand) graphs() {
	const tox21, toxcast, dense, hubs = "molecules/published/tox21.csv", "molecules/published/toxcast.csv.gz", "tu/IMDB-BINARY.zip", "hubs"
	for _, shape := range []struct {
		data, model           string
		width, batch, batches int
	}{
		{tox21, "gin", 300, 1, 64}, {tox21, "gcn", 64, 32, 16}, {tox21, "sage", 300, 32, 8}, {tox21, "gin", 1024, 32, 2}, {tox21, "gat", 64, 4096, 1},
		{toxcast, "gin", 64, 32, 16}, {dense, "sage", 64, 32, 16}, {hubs, "gat", 64, 32, 2}, {hubs, "gcn", 300, 32, 1},
	} {
		models := modelsCommand{python: c.python, Width: shape.width, Layers: 5, Batch: shape.batch, Batches: shape.batches}
		ours, theirs, err := models.compare(c.dir, c.readGraphs(shape.data), shape.model)
		check(err)
		name, batch := fmt.Sprintf("%s, %s 5 x %d, a batch of %d", filepath.Base(shape.data), shape.model, shape.width, shape.batch), float64(shape.batch)
		if c.note("predict "+name, batch/ours.PredictedPerSecond, peer("PyG", batch/theirs.PredictedPerSecond)); shape.batch > 1 {
			c.note("train "+name, batch/ours.GraphsPerSecond, peer("PyG", batch/theirs.GraphsPerSecond))
		}
	}
}

func (c *wideCommand) readGraphs(name string) *dataset.Dataset {
	if name == "hubs" {
		return hubGraphs()
	}
	path := c.file(name)
	if molecules.Holds(path) {
		return must(molecules.Read(context.Background(), path, molecules.Options{Features: "ogb"})).Dataset
	}
	return must(dataset.Read(context.Background(), path, dataset.Options{NoSplit: true}))
}

// hubGraphs returns graphs in which nothing folds, and most edges meet a few nodes.
func hubGraphs() *dataset.Dataset {
	const graphs, nodes, width = 64, 400, 8
	rng, features := rand.New(rand.NewPCG(1, 1)), graph.Features{Kinds: graphs * nodes, FloatColumns: width}
	for range features.Kinds * width {
		features.Floats = append(features.Floats, rng.Float32())
	}
	data := &dataset.Dataset{Path: "hubs", Graphs: graph.NewSet(features, graph.Features{Kinds: 1}), Labels: dataset.Labels{Names: []string{"label"}}}
	for kinds := range slices.Chunk(graph.Numbers(features.Kinds), nodes) {
		var edges []graph.Edge
		for i := range int32(3 * nodes) {
			hub := int32(nodes * math.Pow(rng.Float64(), 8))
			edges = append(edges, graph.Edge{From: i % nodes, To: hub}, graph.Edge{From: hub, To: i % nodes})
		}
		data.Graphs.Append(kinds, edges)
		data.Labels.Values = append(data.Labels.Values, float64(rng.IntN(2)))
	}
	return data
}

func (c *wideCommand) nodes() {
	for _, name := range []string{"cora", "facebook"} { // the first has 1,433 sparse features, and the second hubs
		nodes := nodesCommand{Data: c.file("nodes/" + name), Peer: c.Peer, programs: c.programs, Device: "cpu", Epochs: 20}
		ours, theirs, err := nodes.compare(c.dir)
		check(err)
		c.note("train "+name+", gcn 3 x 256, an epoch", ours.Epoch, peer("PyG", theirs.Epoch))
		c.note("predict all of "+name, ours.WholeGraph, peer("PyG", theirs.WholeGraph))
		c.note("one new node of "+name, ours.OneNode, peer("PyG", theirs.OneNode))
		c.note("k-means on "+name, ours.KMeans, peer("scikit-learn", theirs.KMeans))
	}
}
