package train

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

// problem is data and settings made ready: split, task and an untrained model.
type problem struct {
	data               *dataset.Dataset
	model              *model.Model
	truth              model.Truth
	train, valid, test []int32
	leftOut            int
}

func newProblem(data *dataset.Dataset, s model.Settings) (*problem, error) {
	if err := s.Validate(); err != nil {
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
	source.Split, source.SplitFingerprint = split.Name, model.SplitFingerprint(split)

	p := &problem{data: data}
	scorable := func(graphs []int32) []int32 {
		kept := model.Scorable(data, labels, graphs)
		p.leftOut += len(graphs) - len(kept)
		return kept
	}
	p.train, p.valid, p.test = scorable(split.Train), scorable(split.Valid), scorable(split.Test)
	if len(p.train) == 0 {
		return nil, fmt.Errorf("%s: no training graph has both a node and a label", data.Path)
	}

	m := &model.Model{Directed: data.Directed, Training: model.Training{Settings: s, Data: source}}
	if m.Task, err = model.ChooseTask(data, labels, p.train, s); err != nil {
		return nil, err
	}
	if p.truth, err = m.Task.Truth(labels); err != nil {
		return nil, err
	}
	m.Network = nn.Config{Architecture: s.Architecture, Outputs: m.Task.Outputs()}
	m.Network.Nodes, m.Network.Edges = nn.Encodings(data.Graphs, p.train)
	if err := m.Network.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", data.Path, err)
	}
	m.Weights, p.model = m.Network.InitialWeights(s.Seed), m
	return p, nil
}

// adopt takes over a checkpoint's history and best weights, if it is of this same run.
func (p *problem) adopt(c *model.Checkpoint) error {
	then, now := c.Training, &p.model.Training
	if c.Progress == nil || then.BestEpoch == 0 {
		return errors.New("cannot resume: the file is a finished model, not a checkpoint")
	}
	then.Settings.Epochs, then.Settings.Patience = now.Settings.Epochs, now.Settings.Patience
	before, after := byName(then.Settings), byName(now.Settings)
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if string(before[name]) != string(after[name]) {
			return fmt.Errorf("cannot resume: the checkpoint has %s %s, and this run has %s", name, before[name], after[name])
		}
	}
	if then.Data.Fingerprint != now.Data.Fingerprint || then.Data.SplitFingerprint != now.Data.SplitFingerprint {
		return fmt.Errorf("cannot resume: the graphs, labels or split in %s are not those of the checkpoint (%s, %d graphs)",
			p.data.Path, then.Data.Name, then.Data.Graphs)
	}
	if len(then.History) > now.Settings.Epochs {
		return fmt.Errorf("cannot resume: the checkpoint is at epoch %d, past the %d asked for", len(then.History), now.Settings.Epochs)
	}
	if err := p.model.Network.Check(c.Weights); err != nil {
		return fmt.Errorf("cannot resume: %w", err)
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
