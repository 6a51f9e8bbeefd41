// Package model holds a trained model: what it predicts, its file, and its use on data.
package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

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

// Training records how a model was made. It holds no times, so that one seed gives one file.
type Training struct {
	Settings  Settings `json:"settings"`
	Data      Source   `json:"data"`
	History   []Epoch  `json:"history"`
	BestEpoch int      `json:"best_epoch"` // from 1: the epoch whose weights the model has
	// Folds holds the test scores of a cross-validation's other models, and FoldSplit says how its folds were drawn.
	Folds     []Part `json:"folds,omitempty"`
	FoldSplit string `json:"fold_split,omitempty"`
}

// Valid returns the validation score of the best epoch, which is undefined before the first.
func (t Training) Valid() Number {
	if t.BestEpoch == 0 {
		return Undefined()
	}
	return t.History[t.BestEpoch-1].Valid
}

// RowsRatio returns folded rows over unfolded, as a mean of the epochs.
func (t Training) RowsRatio() (mean float64) {
	for _, epoch := range t.History {
		mean += epoch.RowsRatio / float64(len(t.History))
	}
	return mean
}

// ActivationBytes returns the most that any epoch kept for a backward pass.
func (t Training) ActivationBytes() (most int) {
	for _, epoch := range t.History {
		most = max(most, epoch.ActivationBytes)
	}
	return most
}

// Source identifies the data that a model was trained on.
type Source struct {
	Name        string `json:"name"`
	Graphs      int    `json:"graphs"` // or nodes
	Fingerprint string `json:"fingerprint"`
	// Labels identifies those of nodes, which Fingerprint leaves out so that the graph is known without them.
	// For molecules, it identifies the bounds and the names of the classes.
	Labels           string `json:"labels,omitempty"`
	Split            string `json:"split"`
	SplitFingerprint string `json:"split_fingerprint"`
	Drawn            bool   `json:"drawn"` // the split was drawn from the seed, not read from files
}

// Epoch is one pass over the training graphs.
type Epoch struct {
	Number          int     `json:"epoch"`
	Loss            float64 `json:"loss"`
	ValidLoss       Number  `json:"valid_loss"`
	Valid           Number  `json:"valid"`
	RowsRatio       float64 `json:"rows_ratio"`       // folded rows over unfolded, in all layers
	ActivationBytes int     `json:"activation_bytes"` // the most kept for a backward pass
}

// Number is a figure that may be undefined: NaN in Go, and null in JSON.
type Number float64

// Undefined returns the Number that is none.
func Undefined() Number { return Number(math.NaN()) }

// Defined reports whether n is finite.
func (n Number) Defined() bool { return n-n == 0 }

func (n Number) String() string {
	if !n.Defined() {
		return "undefined"
	}
	return strings.TrimSuffix(fmt.Sprintf("%#.4g", float64(n)), ".")
}

// MarshalJSON implements json.Marshaler.
func (n Number) MarshalJSON() ([]byte, error) {
	if !n.Defined() {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

// UnmarshalJSON implements json.Unmarshaler.
func (n *Number) UnmarshalJSON(text []byte) error {
	*n = Undefined()
	return json.Unmarshal(text, (*float64)(n))
}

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
