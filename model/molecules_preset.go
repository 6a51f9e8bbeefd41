package model

import "github.com/graphfold/graphfold/nn"

// MoleculesPreset names the settings for a table of molecules.
const MoleculesPreset = "molecules"

// These were chosen on validation scores; see docs/models.md. With no dropout, folding leaves training exact.
var moleculeSettings = Settings{
	Architecture: nn.Architecture{Model: "gin", Form: nn.Lean, Layers: 3, Width: 128, Residual: true, Pooling: nn.BothPooling},
	Epochs:       50, Batch: 32, Rate: 0.0015, Decay: 1e-4, Cosine: true, Warmup: 2,
}
