//go:build linux

package main

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend/cpu"
	"github.com/graphfold/graphfold/internal/tensorfile"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
	"github.com/graphfold/graphfold/train"
)

//go:embed stock_layers.py
var stockLayers string

type modelsCommand struct {
	Data string `arg:"" help:"A dataset of graphs."`
	python
	Models  []string `default:"gin,gcn,sage,gat"`
	Width   int      `default:"256"`
	Layers  int      `default:"5"`
	Batch   int      `default:"512"`
	Batches int      `default:"3" help:"Both sides pass three times over so many batches of graphs, and their fastest pass counts."`
}

func (c *modelsCommand) Run() error {
	data, err := dataset.Read(context.Background(), c.Data, dataset.Options{NoSplit: true})
	if err = cmp.Or(err, c.find()); err != nil {
		return err
	}
	table := newTable()
	table.line("%s: %d x %d, batches of %d, float32\nmodel\trows\tgraphs/s\twith --fold off\tPyG\tratio", filepath.Base(c.Data), c.Layers, c.Width, c.Batch)
	for _, name := range c.Models {
		ours, peer, err := c.compare(data, name)
		if err != nil {
			return err
		}
		unfolded, _, err := c.fastestEpoch(data, name, fold.Off)
		if err != nil {
			return err
		}
		table.line("%s\t%.0f%%\t%.0f\t%.0f\t%.0f\t%.1fx", name, 100*ours.RowsRatio, ours.GraphsPerSecond, unfolded, peer.GraphsPerSecond, ours.GraphsPerSecond/peer.GraphsPerSecond)
	}
	return table.Flush()
}

// compare times training and prediction on the same graphs, which it makes the data's split. Batches of one are only predicted.
func (c *modelsCommand) compare(data *dataset.Dataset, name string) (ours, peer measured, err error) {
	graphs := model.Scorable(data, data.Labels, data.Graphs.All())
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(graphs), func(i, j int) { graphs[i], graphs[j] = graphs[j], graphs[i] })
	size := min(c.Batch, len(graphs))
	data.Split = &dataset.Split{Train: graphs[:min(c.Batches, len(graphs)/size)*size]}
	batches := slices.Collect(slices.Chunk(data.Split.Train, size))
	var r *train.Result
	if ours.GraphsPerSecond, r, err = c.fastestEpoch(data, name, fold.Exact); err != nil {
		return ours, peer, err
	}
	ours.RowsRatio = r.RowsRatio
	if ours.PredictedPerSecond, err = fastestAnswers(r.Model, data.Graphs, batches); err != nil {
		return ours, peer, err
	}
	peer, err = c.timePeer(r.Model, data.Graphs, batches)
	return ours, peer, err
}

func fastestAnswers(m *model.Model, set *graph.Set, batches [][]int32) (rate float64, err error) {
	device := cpu.New(0)
	defer device.Close()
	members := m.On(device)
	for range 3 {
		runner := model.NewRunner(members, set, fold.Exact) // a new one has kept no plans
		rate = max(rate, float64(len(batches)*len(batches[0]))/seconds(func() {
			for _, batch := range batches {
				_, failure := m.Task.Answer(context.Background(), runner, batch)
				err = cmp.Or(err, failure)
			}
		}))
	}
	return rate, err
}

func (c *modelsCommand) timePeer(m *model.Model, set *graph.Set, batches [][]int32) (measured, error) {
	dir, err := os.MkdirTemp("", "graphfold-bench")
	if err != nil {
		return measured{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	command := []string{c.Python, "-c", stockLayers, m.Network.Model}
	for i, batch := range batches {
		command = append(command, filepath.Join(dir, fmt.Sprint(i)))
		if err := tensorfile.Write(command[len(command)-1], collate(set, batch)); err != nil {
			return measured{}, err
		}
	}
	shape := fmt.Sprintf("--width %d --layers %d --outputs %d --positions %d", c.Width, c.Layers, m.Network.Outputs, m.Network.Positions)
	return measure(append(command, strings.Fields(shape)...))
}

func (c *modelsCommand) fastestEpoch(data *dataset.Dataset, name string, mode fold.Mode) (rate float64, r *train.Result, err error) {
	s, err := model.Preset("ogb")
	if err != nil {
		return 0, nil, err
	}
	s.Model, s.Form, s.Width, s.Layers, s.Batch, s.Epochs, s.Fold = name, nn.PyG, c.Width, c.Layers, max(c.Batch, 2), 3, mode
	r, err = train.Run(context.Background(), data, s, train.Options{OnEpoch: func(epoch train.Report) { rate = max(rate, epoch.GraphsPerSecond) }})
	return rate, r, err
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
