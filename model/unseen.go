package model

import (
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/molecules"
)

// RecordedSplit names the parts of data that had none, and was divided by the model's record of its molecules.
const RecordedSplit = "recorded"

// keepTestUnseen moves the molecules that shaped the model to the part in which they did so. The training's own split
// of its own data stands, since it may test a molecule under other descriptors, or be a published benchmark's.
func (x *exam) keepTestUnseen(ownSplit bool) {
	m := x.model
	f, err := m.Featuriser()
	if err != nil || !m.RecordsMolecules() || m.Molecules == nil && x.data.Format != molecules.Format {
		return
	}
	const train, valid, test = 0, 1, 2
	met, given := m.Familiar.Met, x.parts
	if ownSplit {
		met = molecules.Met{Inherited: met.Inherited}
	}
	if len(given) == 1 {
		given = [][]int32{test: given[0]}
	}
	identities, learnt := molecules.Identities(x.set, f), met.Learnt()
	parts, moved := make([][]int32, len(given)), 0
	for from, graphs := range given {
		for _, g := range graphs {
			to := from
			if learnt.Has(identities[g]) {
				to = train
			} else if met.Validated.Has(identities[g]) {
				to = min(from, valid)
			}
			if parts[to] = append(parts[to], g); to != from {
				moved++
			}
		}
	}
	if x.otherSplit = false; moved == 0 {
		return
	}
	for _, part := range parts {
		slices.Sort(part)
	}
	if len(x.parts) == 1 {
		x.split = RecordedSplit
	}
	x.names, x.parts = partNames, parts
	x.notes = append(x.notes, fmt.Sprintf("the model was trained or validated on %d of these molecules, so they count under train or valid; test holds the %d that it has not seen",
		moved, len(parts[test])))
}

// RecordsMolecules reports whether the model can tell which molecules it has seen. An imported one cannot.
func (m *Model) RecordsMolecules() bool { return m.Familiar != nil && len(m.Familiar.Met.Trained) > 0 }
