package train

import (
	"context"
	"errors"
	"fmt"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/molecules"
)

// newFolds poses all the problems of a cross-validation, so that one which cannot be learnt is refused before any work.
func newFolds(data *molecules.Data, s model.Settings, start *model.Model, inherited dataset.Roll) (folds []*problem, err error) {
	if s.Folds == 0 {
		return nil, nil
	}
	splits, err := data.Folds(s.Folds, s.Split, s.Seed)
	if err != nil {
		return nil, err
	}
	for i, split := range splits {
		p, err := newMoleculeProblem(data, split, s, start)
		if err == nil && p.leaveOut(inherited, data) != nil && len(p.test) == 0 {
			err = errors.New("the model in --init was trained on all of its test molecules")
		}
		if err != nil {
			return nil, fmt.Errorf("fold %d: %w", i+1, err)
		}
		folds = append(folds, p)
	}
	return folds, nil
}

// crossValidate trains and tests on each fold that the model's record lacks.
func (p *problem) crossValidate(ctx context.Context, folds []*problem, opts Options) error {
	record, checkpoint := &p.model.Training, opts.Checkpoint
	opts.From, opts.Checkpoint, opts.OnStart = nil, "", nil
	for i := len(record.Folds); i < len(folds); i++ {
		if opts.OnFold != nil {
			opts.OnFold(i+1, len(folds))
		}
		result, err := folds[i].solve(ctx, opts, newGraphCourse)
		if errors.Is(err, ErrDiverged) { // which would say that there is a model to save
			err = errors.New(err.Error())
		} else if err == nil {
			err = result.TestError
		}
		if err != nil {
			return fmt.Errorf("fold %d: %w", i+1, err)
		}
		record.Folds, record.FoldSplit, folds[i] = append(record.Folds, result.TestPart), result.Model.Training.Data.Split, nil
		if checkpoint != "" && p.progress != nil && opts.Ranks.Leads() {
			if err := (model.Checkpoint{Model: p.model, Progress: p.progress}).Save(checkpoint); err != nil {
				return err
			}
		}
	}
	return nil
}
