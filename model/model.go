// Package model holds a trained model: what it predicts, its file, and its use on data.
package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/molecules"
	"github.com/graphfold/graphfold/nn"
)

// Model is a network with all that is needed to use it. Nothing here changes
// it, so any number of goroutines may predict with one Model.
type Model struct {
	Network nn.Config `json:"network"`
	Task    Task      `json:"task"`
	// Trees names the categories of a model of syntax trees, and is nil in any other.
	Trees *dataset.Trees `json:"trees,omitempty"`
	// Nodes is set in a model for the nodes of one large graph, and nil in any other.
	Nodes *NodeColumns `json:"nodes,omitempty"`
	// Molecules is set in a model that was trained on SMILES or an SD file, and Familiar in any that can read those.
	Molecules *MoleculeColumns    `json:"molecules,omitempty"`
	Familiar  *molecules.Familiar `json:"familiar,omitempty"`
	// Members counts the networks of an ensemble, and is 0 for a lone one.
	Members int `json:"members,omitempty"`
	// Directed says that edges are to be read as listed, with no reverses added.
	Directed bool       `json:"directed"`
	Training Training   `json:"training"`
	Imported *Import    `json:"imported,omitempty"`
	Weights  nn.Weights `json:"-"`

	graphsMet dataset.Met // unless Familiar or Nodes holds the record
}

// NodeColumns names what a model for nodes reads and answers.
type NodeColumns struct {
	ID       string   `json:"id,omitempty"`
	Features []string `json:"features,omitempty"` // nil if they go by their order
	Labels   []string `json:"labels"`             // the columns that held the labels
	Classes  []string `json:"classes,omitempty"`  // the name of each of Task.Classes, unless the task is multi-label
	Weighted bool     `json:"weighted,omitempty"` // some edge had a weight other than 1
	// Met is empty in an imported model and in a bundle.
	Met dataset.Met `json:"-"`
}

func (c *NodeColumns) validate(m *Model) error {
	switch {
	case (c != nil) != (m.Network.Form == nn.ForNodes):
		return fmt.Errorf("its network has the form %s, which does not suit its data", m.Network.Form)
	case c == nil:
	case c.Features != nil && len(c.Features) != m.Network.Nodes.Columns():
		return fmt.Errorf("it names %d features, and reads %d", len(c.Features), m.Network.Nodes.Columns())
	case m.Task.Kind != MultiLabel && (len(c.Classes) != len(m.Task.Classes) || len(c.Classes) == 0):
		return fmt.Errorf("it names %d classes, and has %d", len(c.Classes), len(m.Task.Classes))
	}
	return nil
}

// Classes returns the label of each of Task.Classes, as the data writes it, and whether those are names and not numbers.
func (m *Model) Classes() (labels []string, named bool) {
	switch {
	case m.Nodes != nil && m.Task.Kind != MultiLabel:
		return m.Nodes.Classes, true
	case m.Task.ClassNames != nil:
		return m.Task.ClassNames, true
	}
	for _, class := range m.Task.Classes {
		labels = append(labels, formatValue(class))
	}
	return labels, false
}

// Parameters counts the weights of all the model's networks.
func (m *Model) Parameters() int { return m.Size() * m.Network.Weights() }

// Validate reports why m cannot be used.
func (m *Model) Validate() error {
	if err := cmp.Or(m.Network.Validate(), m.Task.validate(), m.Nodes.validate(m), m.validateMolecules()); err != nil {
		return err
	}
	if m.Network.Outputs != m.Task.Outputs() {
		return fmt.Errorf("the network has %d outputs, but its task needs %d", m.Network.Outputs, m.Task.Outputs())
	}
	if m.Network.Positions != m.Task.Positions {
		return fmt.Errorf("the network has %d positions, but its task needs %d", m.Network.Positions, m.Task.Positions)
	}
	if m.Trees != nil && !slices.EqualFunc(m.Network.Nodes.Categories, nn.TreeEncoding(m.Trees.Sizes()).Categories, slices.Equal) {
		return errors.New("the network's categories are not those of its syntax trees")
	}
	for _, fold := range m.Training.Folds {
		misfit := func(s Scored) bool {
			return len(s.PerTarget) != len(m.Task.Targets) || len(s.BaselinePerTarget) != len(s.PerTarget)
		}
		if len(fold.Scores) != len(m.Task.Kind.metrics()) || slices.ContainsFunc(fold.Scores, misfit) {
			return errors.New("the scores of its folds do not fit its task")
		}
	}
	if t := m.Training; t.BestEpoch < 0 || t.BestEpoch > len(t.History) {
		return fmt.Errorf("its best epoch is %d, but its history has %d", t.BestEpoch, len(t.History))
	}
	return m.Check(m.Weights)
}
