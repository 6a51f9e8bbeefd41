// Package graphfold trains graph neural networks and predicts with them, giving
// nodes with the same surroundings one shared row of every matrix.
//
// The functions here go from files to files, as the commands do. To work on data
// in memory, use the packages dataset, molecules, train, model, screen, nodes and compress.
package graphfold

import (
	"context"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/molecules"
	"github.com/graphfold/graphfold/nodes"
	"github.com/graphfold/graphfold/screen"
)

// The types of the package model that this one's functions use.
type (
	Model       = model.Model
	Settings    = model.Settings
	RunOptions  = model.RunOptions
	Predictions = model.Predictions
	Evaluation  = model.Evaluation
)

// Preset returns named settings: "default", "molecules" for SMILES and SD files, "nodes" for one large graph, "ogb" for OGB's
// molecule baseline, or "cos-molhiv", "cos-molpcba", "cos-ppa" and "cos-code2" for the context-sketching paper's.
func Preset(name string) (Settings, error) { return model.Preset(name) }

// Load reads a model file, or the best model in a checkpoint.
func Load(path string) (*Model, error) { return model.Load(path) }

// Predict reads the data at a path as the model's own was read, and answers for each graph or node.
func Predict(ctx context.Context, m *Model, dataPath string, opts RunOptions) (*Predictions, error) {
	if readsMolecules(m, dataPath) {
		all := new(Predictions)
		t, err := PredictEach(ctx, m, dataPath, opts, func(p *Predictions) error {
			all.Append(p, graph.Numbers(len(p.Errors)))
			return nil
		})
		if err != nil {
			return nil, err
		}
		all.RowsRatio, all.Elapsed, all.Notes = t.RowsRatio, t.Elapsed, t.Notes
		return all, nil
	}
	if m.Nodes != nil || dataset.HoldsNodes(dataPath) {
		g, err := readNodes(ctx, m, dataPath, model.RandomSplit) // which leaves its own splits unread
		if err != nil {
			return nil, err
		}
		return g.Predict(opts)
	}
	data, err := dataset.Read(ctx, dataPath, dataset.Options{Directed: m.Directed, NoSplit: true})
	if err != nil {
		return nil, err
	}
	return m.Predict(ctx, data, opts)
}

// PredictEach gives use the rows of Predict in their order. Those of a table with SMILES, or of
// an SD file, come part after part, in flat memory, and the path may be "-" for standard input.
func PredictEach(ctx context.Context, m *Model, dataPath string, opts RunOptions, use func(*Predictions) error) (*screen.Tally, error) {
	if !readsMolecules(m, dataPath) {
		p, err := Predict(ctx, m, dataPath, opts)
		if err != nil {
			return nil, err
		}
		return screen.Whole(p, opts.Table.Strict, use)
	}
	scorer, err := screen.Open(m, opts)
	if err != nil {
		return nil, err
	}
	defer scorer.Close()
	return scorer.File(ctx, dataPath, use)
}

// readsMolecules leaves a lone table to a model for nodes, which reads it as new nodes.
func readsMolecules(m *Model, dataPath string) bool {
	return m.Nodes == nil && molecules.Holds(dataPath)
}

// Evaluate scores the model on the data at a path. The split is named as in
// Settings; if it is empty, the one that the model was trained with is preferred.
func Evaluate(ctx context.Context, m *Model, dataPath, split string, opts RunOptions) (*Evaluation, error) {
	if readsMolecules(m, dataPath) {
		data, err := m.ReadMolecules(ctx, dataPath, split, opts.Table)
		if err != nil {
			return nil, err
		}
		return m.EvaluateMolecules(ctx, data, opts)
	}
	if m.Nodes != nil || dataset.HoldsNodes(dataPath) {
		g, err := readNodes(ctx, m, dataPath, split)
		if err != nil {
			return nil, err
		}
		return g.Evaluate(split, opts)
	}
	data, err := dataset.Read(ctx, dataPath, m.ReadOptions(split))
	if err != nil {
		return nil, err
	}
	return m.Evaluate(ctx, data, split, opts)
}

func readNodes(ctx context.Context, m *Model, dataPath, split string) (*nodes.Graph, error) {
	data, err := dataset.ReadNodes(ctx, dataPath, nodes.ReadOptions(m, split))
	if err != nil {
		return nil, err
	}
	return nodes.Bind(m, data)
}
