//go:build linux

package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend/cpu"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
	"github.com/graphfold/graphfold/train"
)

type modelsCommand struct {
	Data string `arg:"" help:"A dataset of graphs."`
	python
	Models  []string `default:"gin,gcn,sage,gat"`
	Width   int      `default:"256"`
	Layers  int      `default:"5"`
	Batch   int      `default:"512"`
	Batches int      `default:"3" help:"Both sides pass three times over so many batches of graphs, and their fastest pass counts."`
}

func (c *modelsCommand) Run(dir scratch) error {
	data, err := dataset.Read(context.Background(), c.Data, dataset.Options{NoSplit: true})
	if err = cmp.Or(err, c.find()); err != nil {
		return err
	}
	table := newTable()
	table.line("%s: %d x %d, batches of %d, float32\nmodel\trows\tgraphs/s\twith --fold off\tPyG\tratio", filepath.Base(c.Data), c.Layers, c.Width, c.Batch)
	for _, name := range c.Models {
		ours, peer, err := c.compare(dir, data, name)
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
func (c *modelsCommand) compare(dir scratch, data *dataset.Dataset, name string) (ours, peer measured, err error) {
	graphs := model.Scorable(data, data.Labels, data.Graphs.All())
	batches := drawBatches(graphs, min(c.Batch, len(graphs)), c.Batches)
	data.Split = &dataset.Split{Train: slices.Concat(batches...)}
	var r *train.Result
	if ours.GraphsPerSecond, r, err = c.fastestEpoch(data, name, fold.Exact); err != nil {
		return ours, peer, err
	}
	ours.RowsRatio = r.RowsRatio
	if ours.PredictedPerSecond, err = fastestAnswers(r.Model, data.Graphs, batches); err != nil {
		return ours, peer, err
	}
	peer, err = c.timePeer(dir, r.Model, data.Graphs, batches)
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

func (c *modelsCommand) timePeer(dir scratch, m *model.Model, set *graph.Set, batches [][]int32) (measured, error) {
	files, err := writeBatches(dir, set, batches)
	if err != nil {
		return measured{}, err
	}
	shape := fmt.Sprintf("--width %d --layers %d --outputs %d --positions %d", c.Width, c.Layers, m.Network.Outputs, m.Network.Positions)
	return measure(slices.Concat([]string{c.Python, dir.path("stock_layers.py"), m.Network.Model}, files, strings.Fields(shape)))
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
