package model

import (
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/nn"
)

// Readable returns the graphs that the model can read. It fails if there are none.
func (m *Model) Readable(data *dataset.Dataset) ([]int32, error) {
	in, err := m.screen(data)
	if err != nil {
		return nil, err
	}
	graphs := in.readable()
	if len(graphs) == 0 {
		return nil, in.require(data, in.set.All())
	}
	return graphs, nil
}

// NodeVectors returns the last layer's vector for each node of the graphs, graph after
// graph: nodes × Network.Width. They go through the CPU as one batch, so list few.
func (m *Model) NodeVectors(data *dataset.Dataset, graphs []int32) (vectors []float32, err error) {
	in, err := m.screen(data)
	if err != nil || len(graphs) == 0 {
		return nil, err
	}
	if err := in.require(data, graphs); err != nil {
		return nil, err
	}
	device, err := OpenDevice(nil, 0, F32)
	if err != nil {
		return nil, err
	}
	defer device.Close()
	defer backend.Recover(&err)
	network := nn.New(device, m.Network, m.Weights)
	for batch := range network.NewFeed(in.set, fold.Off, false).Batches(slices.Values([]nn.Order{{Graphs: graphs}})) {
		vectors = network.LastRows(batch)
	}
	if !nn.AllFinite(vectors) {
		return nil, ErrOverflow
	}
	return vectors, nil
}
