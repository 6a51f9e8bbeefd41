package train

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/chem"
	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/molecules"
	"github.com/graphfold/graphfold/nn"
)

// EnoughSteps is the Options.LeastSteps that suits model.MoleculesPreset.
const EnoughSteps = 800

// RunMolecules is Run for a file of molecules, which it divides as the settings say. Start those from model.MoleculesPreset.
//
// A cross-validation follows the training of the model itself. The checkpoint keeps each fold's scores, and the fold
// that is interrupted starts again. If one fails, no model is returned.
func RunMolecules(ctx context.Context, data *molecules.Data, s model.Settings, opts Options) (*Result, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	if s.Directed {
		return nil, errors.New("--directed is not for molecules, whose bonds run both ways")
	}
	if err := data.Divide(s.Split, s.Seed); err != nil {
		return nil, err
	}
	if (s.Init == "") != (opts.Init == nil) && opts.From == nil {
		return nil, errors.New("fine-tuning needs both the model in Options.Init and its name in Settings.Init")
	}
	if s.Featuriser == chem.Default.Name() {
		s.Featuriser = "" // so that a resumed run may name it or not
	}
	if batches := len(data.Split.Train)/s.Batch + min(len(data.Split.Train)%s.Batch, 1); opts.From == nil && batches > 0 {
		s.Epochs = max(s.Epochs, (opts.LeastSteps+batches-1)/batches)
	}
	start := opts.Init
	if s.Init != "" && opts.From != nil {
		if s.Folds > 0 && start == nil {
			return nil, fmt.Errorf("%w: its folds start from %s, so give --init again", ErrCannotResume, s.Init)
		}
		start = opts.From.Model // which has all that it took from the first
	}
	p, err := newMoleculeProblem(data, data.Split, s, start)
	if err != nil {
		return nil, err
	}
	inherited := inheritance(data, opts)
	folds, err := newFolds(data, s, opts.Init, inherited)
	if err != nil {
		return nil, err
	}
	p.notes, p.skipped, p.unlabelled = data.Notes, slices.Concat(data.Skipped, p.leaveOut(inherited, data)), data.Unlabelled()
	var familiar *molecules.Familiar
	if start != nil {
		familiar = start.Familiar
	}
	p.model.Record(data.Graphs, p.train, p.valid, inherited, familiar)
	result, err := p.solve(ctx, opts, newGraphCourse)
	if err != nil {
		return result, err
	}
	if err := p.crossValidate(ctx, folds, opts); err != nil {
		return nil, err
	}
	return result, nil
}

func newMoleculeProblem(data *molecules.Data, split *dataset.Split, s model.Settings, start *model.Model) (*problem, error) {
	source := model.SourceOfMolecules(data)
	source.Drawn = split.Name != molecules.ByColumn
	p, err := pose(data.Dataset, data.Labels, split, source, s)
	if err != nil {
		return nil, err
	}
	m, f := p.model, data.Featuriser
	if data.Classes != nil && m.Task.Kind == model.Regression {
		return nil, fmt.Errorf("%s: the labels are words, but a regression needs numbers", data.Path)
	}
	for _, class := range m.Task.Classes {
		if data.Classes != nil {
			m.Task.ClassNames = append(m.Task.ClassNames, data.Classes[int(class)])
		}
	}
	m.Molecules = &model.MoleculeColumns{Features: f.Name(), Descriptors: data.Descriptors}
	m.Network.Nodes.Categories, m.Network.Edges.Categories = nn.FullEncoding(f.AtomSizes()).Categories, nn.FullEncoding(f.BondSizes()).Categories
	m.Network.Descriptors = nn.DescriptorEncoding(data.Graphs, p.train)
	if start != nil {
		if err := takeScales(m, start); err != nil {
			return nil, err
		}
	}
	if err := p.complete(data.Labels); err != nil {
		return nil, err
	}
	if start != nil {
		takeWeights(m, start)
	}
	p.truth, err = p.truth.Bounded(data)
	return p, err
}
