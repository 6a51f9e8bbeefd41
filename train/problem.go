package train

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/molecules"
	"github.com/graphfold/graphfold/nn"
)

// problem is data and settings made ready: split, task and an untrained model.
type problem struct {
	path               string
	data               *dataset.Dataset // nil for the nodes of one graph
	model              *model.Model
	truth              model.Truth
	train, valid, test []int32
	leftOut            int
	notes              []string
	skipped            []molecules.Skip
	unlabelled         []int
	progress           *model.Progress // after the last epoch, once it is solved
}

func newProblem(data *dataset.Dataset, s model.Settings) (*problem, error) {
	if err := cmp.Or(s.Validate(), s.Unused()); err != nil {
		return nil, err
	}
	labels, err := model.SelectLabels(data, s.Targets)
	if err != nil {
		return nil, err
	}
	source, split := model.SourceOf(data, labels), data.Split
	if split == nil || s.Split == model.RandomSplit {
		source.Drawn, split = true, dataset.RandomSplit(labels, data.Graphs.Len(), s.Seed)
	}
	p, err := pose(data, labels, split, source, s)
	if err != nil {
		return nil, err
	}
	return p, p.complete(labels)
}

// pose finds the task and the shape of the network.
func pose(data *dataset.Dataset, labels dataset.Labels, split *dataset.Split, source model.Source, s model.Settings) (p *problem, err error) {
	source.Split, source.SplitFingerprint = split.Name, model.SplitFingerprint(split)
	p = &problem{path: data.Path, data: data}
	scorable := func(graphs []int32) []int32 {
		kept := model.Scorable(data, labels, graphs)
		p.leftOut += len(graphs) - len(kept)
		return kept
	}
	p.train, p.valid, p.test = scorable(split.Train), scorable(split.Valid), scorable(split.Test)
	if len(p.train) == 0 {
		return nil, fmt.Errorf("%s: no training graph has both a node and a label", data.Path)
	}

	for target, name := range labels.Names {
		if !slices.ContainsFunc(p.train, func(g int32) bool { return !math.IsNaN(labels.Row(int(g))[target]) }) {
			return nil, fmt.Errorf("%s: no training graph has a label for %q; name the other targets with --target", labels.Path, name)
		}
	}

	m := &model.Model{Trees: data.Trees, Directed: data.Directed, Training: model.Training{Settings: s, Data: source}}
	if m.Task, err = model.ChooseTask(data, labels, p.train, s); err != nil {
		return nil, err
	}
	if s.Ensemble > 1 {
		if m.Members = s.Ensemble; m.Task.Kind == model.Subtokens {
			return nil, errors.New("--ensemble is not for a task of sub-tokens")
		}
	}
	m.Network = nn.Config{Architecture: s.Architecture, Outputs: m.Task.Outputs(), Positions: m.Task.Positions}
	m.Network.Nodes, m.Network.Edges = nn.Encodings(data.Graphs, p.train)
	if data.Trees != nil {
		m.Network.Nodes = nn.TreeEncoding(data.Trees.Sizes())
	}
	p.model = m
	return p, nil
}

// complete puts the labels in the task's terms, and draws the first weights.
func (p *problem) complete(labels dataset.Labels) (err error) {
	m, s := p.model, p.model.Training.Settings
	if p.truth, err = m.Task.Truth(labels); err != nil {
		return err
	}
	if p.truth.OneClass(p.train) {
		return fmt.Errorf("%s: all training graphs are of one class, so there is nothing to learn; try another split", labels.Path)
	}
	if s.Balance {
		if p.truth, err = p.truth.Balanced(p.train); err != nil {
			return err
		}
	}
	if err := m.Network.Validate(); err != nil {
		return fmt.Errorf("%s: %w", p.path, err)
	}
	m.Weights = m.InitialWeights(s.Seed)
	return nil
}

// adopt takes over the history and best weights of a checkpoint, or of a finished
// model, if it is of this same run.
func (p *problem) adopt(c *model.Checkpoint) error {
	then, now := c.Training, &p.model.Training
	// What the data settles is compared below by its outcome, however it was asked for.
	was, is := &then.Settings, &now.Settings
	is.Targets, is.Task, is.Metric, is.Split = was.Targets, was.Task, was.Metric, was.Split
	is.Layout = was.Layout
	if was.Epochs == is.Epochs && was.Patience == is.Patience && was.Precision == is.Precision {
		now.Folds, now.FoldSplit = slices.Clone(then.Folds), then.FoldSplit
	}
	was.Epochs, was.Patience, was.Precision = is.Epochs, is.Patience, is.Precision
	before, after := byName(*was), byName(*is)
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(after)), slices.Sorted(maps.Keys(before))) {
		if string(before[name]) != string(after[name]) {
			return fmt.Errorf("it has %s %s, and this run has %s", name, cmp.Or(string(before[name]), "unset"), cmp.Or(string(after[name]), "unset"))
		}
	}
	switch task := p.model.Task; {
	case then.Data.Fingerprint != now.Data.Fingerprint || then.Data.Labels != now.Data.Labels || then.Data.SplitFingerprint != now.Data.SplitFingerprint:
		return fmt.Errorf("the graphs, labels or split in %s are not those that it was trained on (%s, %d graphs, %s split)",
			p.path, then.Data.Name, then.Data.Graphs, then.Data.Split)
	case c.Task.Kind != task.Kind || c.Task.Metric != task.Metric:
		return fmt.Errorf("its task is %s by %s, and this run's is %s by %s", c.Task.Kind, c.Task.Metric, task.Kind, task.Metric)
	case len(then.History) > is.Epochs:
		return fmt.Errorf("it is at epoch %d, past the %d asked for", len(then.History), is.Epochs)
	case then.BestEpoch == 0 || c.Progress == nil && !ended(then):
		return errors.New("it is a finished model, which keeps no optimiser state to train further with")
	}
	if err := p.model.Check(c.Weights); err != nil {
		return err
	}
	now.History, now.BestEpoch = slices.Clone(then.History), then.BestEpoch
	p.model.Weights.CopyFrom(c.Weights)
	return nil
}

// byName spells each setting as the model file does. Valid settings always encode.
func byName(s model.Settings) (fields map[string]json.RawMessage) {
	text, _ := json.Marshal(s)
	_ = json.Unmarshal(text, &fields)
	return fields
}
