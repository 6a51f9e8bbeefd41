package graphfold

import (
	"cmp"
	"context"
	"fmt"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/ogbwriter"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/molecules"
)

// Featurized says what Featurize wrote.
type Featurized struct {
	Graphs   int              `json:"graphs"`
	Features string           `json:"features,omitempty"`
	Targets  []string         `json:"targets"`
	Split    *SplitSize       `json:"split"`
	Skipped  []molecules.Skip `json:"skipped"`
	Notes    []string         `json:"notes"`
}

// Featurize writes molecules, or any dataset of many graphs, as a new folder in OGB's layout.
// Of the settings, it reads those that say how train would read and split the data.
func Featurize(ctx context.Context, dataPath, folder string, s Settings, strict bool) (*Featurized, error) {
	if err := cmp.Or(ProtectInputs(folder, dataPath), ogbwriter.CheckFree(folder)); err != nil {
		return nil, err
	}
	if molecules.Holds(dataPath) {
		opts := s.MoleculeOptions()
		opts.Strict = strict
		d, err := molecules.Featurize(ctx, dataPath, folder, opts, s.Split, s.Seed)
		if err != nil {
			return nil, err
		}
		return &Featurized{len(d.Lines), d.Featuriser.Name(), d.Labels.Names, sizeOf(d.Split), d.Skipped, d.Notes}, nil
	}
	if err := s.Unused(); err != nil {
		return nil, err
	}
	opts := s.ReadOptions()
	opts.NoColumns = false
	data, err := dataset.Read(ctx, dataPath, opts)
	if err == nil && data.Trees != nil {
		err = fmt.Errorf("%s holds syntax trees, which are in OGB's layout already", dataPath)
	}
	if err == nil && s.Targets != nil {
		data.Labels, err = model.SelectLabels(data, s.Targets)
	}
	if err != nil {
		return nil, err
	}
	if s.Split == model.RandomSplit {
		data.Split = dataset.RandomSplit(data.Labels, data.Graphs.Len(), s.Seed)
	}
	return &Featurized{Graphs: data.Graphs.Len(), Targets: data.Labels.Names, Split: sizeOf(data.Split)}, ogbwriter.Write(ctx, folder, data, ogbwriter.Graphs(data.Graphs))
}
