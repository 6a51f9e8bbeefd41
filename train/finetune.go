package train

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/model"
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

// FineTuning returns settings whose network and features are those of a trained model, to be given as Options.Init.
func FineTuning(s model.Settings, start *model.Model, name string) (model.Settings, error) {
	f, err := start.Featuriser()
	if err != nil {
		return s, fmt.Errorf("%s: %w", name, err)
	}
	s.Init, s.Architecture, s.Featuriser, s.Ensemble = name, start.Network.Architecture, f.Name(), start.Members
	return s, nil
}
