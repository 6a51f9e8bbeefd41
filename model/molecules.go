package model

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/graphfold/graphfold/chem"
	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/molecules"
	"github.com/graphfold/graphfold/nn"
)

// MoleculeColumns says how a model that was trained on SMILES or an SD file reads them.
type MoleculeColumns struct {
	Features    string   `json:"features"` // the name of a chem.Featuriser
	Descriptors []string `json:"descriptors,omitempty"`
}

// TableOptions adjusts the reading of a file of molecules for a trained model.
type TableOptions struct {
	molecules.Layout
	Targets []string // the columns of the labels to score by, if their names are not the model's
	Strict  bool     // stop at a row that gets no answer
}

// Featuriser returns how the model reads molecules. One that was trained on a folder with OGB's columns reads those.
func (m *Model) Featuriser() (*chem.Featuriser, error) {
	if m.Molecules != nil {
		return chem.FeaturiserNamed(m.Molecules.Features)
	}
	if m.Directed || m.Task.Kind == Subtokens || !m.reads(chem.OGB) {
		return nil, fmt.Errorf("the model cannot read SMILES or SD files: %s, on which it was trained, does not hold molecules with OGB's features", m.Training.Data.Name)
	}
	return chem.OGB, nil
}

func (m *Model) reads(f *chem.Featuriser) bool {
	same := func(e nn.Encoding, sizes []int) bool {
		return len(e.Mean) == 0 && reflect.DeepEqual(e.Categories, nn.FullEncoding(sizes).Categories)
	}
	oldOGB := m.Imported != nil && f == chem.OGB && same(m.Network.Nodes, OldOGBAtomSizes())
	return (oldOGB || same(m.Network.Nodes, f.AtomSizes())) && same(m.Network.Edges, f.BondSizes())
}

// Descriptors names the columns of numbers that the model reads beside a molecule.
func (m *Model) Descriptors() []string {
	if m.Molecules == nil {
		return nil
	}
	return m.Molecules.Descriptors
}

func (m *Model) validateMolecules() error {
	if has, reads := len(m.Descriptors()), m.Network.Descriptors.Columns(); has != reads {
		return fmt.Errorf("it names %d descriptors, and reads %d", has, reads)
	}
	if m.Molecules == nil && m.Familiar == nil {
		return nil
	}
	f, err := m.Featuriser()
	if err == nil && !m.reads(f) {
		err = fmt.Errorf("its network does not read the features %q", f.Name())
	}
	return err
}

// Layout completes a file's layout: the column of SMILES that was named in training is preferred.
func (m *Model) Layout(given molecules.Layout) molecules.Layout {
	given.Preferred = m.Training.Settings.SMILES
	return given
}

// ReadMolecules reads labelled molecules to score the model on. With no way named to split them, those that it
// was trained on are split as they were then, and others go by their own column, if they have one.
func (m *Model) ReadMolecules(ctx context.Context, path, split string, opts TableOptions) (*molecules.Data, error) {
	f, err := m.Featuriser()
	if err != nil {
		return nil, err
	}
	errTargets := fmt.Errorf("the model needs a --target for each of its own, in their order: %q", m.Task.Targets)
	if opts.Targets == nil && (m.Imported == nil || !m.Imported.Unnamed) {
		opts.Targets = m.Task.Targets
	} else if opts.Targets != nil && len(opts.Targets) != len(m.Task.Targets) {
		return nil, errTargets
	}
	data, err := molecules.Read(ctx, path, molecules.Options{
		Layout: m.Layout(opts.Layout), Features: f.Name(), Targets: opts.Targets, Descriptors: m.Descriptors(),
		Kind: dataset.Measurements, Classes: m.Task.ClassNames, Strict: opts.Strict,
	})
	if err != nil {
		return nil, err
	}
	if len(data.Labels.Names) != len(m.Task.Targets) {
		return nil, errTargets
	}
	data.Labels.Names = m.Task.Targets
	if split = m.Training.Data.SplitFor(SourceOf(data.Dataset, data.Labels), split); split != "" || data.HasSplitColumn() {
		err = data.Divide(split, m.Training.Settings.Seed)
	}
	return data, err
}

// EvaluateMolecules scores the model on the parts of the data's Split, or with none on all of it, as Evaluate does.
func (m *Model) EvaluateMolecules(ctx context.Context, data *molecules.Data, opts RunOptions) (*Evaluation, error) {
	x, err := m.examine(data.Dataset, "")
	if err != nil {
		return nil, err
	}
	if x.truth, err = x.truth.Bounded(data); err != nil {
		return nil, err
	}
	e, err := x.evaluate(ctx, opts)
	if err == nil {
		e.Notes, e.Skipped = slices.Concat(data.Notes, e.Notes), data.Skipped
	}
	return e, err
}
