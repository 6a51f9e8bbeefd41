// Package nn holds the layers, the network built from them, and its optimiser.
// Layers see only a fold.Plan, and know nothing of how it was folded or of the device.
package nn

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Architecture is the shape of a network, apart from its inputs and outputs.
type Architecture struct {
	Model  string `json:"model"`
	Form   Form   `json:"form,omitzero"`
	Layers int    `json:"layers"`
	Width  int    `json:"width"`
	// Dropout applies to the pooled vector, or with NodeDropout to every layer's
	// node rows. Only the second makes exact folding differ from none: a row's
	// members share its mask.
	Dropout     float64 `json:"dropout"`
	NodeDropout bool    `json:"node_dropout"`

	// The rest belong to the form COS.
	VirtualNode bool    `json:"virtual_node,omitzero"`
	EdgeWidth   int     `json:"edge_width,omitzero"`
	Slope       float64 `json:"slope,omitzero"` // of the activation on negative inputs
}

// Form says whose version of a model a network is.
type Form string

// The forms.
const (
	OGB Form = ""    // the Open Graph Benchmark's molecule baseline
	COS Form = "cos" // the context-sketching paper's
)

// Models lists the values of Architecture.Model.
var Models = []string{"gin", "gcn", "sage", "gat"}

// Limits on a network.
const (
	MaxLayers  = 256
	MaxWidth   = 8192
	MaxWeights = 1 << 30
)

// Validate reports the first field that is out of range.
func (a Architecture) Validate() error {
	switch {
	case !slices.Contains(Models, a.Model):
		return fmt.Errorf("unknown model %q; the models are %v", a.Model, Models)
	case a.Form != OGB && a.Form != COS:
		return fmt.Errorf("unknown form %q", a.Form)
	case a.Form == OGB && (a.Model != "gin" || a.VirtualNode || a.EdgeWidth != 0 || a.Slope != 0):
		return errors.New("the presets default and ogb are a GIN with no virtual node; for the others, give --preset cos-molhiv or cos-molpcba")
	case a.Form == COS && (a.EdgeWidth < 1 || a.EdgeWidth > MaxWidth):
		return fmt.Errorf("the edges' width must be from 1 to %d, not %d", MaxWidth, a.EdgeWidth)
	case !(a.Slope >= 0 && a.Slope < 1):
		return fmt.Errorf("the activation's slope must be at least 0 and below 1, not %g", a.Slope)
	case a.Layers < 1 || a.Layers > MaxLayers:
		return fmt.Errorf("layers must be from 1 to %d, not %d", MaxLayers, a.Layers)
	case a.Width < 1 || a.Width > MaxWidth:
		return fmt.Errorf("width must be from 1 to %d, not %d", MaxWidth, a.Width)
	case !(a.Dropout >= 0 && float32(a.Dropout) < 1):
		return fmt.Errorf("dropout must be at least 0 and below 1, not %g", a.Dropout)
	}
	return nil
}

// Config is all that determines a network's parameters.
type Config struct {
	Architecture
	Nodes   Encoding `json:"nodes"`
	Edges   Encoding `json:"edges"`
	Outputs int      `json:"outputs"`
}

// Validate reports why no network can be built from c.
func (c Config) Validate() error {
	if err := cmp.Or(c.Architecture.Validate(), c.Nodes.validate(), c.Edges.validate()); err != nil {
		return err
	}
	if c.Outputs < 1 || c.Outputs > MaxWeights {
		return fmt.Errorf("a network cannot have %d outputs", c.Outputs)
	}
	if weights := c.Weights(); weights > MaxWeights {
		return fmt.Errorf("the network would have %d weights, over the limit of %d", weights, MaxWeights)
	}
	return nil
}

// Weights returns the number of trained parameters.
func (c Config) Weights() (n int) {
	for _, p := range declare(c).params.all {
		if p.trained {
			n += p.rows * p.cols
		}
	}
	return n
}
