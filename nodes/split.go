package nodes

import (
	"encoding/binary"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/model"
)

// isTrainingData reports whether the model was trained on these nodes and edges.
func (g *Graph) isTrainingData() bool {
	return g.Source.Fingerprint == g.Model.Training.Data.Fingerprint
}

// ChooseSplit sets Split to the data's own, or to a drawn one if name is model.RandomSplit. With no name, on the
// data that the model was trained on with a drawn split, it draws that again. Split may be left nil.
func (g *Graph) ChooseSplit(name string) error {
	if g.Split = g.Data.Split; g.Model.Training.Data.SplitFor(g.Source, name) == model.RandomSplit {
		g.DrawSplit()
	} else if g.Split == nil && len(g.Data.SplitNames) > 0 {
		return fmt.Errorf("%s: name the split to use, one of %q", g.Data.Path, g.Data.SplitNames)
	}
	return nil
}

// DrawSplit sets Split from the model's seed. Where no node has a label, all take part.
func (g *Graph) DrawSplit() {
	labels := g.Data.Labels
	if len(labels.Classes) == 0 {
		labels = dataset.NodeLabels{Classes: []string{""}, Values: make([]float32, g.Data.Count)}
	}
	g.Split = dataset.RandomNodeSplit(labels, g.Model.Training.Settings.Seed)
}

// OtherSplit reports that the model was trained on this data under another split and has no record of it, so that any part may hold nodes that it has seen.
func (g *Graph) OtherSplit() bool {
	return !g.recordsNodes() && g.isTrainingData() && (g.Split == nil || model.SplitFingerprint(g.Split) != g.Model.Training.Data.SplitFingerprint)
}

// identity knows a node again in a later copy of its graph. Model files hold it, so it must never change.
// Every graph has a row 0, so a node with no id is known by its features too.
func (g *Graph) identity(node int32) uint64 {
	if g.Data.IDs != nil {
		return xxh3.HashString(g.Data.IDs[node])
	}
	features, _ := binary.Append(nil, binary.LittleEndian, g.Data.Features[int(node)*g.Data.Width:][:g.Data.Width]) // it can write any number
	return xxh3.HashSeed(features, uint64(node))
}

// KeepTestUnseen sets Split to the given one, with the nodes that shaped the model moved to the part
// in which they did so. If none has to move, it leaves Split as it is.
func (g *Graph) KeepTestUnseen(given *dataset.Split) {
	if !g.recordsNodes() {
		if g.Model.Imported == nil && !g.isTrainingData() {
			g.Note("the model has no record of its training nodes; any that are scored here flatter it")
		}
	} else if g.isTrainingData() && model.SplitFingerprint(given) == g.Model.Training.Data.SplitFingerprint {
		return // which spares looking up every node
	} else if s, moved := g.Model.Nodes.Met.Regroup(g.identity, given); moved > 0 {
		g.Split = s
		g.Note(fmt.Sprintf("the model was trained or validated on %d nodes with these ids, so they count under train or valid; test holds the %d that it has not seen",
			moved, len(g.Labelled(s.Test))))
	}
}

func (g *Graph) recordsNodes() bool { return len(g.Model.Nodes.Met.Trained) > 0 }
