package model

import "github.com/graphfold/graphfold/nn"

// MoleculesPreset names the settings for a table of molecules.
const MoleculesPreset = "molecules"

var moleculeSettings = Settings{
	Architecture: nn.Architecture{Model: "gin", Layers: 4, Width: 128, Dropout: 0.1},
	Epochs:       60, Patience: 20, Batch: 64, Rate: 0.001,
}
