//go:build linux

package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/molecules"
)

type wideCommand struct {
	Data string `arg:"" type:"existingdir" help:"A folder with graphs/, tu/, nodes/ and molecules/, as for the tests."`
	Peer string `arg:"" type:"existingfile" help:"The script pyg_nodes.py."`
	programs
	Parts []string `default:"graphs,nodes,readers,start" enum:"graphs,nodes,readers,start"`

	dir  string
	gaps []gap
}

// gap is one case's speed over its peer's or its limit.
type gap struct {
	name, against string
	ratio, bar    float64
}

const peerBar, limitBar = 2, 0.5

func (c *wideCommand) note(g gap) {
	log.Printf("%s: %.2f", g.name, g.ratio)
	c.gaps = append(c.gaps, g)
}

func (c *wideCommand) Run() (err error) {
	if c.dir, err = c.prepare(); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(c.dir) }()
	for _, part := range c.Parts {
		if err := map[string]func() error{"graphs": c.graphs, "nodes": c.nodes, "readers": c.readers, "start": c.start}[part](); err != nil {
			return err
		}
	}
	slices.SortStableFunc(c.gaps, func(a, b gap) int { return cmp.Compare(a.ratio/a.bar, b.ratio/b.bar) })
	t := newTable()
	t.line("case\tagainst\tratio\tbar")
	for _, g := range c.gaps {
		t.line("%s\t%s\t%.2f\t%g", g.name, g.against, g.ratio, g.bar)
	}
	return t.Flush()
}

func (c *wideCommand) graphs() error {
	const tox21, toxcast, dense, hubs = "molecules/published/tox21.csv", "molecules/published/toxcast.csv.gz", "tu/IMDB-BINARY.zip", "hubs"
	for _, shape := range []struct {
		data, model           string
		width, batch, batches int
	}{
		{tox21, "gin", 300, 1, 64}, {tox21, "gcn", 64, 32, 16}, {tox21, "sage", 300, 32, 8}, {tox21, "gin", 1024, 32, 2}, {tox21, "gat", 64, 4096, 1},
		{toxcast, "gin", 64, 32, 16}, {dense, "sage", 64, 32, 16}, {hubs, "gat", 64, 32, 2}, {hubs, "gcn", 300, 32, 1},
	} {
		data, err := c.read(shape.data)
		if err != nil {
			return err
		}
		models := modelsCommand{python: c.python, Width: shape.width, Layers: 5, Batch: shape.batch, Batches: shape.batches}
		ours, peer, err := models.compare(data, shape.model)
		if err != nil {
			return err
		}
		name := fmt.Sprintf("%s, %s 5 x %d, batches of %d", filepath.Base(shape.data), shape.model, shape.width, shape.batch)
		if c.note(gap{"predict " + name, "PyG", ours.PredictedPerSecond / peer.PredictedPerSecond, peerBar}); shape.batch > 1 {
			c.note(gap{"train " + name, "PyG", ours.GraphsPerSecond / peer.GraphsPerSecond, peerBar})
		}
	}
	return nil
}

func (c *wideCommand) read(name string) (*dataset.Dataset, error) {
	path := filepath.Join(c.Data, name)
	if name == "hubs" {
		return hubGraphs(), nil
	} else if !molecules.Holds(path) {
		return dataset.Read(context.Background(), path, dataset.Options{NoSplit: true})
	}
	data, err := molecules.Read(context.Background(), path, molecules.Options{Features: "ogb"})
	if err != nil {
		return nil, err
	}
	return data.Dataset, nil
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

func (c *wideCommand) nodes() error {
	for _, name := range []string{"cora", "facebook"} { // the first has 1,433 sparse features, and the second hubs
		nodes := nodesCommand{Data: filepath.Join(c.Data, "nodes", name), Peer: c.Peer, programs: c.programs, Device: "cpu", Epochs: 20}
		ours, peer, err := nodes.compare(c.dir)
		if err != nil {
			return err
		}
		c.note(gap{"train " + name + ", gcn 3 x 256", "PyG", peer.Epoch / ours.Epoch, peerBar})
		c.note(gap{"predict all of " + name, "PyG", peer.WholeGraph / ours.WholeGraph, peerBar})
		c.note(gap{"one new node of " + name, "PyG", peer.OneNode / ours.OneNode, peerBar})
		c.note(gap{"k-means on " + name, "scikit-learn", peer.KMeans / ours.KMeans, peerBar})
	}
	return nil
}
