package nodes

import (
	"encoding/binary"
	"fmt"

	"github.com/zeebo/xxh3"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/model"
)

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
		if g.Model.Imported == nil && !g.IsTrainingData() {
			g.Note("the model has no record of its training nodes; any that are scored here flatter it")
		}
	} else if g.IsTrainingData() && model.SplitFingerprint(given) == g.Model.Training.Data.SplitFingerprint {
		return // which spares looking up every node
	} else if s, moved := g.Model.Nodes.Met.Regroup(g.identity, given); moved > 0 {
		g.Split = s
		g.Note(fmt.Sprintf("the model was trained or validated on %d nodes with these ids, so they count under train or valid; test holds the %d that it has not seen",
			moved, len(g.Labelled(s.Test))))
	}
}

func (g *Graph) recordsNodes() bool { return len(g.Model.Nodes.Met.Trained) > 0 }
