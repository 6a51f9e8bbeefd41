package nodes

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/cache"
	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

// Untrained returns the data with its split, its labels and a model that is ready to be trained on it.
func Untrained(data *dataset.Nodes, s model.Settings) (*Graph, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	} else if s.Form != nn.ForNodes {
		return nil, fmt.Errorf("%s is one large graph, and the form %s is for whole graphs; use the preset %s", data.Path, s.Form, model.NodesPreset)
	} else if err := check(data, data.Width); err != nil {
		return nil, err
	}
	m := &model.Model{Directed: s.Directed, Training: model.Training{Settings: s}}
	g, err := newGraph(m, data)
	if err != nil {
		return nil, err
	}
	if err := g.chooseTask(); err != nil {
		return nil, fmt.Errorf("%s: %w", data.Path, err)
	}
	source := g.Source
	if g.Split = data.Split; g.Split == nil || s.Split == model.RandomSplit {
		source.Drawn = true
		g.DrawSplit()
	}
	seen := g.ForTraining().Nodes
	encoding := cache.Remember("encoding", func() nn.Encoding { return fitEncoding(data, seen) }, data.Features, data.Width, seen)
	m.Network = nn.Config{Architecture: s.Architecture, Nodes: encoding, Outputs: m.Task.Outputs()}
	if err := m.Network.Validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", data.Path, err)
	}
	m.Weights = m.Network.InitialWeights(s.Seed)
	if err := cmp.Or(m.Validate(), g.ReadLabels()); err != nil {
		return nil, fmt.Errorf("%s: %w", data.Path, err)
	}
	source.Split, source.SplitFingerprint, source.Labels = g.Split.Name, model.SplitFingerprint(g.Split), model.LabelFingerprint(g.labels)
	m.Training.Data, m.Nodes.Met = source, cache.Remember("met", func() dataset.Met {
		return dataset.NewMet(g.identity, g.Labelled(g.Split.Train), g.Labelled(g.Split.Valid), nil)
	}, data.Features, source)
	g.scaling = ScalingOf(m)
	return g, nil
}

func (g *Graph) chooseTask() error {
	const manyClasses = 100
	m, labels := g.Model, g.Data.Labels
	s, classes := m.Training.Settings, len(labels.Classes)
	m.Nodes = &model.NodeColumns{ID: g.Data.IDName, Features: g.Data.FeatureNames, Labels: s.Targets, Weighted: weighted(g.Edges.Weight)}
	if s.Targets == nil {
		m.Nodes.Labels = []string{labels.Name}
	}
	m.Task = model.Task{Kind: model.MultiClass, Metric: metric.Accuracy, Targets: []string{labels.Name}}
	switch {
	case classes == 0:
		return errors.New("no node has a label")
	case classes > model.MaxClasses:
		return fmt.Errorf("there are over %d classes, which is the limit", model.MaxClasses)
	case labels.Multi:
		m.Task, classes = model.Task{Kind: model.MultiLabel, Metric: metric.ROCAUC, Targets: labels.Classes}, 2
	case classes > manyClasses && 2*classes > g.Data.Count && s.Task == "":
		return fmt.Errorf("%q has %d different values in %d nodes, like ids or measurements; give --task multiclass if they are classes", labels.Name, classes, g.Data.Count)
	case classes == 1:
		return fmt.Errorf("every label is %q, so there is nothing to learn", labels.Classes[0])
	case classes == 2 && (s.Task == model.Binary || s.Task == "" && s.Metric != "" && s.Metric != metric.Accuracy):
		m.Task.Kind, m.Task.Metric = model.Binary, metric.ROCAUC
	}
	if doubt := labels.Doubt(); doubt != nil && s.Task == "" {
		return fmt.Errorf("%w, or give --task %s to take the classes as they are written", doubt, m.Task.Kind)
	} else if s.Task != "" && s.Task != m.Task.Kind {
		return fmt.Errorf("its labels pose a %s task, not a %s one", m.Task.Kind, s.Task)
	}
	if m.Task.Metric = cmp.Or(s.Metric, m.Task.Metric); !labels.Multi {
		m.Nodes.Classes = labels.Classes
	}
	for class := range classes {
		m.Task.Classes = append(m.Task.Classes, float64(class))
	}
	return nil
}

// fitEncoding standardises each column over some nodes. Columns of 0 and 1 are
// left alone, since that would make a rare word shout.
func fitEncoding(data *dataset.Nodes, nodes []int32) nn.Encoding {
	e, measured := nn.Encoding{Mean: make([]float64, data.Width), Deviation: make([]float64, data.Width)}, make([]bool, data.Width)
	row := func(v int32) []float32 { return data.Features[int(v)*data.Width:][:data.Width] }
	for _, v := range nodes {
		for i, x := range row(v) {
			e.Mean[i] += float64(x)
			measured[i] = measured[i] || x != 0 && x != 1
		}
	}
	for i := range e.Mean {
		e.Mean[i] = float64(float32(e.Mean[i] / float64(max(len(nodes), 1))))
	}
	for _, v := range nodes {
		for i, x := range row(v) {
			e.Deviation[i] += (float64(x) - e.Mean[i]) * (float64(x) - e.Mean[i])
		}
	}
	for i, squares := range e.Deviation {
		const smallest = 1e-30 // whose inverse a float32 still holds
		if e.Deviation[i] = math.Sqrt(squares / float64(max(len(nodes), 1))); !measured[i] {
			e.Mean[i], e.Deviation[i] = 0, 1
		} else if e.Deviation[i] < smallest {
			e.Deviation[i] = max(math.Abs(e.Mean[i]), 1)
		}
	}
	e.FitTails(slices.Values(nodes), func(v int32, column int) float64 { return float64(row(v)[column]) })
	return e
}
