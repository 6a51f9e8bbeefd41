//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend/counting"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
	"github.com/graphfold/graphfold/train"
)

type memoryCommand struct {
	Data string `arg:"" help:"ogbg_molhiv, or another molecule set in OGB's layout."`
	python
	Layers  []int       `default:"5,10"`
	Batch   []int       `default:"128,512,1024,4096"`
	Folds   []fold.Mode `default:"3,exact" help:"Each is set beside off."`
	Batches int         `default:"3" help:"Both sides take the same so many batches, and their mean counts."`
}

func (c *memoryCommand) Run(dir scratch) error {
	if c.Batches < 1 || slices.ContainsFunc(c.Batch, func(size int) bool { return size < 1 }) {
		return errors.New("--batch and --batches must be positive")
	}
	data, err := dataset.Read(context.Background(), c.Data, dataset.Options{})
	if err = cmp.Or(err, c.find()); err != nil {
		return err
	}
	for _, f := range []*graph.Features{&data.Graphs.NodeFeatures, &data.Graphs.EdgeFeatures} {
		if f.CodeColumns == 0 || f.FloatColumns > 0 {
			return fmt.Errorf("%s is not a molecule set: its nodes and edges must have categories, and no measurements", c.Data)
		}
	}
	graphs := data.Graphs.All()
	if data.Split != nil {
		graphs = data.Split.Train
	}

	table, heading := newTable(), "layers\tweights\tbatch\tPyG, MB"
	modes := append([]fold.Mode{fold.Off}, c.Folds...)
	for _, mode := range modes {
		heading += fmt.Sprintf("\t%v, MB\tof off's\tof PyG's", mode)
	}
	table.line("%s: kept for the backward pass, float32\n%s", filepath.Base(c.Data), heading)
	for _, layers := range c.Layers {
		for _, size := range c.Batch {
			if size > len(graphs) {
				return fmt.Errorf("%d training graphs do not fill a batch of %d", len(graphs), size)
			}
			batches := drawBatches(graphs, size, c.Batches)
			ours, network, err := keptBytes(*data, batches, layers, modes)
			if err != nil {
				return err
			}
			peer, err := c.peerBytes(dir, data.Graphs, batches, network)
			if err != nil {
				return err
			}
			line := fmt.Sprintf("%d\t%d\t%d\t%.0f", layers, network.Weights(), size, peer/1e6)
			for _, kept := range ours {
				line += fmt.Sprintf("\t%.0f\t%.0f%%\t%.0f%%", kept/1e6, 100*kept/ours[0], 100*kept/peer)
			}
			table.line("%s", line)
		}
	}
	return table.Flush()
}

// keptBytes takes a step on each batch in each mode, on the device that only counts memory, and returns each mode's mean.
func keptBytes(data dataset.Dataset, batches [][]int32, layers int, modes []fold.Mode) (means []float64, network nn.Config, err error) {
	s, err := model.Preset("cos-molhiv")
	if err != nil {
		return nil, network, err
	}
	s.Layers, s.Batch, s.Epochs, means = layers, len(batches[0]), 1, make([]float64, len(modes))
	for i, mode := range modes {
		for _, batch := range batches {
			s.Fold, data.Split = mode, &dataset.Split{Train: batch}
			r, err := train.Run(context.Background(), &data, s, train.Options{Device: counting.Device{}})
			if err != nil {
				return nil, network, err
			}
			means[i] += float64(r.ActivationBytes) / float64(len(batches))
			network = r.Model.Network
		}
	}
	return means, network, nil
}

// peerBytes returns PyG's mean over the batches, if its network has as many weights as ours.
func (c *memoryCommand) peerBytes(dir scratch, set *graph.Set, batches [][]int32, n nn.Config) (float64, error) {
	files, err := writeBatches(dir, set, batches)
	if err != nil {
		return 0, err
	}
	flags := fmt.Sprintf("--width %d --edge-width %d --layers %d --outputs %d --dropout %g", n.Width, n.EdgeWidth, n.Layers, n.Outputs, n.Dropout)
	for name, encoding := range map[string]nn.Encoding{"atoms": n.Nodes, "bonds": n.Edges} {
		for _, values := range encoding.Categories {
			flags += fmt.Sprintf(" --%s %d", name, slices.Max(values)+1)
		}
	}
	var peer struct {
		SavedBytes float64 `json:"saved_bytes"`
		Weights    int     `json:"weights"`
	}
	if _, err := readOutput(&peer, slices.Concat([]string{c.Python, dir.path("paper_gin.py")}, files, strings.Fields(flags))...); err != nil {
		return 0, err
	}
	if peer.Weights != n.Weights() {
		return 0, fmt.Errorf("the networks differ: PyG's has %d weights, and ours %d", peer.Weights, n.Weights())
	}
	return peer.SavedBytes, nil
}
