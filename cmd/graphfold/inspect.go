package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

type inspectCommand struct {
	File string `arg:"" help:"A model, a checkpoint, a bundle or a dataset."`
	jsonFlag
}

func (c *inspectCommand) Run(ctx context.Context) error {
	d, err := graphfold.Inspect(ctx, c.File)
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
	if d.Bundle != nil {
		lines.addBundle(d.Model, *d.Bundle)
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
	s.addFeatures("node features", d.NodeFeatures)
	s.addFeatures("edge features", d.EdgeFeatures)
	if d.Trees != nil {
		s.add("syntax trees", treeNames, d.Trees.Types, d.Trees.Attributes)
	}
	if len(d.Targets) > 0 {
		s.add("targets", "%s", listed(d.Targets))
	}
	if len(d.Classes) > 0 {
		s.add("classes", "%s", listed(d.Classes))
	}
	for _, note := range d.Notes {
		s.add("note", "%s", note)
	}
	for _, skip := range d.Skipped {
		s.add("skipped", "line %d: %s", skip.Line, skip.Reason)
	}
	if s.addSplit(d.Split); d.Split == nil && len(d.SplitNames) > 0 {
		s.add("splits", "%s", listed(d.SplitNames))
	}
}

func (s *summary) addSplit(size *graphfold.SplitSize) {
	if size != nil {
		s.add("split", "%s: %d train, %d valid, %d test", size.Name, size.Train, size.Valid, size.Test)
	}
}

func (s *summary) addFeatures(label string, f graphfold.FeatureSize) {
	if f.Distinct > 0 {
		s.add(label, featureColumns+", %d distinct rows", f.Integers, f.Floats, f.Distinct)
	} else {
		s.add(label, featureColumns, f.Integers, f.Floats)
	}
}

func (s *summary) addModel(m *graphfold.Model) {
	record, settings := m.Training, m.Training.Settings
	s.add("network", "%s", describeNetwork(m))
	if m.Molecules != nil {
		s.add("features", "%s", m.Molecules.Features)
	}
	if names := m.Descriptors(); names != nil {
		s.add("descriptors", "%s", listed(names))
	}
	if m.Familiar != nil {
		s.add("elements", "%s", strings.Join(m.Familiar.Elements, " "))
	}
	if settings.Init != "" {
		s.add("fine-tuned from", "%s", settings.Init)
	}
	s.add("node features", featureColumns, len(m.Network.Nodes.Categories), len(m.Network.Nodes.Mean))
	s.add("edge features", featureColumns, len(m.Network.Edges.Categories), len(m.Network.Edges.Mean))
	if m.Trees != nil {
		s.add("syntax trees", treeNames, len(m.Trees.Types), len(m.Trees.Attributes))
	}
	s.add("task", "%s", describeTask(m))
	if m.Imported != nil {
		s.add("imported from", "%s", m.Imported.File)
		return
	}
	s.add("trained on", "%s, %d %s, %s split", record.Data.Name, record.Data.Graphs, itemsOf(m), record.Data.Split)
	s.add("settings", "fold %v, batch %d, lr %g, dropout %g, seed %d", settings.Fold, settings.Batch, settings.Rate, settings.Dropout, settings.Seed)
	if record.BestEpoch > 0 {
		s.add("best epoch", "%d of %d", record.BestEpoch, len(record.History))
		s.add("valid "+string(m.Task.Metric), "%v", record.Valid())
	}
	if record.Folds != nil {
		s.addFolds(m)
	}
}

func describeNetwork(m *model.Model) string {
	c := m.Network
	text := fmt.Sprintf("%s (%s), %d layers of width %d", c.Model, c.Form, c.Layers, c.Width)
	for _, option := range []struct {
		set  bool
		text string
	}{{c.Heads > 1, fmt.Sprint(c.Heads, " heads")}, {c.MeanGCN, "mean normalisation"}, {c.VirtualNode, "virtual node"}, {c.Residual, "residuals"}, {c.Pooling != nn.MeanPooling, string(c.Pooling) + " pooling"},
		{c.NoNorm, "no batch norm"}, {c.Jump != "", "jumping knowledge by " + string(c.Jump)}} {
		if option.set {
			text += ", " + option.text
		}
	}
	if m.Size() > 1 {
		text = fmt.Sprintf("an ensemble of %d, each %s", m.Size(), text)
	}
	return fmt.Sprintf("%s, %d parameters", text, c.Weights())
}

// itemsOf names what a model answers for.
func itemsOf(m *model.Model) string {
	if m.Molecules != nil {
		return "molecules"
	}
	return keyOf(m)
}

// keyOf is itemsOf for the keys of --json, where a molecule is a graph.
func keyOf(m *model.Model) string {
	if m.Nodes != nil {
		return "nodes"
	}
	return "graphs"
}

func describeTask(m *model.Model) string {
	t, detail := m.Task, ""
	classes, named := m.Classes()
	switch t.Kind {
	case model.MultiClass:
		detail = fmt.Sprintf(" with %d classes", len(classes))
		if named {
			detail += " (" + listed(classes) + ")"
		}
	case model.Subtokens:
		detail = fmt.Sprintf(" (up to %d, from a vocabulary of %d)", t.Positions, len(t.Vocabulary))
	case model.Binary, model.MultiLabel:
		detail = fmt.Sprintf(" (%s against %s)", classes[1], classes[0])
	}
	return fmt.Sprintf("%s%s on %s, scored by %s", t.Kind, detail, listed(t.Targets), t.Metric)
}
