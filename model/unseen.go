package model

import (
	"fmt"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/molecules"
)

// RecordedSplit names the parts of data that had none, and was divided by the model's record of its molecules or nodes.
const RecordedSplit = "recorded"

// keepTestUnseen moves the molecules that shaped the model to the part in which they did so. The training's own split
// of its own data stands, since it may test a molecule under other descriptors, or be a published benchmark's.
func (x *exam) keepTestUnseen(ownSplit bool) {
	m := x.model
	f, err := m.Featuriser()
	if err != nil || !m.RecordsMolecules() || m.Molecules == nil && x.data.Format != molecules.Format {
		return
	}
	met, given := m.Familiar.Met, &dataset.Split{Name: RecordedSplit, Test: x.parts[len(x.parts)-1]}
	if ownSplit {
		met = dataset.Met{Inherited: met.Inherited}
	}
	if len(x.parts) > 1 {
		given.Name, given.Train, given.Valid = x.split, x.parts[0], x.parts[1]
	}
	s, moved := met.Regroup(molecules.Identities(x.set, f), given)
	if x.otherSplit = false; moved == 0 {
		return
	}
	x.split, x.names, x.parts = s.Name, partNames, [][]int32{s.Train, s.Valid, s.Test}
	x.notes = append(x.notes, fmt.Sprintf("the model was trained or validated on %d of these molecules, so they count under train or valid; test holds the %d that it has not seen",
		moved, len(s.Test)))
}

// RecordsMolecules reports whether the model can tell which molecules it has seen. An imported one cannot.
func (m *Model) RecordsMolecules() bool { return m.Familiar != nil && len(m.Familiar.Met.Trained) > 0 }
