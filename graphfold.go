// Package graphfold trains graph neural networks and predicts with them, giving
// nodes with the same surroundings one shared row of every matrix.
//
// The functions here go from files to files, as the commands do. To work on data
// in memory, use the packages dataset, train and model.
package graphfold

import (
	"context"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/model"
)

// The types of the package model that this one's functions use.
type (
	Model       = model.Model
	Settings    = model.Settings
	RunOptions  = model.RunOptions
	Predictions = model.Predictions
	Evaluation  = model.Evaluation
)

// Preset returns named settings: "default", "ogb" for OGB's molecule baseline, or
// "cos-molhiv", "cos-molpcba", "cos-ppa" and "cos-code2" for the context-sketching paper's.
func Preset(name string) (Settings, error) { return model.Preset(name) }

// Load reads a model file, or the best model in a checkpoint.
func Load(path string) (*Model, error) { return model.Load(path) }

// Predict reads the data at a path as the model's own was read, and answers for each graph.
func Predict(ctx context.Context, m *Model, dataPath string, opts RunOptions) (*Predictions, error) {
	data, err := dataset.Read(dataPath, dataset.Options{Directed: m.Directed, NoSplit: true})
	if err != nil {
		return nil, err
	}
	return m.Predict(ctx, data, opts)
}

// Evaluate scores the model on the data at a path. The split is named as in
// Settings; if it is empty, the one that the model was trained with is preferred.
func Evaluate(ctx context.Context, m *Model, dataPath, split string, opts RunOptions) (*Evaluation, error) {
	read := readOptions(m.Directed, split)
	if split == "" {
		read.Split, read.OptionalSplit = m.Training.Data.Split, true
	}
	data, err := dataset.Read(dataPath, read)
	if err != nil {
		return nil, err
	}
	return m.Evaluate(ctx, data, split, opts)
}

func readOptions(directed bool, split string) dataset.Options {
	return dataset.Options{Directed: directed, Split: split, NoSplit: split == model.RandomSplit}
}
