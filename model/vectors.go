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
	problems, err := m.screen(data)
	if err != nil {
		return nil, err
	}
	graphs := slices.DeleteFunc(data.Graphs.All(), func(g int32) bool { return problems[g] != nil })
	if len(graphs) == 0 && len(problems) > 0 {
		return nil, graphError(data, 0, problems[0])
	}
	return graphs, nil
}

// NodeVectors returns the last layer's vector for each node of the graphs, graph after
// graph: nodes × Network.Width. They go through the CPU as one batch, so list few.
func (m *Model) NodeVectors(data *dataset.Dataset, graphs []int32) (vectors []float32, err error) {
	problems, err := m.screen(data)
	if err != nil || len(graphs) == 0 {
		return nil, err
	}
	for _, g := range graphs {
		if problems[g] != nil {
			return nil, graphError(data, int(g), problems[g])
		}
	}
	device, err := OpenDevice(nil, 0, F32)
	if err != nil {
		return nil, err
	}
	defer device.Close()
	defer backend.Recover(&err)
	network := nn.New(device, m.Network, m.Weights)
	for batch := range network.NewFeed(data.Graphs, fold.Off, false).Batches(slices.Values([]nn.Order{{Graphs: graphs}})) {
		vectors = network.LastRows(batch)
	}
	if !nn.AllFinite(vectors) {
		return nil, errOverflow
	}
	return vectors, nil
}
