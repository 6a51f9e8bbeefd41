package sketch

import (
	"context"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/molecules"
	"github.com/graphfold/graphfold/train"
)

// Memory is what training would report at one batch size.
type Memory struct {
	Batch           int     `json:"batch"`
	RowsRatio       float64 `json:"rows_ratio"`
	ActivationBytes int     `json:"activation_bytes"`
	UnfoldedBytes   int     `json:"unfolded_bytes"` // the ActivationBytes of fold.Off
}

// Share returns the folded bytes over the unfolded.
func (m Memory) Share() float64 { return float64(m.ActivationBytes) / float64(m.UnfoldedBytes) }

// MemoryByBatch trains for s.Epochs at each batch size, folded and not, on a device that
// only counts memory. Data with no labels is taken to have one target.
func MemoryByBatch(ctx context.Context, data *dataset.Dataset, s model.Settings, batches []int) (_ []Memory, err error) {
	if data.Format == molecules.Format { // they were read and split by these already
		s.MoleculeSettings, s.Targets, s.Split = model.MoleculeSettings{}, nil, ""
	}
	if len(data.Labels.Names) == 0 {
		data, s.Targets, s.Task, s.Metric = withOneTarget(data), nil, model.Regression, ""
	}
	table, unfolded := make([]Memory, len(batches)), s
	unfolded.Fold = fold.Off
	for i, batch := range batches {
		row := &table[i]
		row.Batch, s.Batch, unfolded.Batch = batch, batch, batch
		if row.RowsRatio, row.ActivationBytes, err = train.Rehearse(ctx, data, s); err != nil {
			return nil, err
		}
		if _, row.UnfoldedBytes, err = train.Rehearse(ctx, data, unfolded); err != nil {
			return nil, err
		}
	}
	return table, nil
}

func withOneTarget(data *dataset.Dataset) *dataset.Dataset {
	labelled := *data
	labelled.Labels = dataset.Labels{Path: data.Path, Names: []string{"target"}, Values: make([]float64, data.Graphs.Len())}
	return &labelled
}
