package model

import (
	"fmt"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/molecules"
)

// RecordedSplit names the parts of data that had none, and was divided by the model's record of what it has seen.
const RecordedSplit = "recorded"

// met returns the model's record of the molecules, nodes or graphs that shaped it.
func (m *Model) met() *dataset.Met {
	switch {
	case m.Familiar != nil:
		return &m.Familiar.Met
	case m.Nodes != nil:
		return &m.Nodes.Met
	}
	return &m.graphsMet
}

// Record notes the graphs that the model is trained and validated on, and those that it knows from fine-tuning.
// Of molecules it also notes the chemistry, together with any that was familiar before.
func (m *Model) Record(set *graph.Set, train, valid []int32, inherited dataset.Roll, before *molecules.Familiar) {
	if _, err := m.Featuriser(); err == nil {
		m.Familiar = molecules.FamiliarFrom(set, train, before)
	}
	*m.met() = dataset.NewMet(m.identities(set), train, valid, inherited)
}

// keepTestUnseen moves the graphs that shaped the model to the part in which they did so. The training's own split
// of its own data stands, since it may test a molecule under other descriptors, or be a published benchmark's.
func (x *exam) keepTestUnseen(sameData bool) {
	met, items := *x.model.met(), "graphs"
	if x.data.Format == molecules.Format {
		items = "molecules"
	}
	switch {
	case len(met.Trained) == 0 && !sameData:
		x.notes = append(x.notes, fmt.Sprintf("the model has no record of its training %s; any that are scored here flatter it", items))
	case sameData && !x.otherSplit:
		met = dataset.Met{Inherited: met.Inherited}
	}
	if len(met.Trained)+len(met.Inherited) == 0 {
		return
	}
	given := &dataset.Split{Name: RecordedSplit, Test: x.parts[len(x.parts)-1]}
	if len(x.parts) > 1 {
		given.Name, given.Train, given.Valid = x.split, x.parts[0], x.parts[1]
	}
	s, moved := met.Regroup(x.model.identities(x.set), given)
	if x.otherSplit = false; moved == 0 {
		return
	}
	x.divide(s)
	x.notes = append(x.notes, fmt.Sprintf("the model was trained or validated on %d of these %s, so they count under train or valid; test holds the %d that it has not seen",
		moved, items, len(s.Test)))
}
