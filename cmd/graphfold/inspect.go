package main

import (
	"fmt"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

type inspectCommand struct {
	File string `arg:"" help:"A model, a checkpoint, or a dataset's folder or zip file."`
	jsonFlag
}

func (c *inspectCommand) Run() error {
	d, err := graphfold.Inspect(c.File)
	if err != nil {
		return err
	}
	var lines summary
	lines.add("kind", "%s", d.Kind)
	if d.DataDescription != nil {
		lines.addData(d.DataDescription)
	} else {
		lines.addModel(d.Model)
	}
	return c.print(d, lines)
}

const (
	featureColumns = "%d integer and %d float columns"
	treeNames      = "%d node types and %d attributes"
)

func (s *summary) addData(d *graphfold.DataDescription) {
	s.add("layout", "%s", d.Format)
	s.add("graphs", "%d, with %d nodes and %d directed edges", d.Graphs, d.Nodes, d.Edges)
	s.add("node features", featureColumns+", %d distinct rows", d.NodeFeatures.Integers, d.NodeFeatures.Floats, d.NodeFeatures.Distinct)
	s.add("edge features", featureColumns+", %d distinct rows", d.EdgeFeatures.Integers, d.EdgeFeatures.Floats, d.EdgeFeatures.Distinct)
	if d.Trees != nil {
		s.add("syntax trees", treeNames, d.Trees.Types, d.Trees.Attributes)
	}
	if len(d.Targets) > 0 {
		s.add("targets", "%s", listed(d.Targets))
	}
	if d.Split != nil {
		s.add("split", "%s: %d train, %d valid, %d test", d.Split.Name, d.Split.Train, d.Split.Valid, d.Split.Test)
	} else if len(d.SplitNames) > 0 {
		s.add("splits", "%s", listed(d.SplitNames))
	}
}

func (s *summary) addModel(m *graphfold.Model) {
	record, settings := m.Training, m.Training.Settings
	s.add("network", "%s", describeNetwork(m.Network))
	s.add("node features", featureColumns, len(m.Network.Nodes.Categories), len(m.Network.Nodes.Mean))
	s.add("edge features", featureColumns, len(m.Network.Edges.Categories), len(m.Network.Edges.Mean))
	if m.Trees != nil {
		s.add("syntax trees", treeNames, len(m.Trees.Types), len(m.Trees.Attributes))
	}
	s.add("task", "%s", describeTask(m.Task))
	s.add("trained on", "%s, %d graphs, %s split", record.Data.Name, record.Data.Graphs, record.Data.Split)
	s.add("settings", "fold %v, batch %d, lr %g, dropout %g, seed %d", settings.Fold, settings.Batch, settings.Rate, settings.Dropout, settings.Seed)
	if record.BestEpoch > 0 {
		s.add("best epoch", "%d of %d", record.BestEpoch, len(record.History))
		s.add("valid "+string(m.Task.Metric), "%v", record.Valid())
	}
}

func describeNetwork(c nn.Config) string {
	text := fmt.Sprintf("%s (%s), %d layers of width %d", c.Model, c.Form, c.Layers, c.Width)
	for _, option := range []struct {
		set  bool
		text string
	}{{c.Heads > 1, fmt.Sprint(c.Heads, " heads")}, {c.VirtualNode, "virtual node"}, {c.Residual, "residuals"}, {c.Pooling != nn.MeanPooling, string(c.Pooling) + " pooling"}} {
		if option.set {
			text += ", " + option.text
		}
	}
	return fmt.Sprintf("%s, %d parameters", text, c.Weights())
}

func describeTask(t model.Task) string {
	detail := ""
	switch t.Kind {
	case model.MultiClass:
		detail = fmt.Sprintf(" with %d classes", len(t.Classes))
	case model.Subtokens:
		detail = fmt.Sprintf(" (up to %d, from a vocabulary of %d)", t.Positions, len(t.Vocabulary))
	case model.Binary, model.MultiLabel:
		detail = fmt.Sprintf(" (%g against %g)", t.Classes[1], t.Classes[0])
	}
	return fmt.Sprintf("%s%s on %s, scored by %s", t.Kind, detail, listed(t.Targets), t.Metric)
}
