package model

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/nn"
)

// Settings is every choice that shapes a trained model. Start from a Preset.
type Settings struct {
	Preset string `json:"preset"` // the name of the one that they began as
	nn.Architecture
	Fold     fold.Mode `json:"fold"`
	Epochs   int       `json:"epochs"`
	Patience int       `json:"patience"` // stop after this many epochs with no better one; 0 never stops
	Batch    int       `json:"batch"`    // the most graphs in a step
	Rate     float64   `json:"lr"`
	Seed     uint64    `json:"seed"`

	Precision Precision `json:"precision,omitzero"`

	// The rest are found from the data when they are left empty.
	Targets  []string    `json:"target"`
	Task     Kind        `json:"task"`
	Metric   metric.Name `json:"metric"`
	Split    string      `json:"split"` // RandomSplit, or a folder under OGB's split/
	Directed bool        `json:"directed"`
}

// RandomSplit asks for a seeded, stratified split, whatever the data has.
const RandomSplit = "random"

// DefaultPreset names the settings to use when there is no reason to choose.
const DefaultPreset = "default"

var presets = map[string]Settings{
	DefaultPreset: {
		Architecture: nn.Architecture{Model: "gin", Layers: 4, Width: 128, Dropout: 0.1},
		Epochs:       60, Patience: 20, Batch: 64, Rate: 0.001,
	},
	"ogb": {
		Architecture: nn.Architecture{Model: "gin", Layers: 5, Width: 300, Dropout: 0.5, NodeDropout: true},
		Epochs:       100, Patience: 30, Batch: 32, Rate: 0.001,
	},
}

// Preset returns named settings: DefaultPreset, or "ogb" for OGB's molecule baseline.
func Preset(name string) (Settings, error) {
	s, ok := presets[name]
	if !ok {
		return s, fmt.Errorf("unknown preset %q; the presets are %v", name, slices.Sorted(maps.Keys(presets)))
	}
	s.Preset = name
	return s, nil
}

// Validate reports the first setting that is out of range.
func (s Settings) Validate() error {
	switch {
	case s.Epochs < 1:
		return fmt.Errorf("epochs must be at least 1, not %d", s.Epochs)
	case s.Patience < 0:
		return fmt.Errorf("patience must be at least 0, not %d", s.Patience)
	case s.Batch < 1:
		return fmt.Errorf("batch must be at least 1, not %d", s.Batch)
	case !(s.Rate > 0) || math.IsInf(s.Rate, 0):
		return fmt.Errorf("the learning rate must be a positive number, not %g", s.Rate)
	case s.Task != "" && !slices.Contains(kinds, s.Task):
		return fmt.Errorf("unknown task %q; the tasks are %v", s.Task, kinds)
	case s.Metric != "" && !slices.Contains(allMetrics, s.Metric):
		return fmt.Errorf("unknown metric %q; the metrics are %v", s.Metric, allMetrics)
	}
	return s.Architecture.Validate()
}
