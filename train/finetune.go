package train

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/molecules"
	"github.com/graphfold/graphfold/table"
)

// takeScales has m read its inputs and write its outputs as start does, so that start's weights keep their meaning.
func takeScales(m, start *model.Model) error {
	f, err := start.Featuriser()
	if err != nil {
		return fmt.Errorf("--init: %w", err)
	}
	if f.Name() != m.Molecules.Features {
		return fmt.Errorf("--init: that model reads the features %q, and this run has %q", f.Name(), m.Molecules.Features)
	}
	shape := m.Network.Architecture
	if shape.Dropout = start.Network.Dropout; shape != start.Network.Architecture {
		return errors.New("--init: the network must keep that model's layers; of its settings, only --dropout may change")
	}
	m.Network.Nodes, m.Network.Edges = start.Network.Nodes, start.Network.Edges
	if slices.Equal(m.Descriptors(), start.Descriptors()) {
		m.Network.Descriptors = start.Network.Descriptors
	}
	if sameTask(m.Task, start.Task) {
		m.Task.Mean, m.Task.Deviation = start.Task.Mean, start.Task.Deviation
	}
	return nil
}

func sameTask(a, b model.Task) bool {
	return a.Kind == b.Kind && slices.Equal(a.Targets, b.Targets) && slices.Equal(a.Classes, b.Classes) && slices.Equal(a.ClassNames, b.ClassNames)
}

// takeWeights copies all of start's but those that belong to other targets or descriptors. A larger ensemble takes
// its members in turn, and the further ones get new heads, or they would stay copies and show no spread.
func takeWeights(m, start *model.Model) {
	newDescriptors := !slices.Equal(m.Descriptors(), start.Descriptors())
	for member := range m.Size() {
		learnt := model.Member(start.Weights, member%start.Size())
		newHead := !sameTask(m.Task, start.Task) || member >= start.Size()
		for name, tensor := range model.Member(m.Weights, member) {
			if isNew := newHead && strings.HasPrefix(name, "head.") || newDescriptors && strings.HasSuffix(name, ".descriptors"); !isNew {
				copy(tensor.Data, learnt[name].Data)
			}
		}
	}
}

// inheritance lists the molecules from which the model to fine-tune has learnt one of the data's targets.
func inheritance(data *molecules.Data, opts Options) dataset.Roll {
	isOurs := func(target string) bool {
		return slices.ContainsFunc(data.Labels.Names, func(name string) bool { return table.Key(name) == table.Key(target) })
	}
	switch {
	case opts.From != nil && opts.From.Familiar != nil:
		return opts.From.Familiar.Met.Inherited
	case opts.Init != nil && opts.Init.Familiar != nil && slices.ContainsFunc(opts.Init.Task.Targets, isOurs):
		return opts.Init.Familiar.Met.Learnt()
	}
	return nil
}

// leaveOut takes the inherited molecules from validation and test, whose scores they would flatter.
func (p *problem) leaveOut(inherited dataset.Roll, data *molecules.Data) (skipped []molecules.Skip) {
	if len(inherited) == 0 {
		return nil
	}
	identity := molecules.Identities(data.Graphs, data.Featuriser)
	isInherited := func(g int32) bool { return inherited.Has(identity(g)) }
	for _, g := range slices.Sorted(slices.Values(slices.Concat(p.valid, p.test))) {
		if isInherited(g) {
			skipped = append(skipped, molecules.Skip{Line: int(data.Lines[g]), Reason: "the model in --init was trained on it, so it cannot be held out"})
		}
	}
	p.valid, p.test = slices.DeleteFunc(p.valid, isInherited), slices.DeleteFunc(p.test, isInherited)
	return skipped
}

// FineTuning returns settings whose network and features are those of a trained model, to be given as Options.Init.
func FineTuning(s model.Settings, start *model.Model, name string) (model.Settings, error) {
	f, err := start.Featuriser()
	if err != nil {
		return s, fmt.Errorf("%s: %w", name, err)
	}
	s.Init, s.Architecture, s.Featuriser, s.Ensemble = name, start.Network.Architecture, f.Name(), start.Members
	return s, nil
}
