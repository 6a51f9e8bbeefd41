package model

import (
	"context"
	"fmt"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/molecules"
)

// exam is labelled data, made ready to score a model on.
type exam struct {
	*screened
	model *Model
	data  *dataset.Dataset
	truth Truth

	split      string // empty if there is none
	otherSplit bool   // see Evaluation
	names      []string
	parts      [][]int32 // the graphs of each that have a node and a label
	notes      []string
}

// ReadOptions returns how to read data that the model is to be scored on. The split is named
// as in Settings; if it is empty, the one that the model was trained with is preferred.
func (m *Model) ReadOptions(split string) dataset.Options {
	if split == "" {
		return dataset.Options{Directed: m.Directed, Split: m.Training.Data.Split, OptionalSplit: true, NoColumns: true}
	}
	return Settings{Directed: m.Directed, Split: split}.ReadOptions()
}

// examine chooses the split as Evaluate says.
func (m *Model) examine(data *dataset.Dataset, splitName string) (x exam, err error) {
	x = exam{model: m, data: data, names: []string{"all"}, parts: [][]int32{data.Graphs.All()}}
	if x.screened, err = m.screen(data); err != nil {
		return x, err
	}
	labels, err := m.labelsIn(data)
	if err != nil {
		return x, err
	}
	if x.truth, err = m.Task.Truth(labels); err != nil {
		return x, err
	}
	trained, source, split := m.Training.Data, SourceOf(data, labels), data.Split
	if m.Molecules == nil { // whose splits are drawn otherwise
		splitName = trained.SplitFor(source, splitName)
	}
	if splitName == RandomSplit && data.Format != molecules.Format { // which ReadMolecules has split
		split = dataset.RandomSplit(labels, data.Graphs.Len(), m.Training.Settings.Seed)
	} else if split == nil && len(data.SplitNames) > 0 {
		return x, fmt.Errorf("%s: name the split to score, one of %q", data.Path, data.SplitNames)
	}
	sameData := trained.Fingerprint == source.Fingerprint
	x.otherSplit = sameData && (split == nil || SplitFingerprint(split) != trained.SplitFingerprint)
	if split != nil {
		x.divide(split)
	}
	for i, graphs := range x.parts {
		x.parts[i] = Scorable(data, labels, graphs)
	}
	x.keepTestUnseen(sameData)
	return x, nil
}

func (x *exam) divide(s *dataset.Split) {
	x.split, x.names, x.parts = s.Name, []string{"train", "valid", "test"}, [][]int32{s.Train, s.Valid, s.Test}
}

// answer fails, naming the graph, if the model has no answer for one.
func (x exam) answer(ctx context.Context, graphs []int32, opts RunOptions) (Answers, error) {
	if err := x.require(x.data, graphs); err != nil {
		return Answers{}, err
	}
	opts.Probabilities = false
	predictor, err := x.model.NewPredictor(opts)
	if err != nil {
		return Answers{}, err
	}
	defer predictor.Close()
	answers, err := predictor.answer(ctx, x.set, graphs)
	if err != nil {
		return answers, err
	}
	return answers, answers.Overflow(x.data)
}

// labelsIn finds the model's targets by name, or else takes a lone target as the lone target.
func (m *Model) labelsIn(data *dataset.Dataset) (dataset.Labels, error) {
	if len(m.Task.Targets) == 1 && len(data.Labels.Names) == 1 {
		return data.Labels, nil
	}
	labels, err := SelectLabels(data, m.Task.Targets)
	if err != nil {
		return labels, fmt.Errorf("the model cannot be scored: %w", err)
	}
	return labels, nil
}
