package model

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/molecules"
	"github.com/graphfold/graphfold/nn"
)

// Settings is every choice that shapes a trained model. Start from a Preset.
type Settings struct {
	Preset string `json:"preset"` // the name of the one that they began as
	nn.Architecture
	Fold     fold.Mode `json:"fold"`
	Epochs   int       `json:"epochs"`
	Patience int       `json:"patience"` // stop after this many epochs with no better one; 0 never stops
	Batch    int       `json:"batch"`    // the most graphs or nodes in a step; for nodes, 0 chooses by the memory
	Rate     float64   `json:"lr"`
	Seed     uint64    `json:"seed"`

	Decay     float64   `json:"weight_decay"`     // this times a weight joins its gradient
	Cosine    bool      `json:"cosine"`           // the rate falls toward 0 over the Epochs, along half a cosine
	Warmup    int       `json:"warmup,omitempty"` // the first epochs, over which the rate climbs in equal steps
	Precision Precision `json:"precision"`

	// Fanout is the most neighbours drawn for a node at each hop, when a step holds only some training nodes.
	Fanout []int `json:"fanout,omitempty"`
	// Transductive keeps the validation and test nodes, without their labels, in the graph that is trained on.
	Transductive bool `json:"transductive,omitempty"`

	// Ensemble, if it is above 1, is how many networks are trained, to answer by their mean.
	Ensemble int `json:"ensemble,omitempty"`
	// Balance weighs the loss so that each class of a target counts the same.
	Balance bool `json:"balance,omitempty"`
	MoleculeSettings

	// The rest are found from the data when they are left empty.
	Targets  []string    `json:"target"`
	Task     Kind        `json:"task"`
	Metric   metric.Name `json:"metric"`
	Split    string      `json:"split"` // RandomSplit, a folder under OGB's split/, or one of the package molecules' ways
	Directed bool        `json:"directed"`
	// ID, Features and Ignore name columns of a table of nodes; see dataset.NodeOptions.
	ID       string   `json:"id,omitempty"`
	Features []string `json:"feature,omitempty"`
	Ignore   []string `json:"ignore,omitempty"`
}

// MoleculeSettings are those that only SMILES and SD files take.
type MoleculeSettings struct {
	molecules.Layout
	Featuriser  string   `json:"features,omitempty"`    // the name of a chem.Featuriser; empty is the default one
	Descriptors []string `json:"descriptors,omitempty"` // columns of numbers that are read beside the structure
	Folds       int      `json:"cv,omitempty"`          // of a cross-validation; 0 makes none
	Init        string   `json:"init,omitempty"`        // the model file whose weights training starts from
}

// maxFolds limits a cross-validation.
const maxFolds = 100

// Unused reports an error if any is set, for data of another kind.
func (s MoleculeSettings) Unused() error {
	if !reflect.ValueOf(s).IsZero() {
		return errors.New("--features, --smiles, --sheet, --descriptor, --cv and --init are for a table of SMILES or an SD file")
	}
	return nil
}

// MoleculeOptions returns how to read the molecules that are to be trained on.
func (s Settings) MoleculeOptions() molecules.Options {
	kind := dataset.Unstated
	if s.Task == Regression {
		kind = dataset.Measurements
	} else if s.Task != "" {
		kind = dataset.Classes
	}
	return molecules.Options{Layout: s.Layout, Features: s.Featuriser, Targets: s.Targets, Descriptors: s.Descriptors, Kind: kind}
}

// RandomSplit asks for a seeded, stratified split, whatever the data has.
const RandomSplit = "random"

// DefaultPreset names the settings to use when there is no reason to choose.
const DefaultPreset = "default"

// NodesPreset names the settings for the nodes of one large graph.
const NodesPreset = "nodes"

var presets = map[string]Settings{
	MoleculesPreset: moleculeSettings,
	NodesPreset: {
		Architecture: nn.Architecture{Model: "sage", Form: nn.ForNodes, Layers: 3, Width: 256, Dropout: 0.5, NodeDropout: true},
		Epochs:       300, Patience: 40, Rate: 0.01, Fanout: []int{15, 10, 5},
	},
	DefaultPreset: {
		Architecture: nn.Architecture{Model: "gin", Layers: 4, Width: 128, Dropout: 0.1},
		Epochs:       60, Patience: 20, Batch: 64, Rate: 0.001,
	},
	"ogb": {
		Architecture: nn.Architecture{Model: "gin", Layers: 5, Width: 300, Dropout: 0.5, NodeDropout: true},
		Epochs:       100, Patience: 30, Batch: 32, Rate: 0.001,
	},
	"cos-molhiv": {
		Architecture: nn.Architecture{Model: "gin", Form: nn.COS, Layers: 5, Width: 256, Dropout: 0.45, NodeDropout: true, VirtualNode: true, Residual: true, EdgeWidth: 16},
		Epochs:       100, Batch: 512, Rate: 0.002, Decay: 1e-5, Cosine: true,
	},
	"cos-molpcba": {
		Architecture: nn.Architecture{Model: "gin", Form: nn.COS, Layers: 5, Width: 256, Dropout: 0.2, NodeDropout: true, VirtualNode: true, Residual: true, EdgeWidth: 32, Slope: 0.2},
		Epochs:       100, Batch: 512, Rate: 0.01, Cosine: true, Metric: metric.AP,
	},
	"cos-ppa": {
		Architecture: nn.Architecture{Model: "gin", Form: nn.COS, Layers: 5, Width: 256, Dropout: 0.45, NodeDropout: true, VirtualNode: true, Residual: true, EdgeWidth: 16},
		Epochs:       100, Batch: 512, Rate: 0.02, Cosine: true, Task: MultiClass,
	},
	"cos-code2": {
		Architecture: nn.Architecture{Model: "gin", Form: nn.COS, Layers: 5, Width: 256, Dropout: 0.4, NodeDropout: true, VirtualNode: true, Residual: true, EdgeWidth: 16},
		Epochs:       50, Batch: 512, Rate: 0.002, Cosine: true,
	},
}

// Preset returns named settings: DefaultPreset, MoleculesPreset, NodesPreset, "ogb" for OGB's molecule baseline, or
// "cos-molhiv", "cos-molpcba", "cos-ppa" and "cos-code2" for the context-sketching paper's.
func Preset(name string) (Settings, error) {
	s, ok := presets[name]
	if !ok {
		return s, fmt.Errorf("unknown preset %q; the presets are %v", name, slices.Sorted(maps.Keys(presets)))
	}
	s.Preset, s.Architecture, s.Fanout = name, s.Completed(), slices.Clone(s.Fanout)
	return s, nil
}

// Validate reports the first setting that is out of range.
func (s Settings) Validate() error {
	switch {
	case s.Epochs < 1:
		return fmt.Errorf("epochs must be at least 1, not %d", s.Epochs)
	case s.Patience < 0:
		return fmt.Errorf("patience must be at least 0, not %d", s.Patience)
	case s.Form != nn.ForNodes && (s.Transductive || s.Fanout != nil || s.ID != "" || s.Features != nil || s.Ignore != nil):
		return errors.New("--transductive, --fanout, --id, --feature and --ignore are for the nodes of one large graph")
	case s.Ensemble < 0 || s.Ensemble > maxMembers:
		return fmt.Errorf("an ensemble has from 1 to %d members, not %d", maxMembers, s.Ensemble)
	case s.Folds < 0 || s.Folds == 1 || s.Folds > maxFolds:
		return fmt.Errorf("a cross-validation has from 2 to %d folds, not %d", maxFolds, s.Folds)
	case s.Form == nn.ForNodes && (s.Ensemble > 1 || s.Balance):
		return errors.New("--ensemble and --balance are for datasets of many graphs")
	case s.Form == nn.ForNodes && s.Unused() != nil:
		return s.Unused()
	case s.Form == nn.ForNodes && s.Fold != fold.Exact:
		return errors.New("--fold is for datasets of many graphs")
	case s.Form == nn.ForNodes && (len(s.Fanout) == 0 || slices.Min(s.Fanout) < 1):
		return fmt.Errorf("the fanout must be one or more positive numbers, not %v", s.Fanout)
	case s.Batch < 2 && (s.Form != nn.ForNodes || s.Batch != 0):
		return fmt.Errorf("batch must be at least 2, not %d: batch norm learns nothing from one graph", s.Batch)
	case !(s.Rate > 0) || math.IsInf(s.Rate, 0):
		return fmt.Errorf("the learning rate must be a positive number, not %g", s.Rate)
	case !(s.Decay >= 0) || math.IsInf(s.Decay, 0):
		return fmt.Errorf("weight decay must be a number from 0 up, not %g", s.Decay)
	case s.Task != "" && !slices.Contains(kinds, s.Task):
		return fmt.Errorf("unknown task %q; the tasks are %v", s.Task, kinds)
	case s.Metric != "" && !slices.Contains(allMetrics, s.Metric):
		return fmt.Errorf("unknown metric %q; the metrics are %v", s.Metric, allMetrics)
	}
	return s.Architecture.Validate()
}

// ReadOptions returns how to read the data that is to be trained on.
func (s Settings) ReadOptions() dataset.Options {
	return dataset.Options{Directed: s.Directed, Split: s.Split, NoSplit: s.Split == RandomSplit, NoColumns: true}
}

// RateIn returns the learning rate of an epoch, counted from 1.
func (s Settings) RateIn(epoch int) float64 {
	rate := s.Rate
	if epoch <= s.Warmup {
		rate *= float64(epoch) / float64(s.Warmup+1)
	}
	if !s.Cosine {
		return rate
	}
	return rate * (1 + math.Cos(math.Pi*float64(epoch-1)/float64(s.Epochs))) / 2
}
