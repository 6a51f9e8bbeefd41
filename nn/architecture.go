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
	Form   Form   `json:"form"`
	Layers int    `json:"layers"`
	Width  int    `json:"width"`
	// Dropout applies to the pooled vector, or with NodeDropout to every layer's
	// node rows. Only the second makes exact folding differ from none: a row's
	// members share its mask.
	Dropout     float64 `json:"dropout"`
	NodeDropout bool    `json:"node_dropout"`

	VirtualNode bool    `json:"virtual_node"`
	Residual    bool    `json:"residual"`
	Pooling     Pooling `json:"pooling"`
	Heads       int     `json:"heads"`      // of GAT, which share out the width
	EdgeWidth   int     `json:"edge_width"` // in the form COS, and in PyG's GAT
	Slope       float64 `json:"slope"`      // of the activation on negative inputs, in the forms COS and ForNodes
	// MeanGCN has a GCN for nodes take the mean of a node and its neighbours, in place of the symmetric sum.
	MeanGCN bool `json:"mean_gcn,omitempty"`
	Variant
}

// Models lists the values of Architecture.Model.
var Models = []string{"gin", "gcn", "sage", "gat"}

// Form says whose version of a model a network is.
type Form string

// The forms.
const (
	OGB Form = "ogb" // the Open Graph Benchmark's molecule baselines
	PyG Form = "pyg" // PyTorch Geometric's layers
	COS Form = "cos" // the context-sketching paper's
	// Lean is ours, for tables of molecules. It has one batch norm in each layer, and a hidden layer in its head.
	Lean Form = "lean"
	// ForNodes has PyG's layers, from the features to the outputs, with no embedding, pooling or head.
	ForNodes Form = "nodes"
)

// Has reports whether there is such a form of a model.
func (f Form) Has(model string) bool {
	return !slices.Contains(map[Form][]string{OGB: {"sage", "gat"}, Lean: {"gat"}}[f], model)
}

// Pooling says how a graph's vector is made from its nodes'.
type Pooling string

// The poolings.
const (
	MeanPooling Pooling = "mean"
	SumPooling  Pooling = "sum"
	MaxPooling  Pooling = "max"
	BothPooling Pooling = "both" // the mean, and beside it the sum over 20
)

var (
	forms    = []Form{OGB, PyG, COS, Lean, ForNodes}
	poolings = []Pooling{MeanPooling, SumPooling, MaxPooling, BothPooling}
)

// Completed gives the usual value to each of Form, Pooling, Heads and EdgeWidth that has none.
func (a Architecture) Completed() Architecture {
	a.Form, a.Pooling, a.Heads, a.EdgeWidth = cmp.Or(a.Form, OGB), cmp.Or(a.Pooling, MeanPooling), cmp.Or(a.Heads, 1), cmp.Or(a.EdgeWidth, 16)
	return a
}

// Limits on a network.
const (
	MaxLayers  = 256
	MaxWidth   = 8192
	MaxHeads   = 64
	MaxWeights = 1 << 30
)

// Validate reports the first field that is out of range.
func (a Architecture) Validate() error {
	switch {
	case !slices.Contains(Models, a.Model):
		return fmt.Errorf("unknown model %q; the models are %v", a.Model, Models)
	case !slices.Contains(forms, a.Form):
		return fmt.Errorf("unknown form %q; the forms are %v", a.Form, forms)
	case !a.Form.Has(a.Model):
		return fmt.Errorf("the form %s has no %s; give --form pyg or cos", a.Form, a.Model)
	case !slices.Contains(poolings, a.Pooling):
		return fmt.Errorf("unknown pooling %q; the poolings are %v", a.Pooling, poolings)
	case a.Form == ForNodes && (a.VirtualNode || a.Residual || a.Pooling != MeanPooling):
		return errors.New("a model for nodes has no virtual node, residuals or pooling")
	case a.MeanGCN && (a.Form != ForNodes || a.Model != "gcn"):
		return errors.New("only a gcn for nodes has a choice of normalisation")
	case a.Layers < 1 || a.Layers > MaxLayers:
		return fmt.Errorf("layers must be from 1 to %d, not %d", MaxLayers, a.Layers)
	case a.Width < 1 || a.Width > MaxWidth:
		return fmt.Errorf("width must be from 1 to %d, not %d", MaxWidth, a.Width)
	case a.Heads != 1 && a.Model != "gat":
		return fmt.Errorf("only gat has heads, so %s cannot have %d", a.Model, a.Heads)
	case a.Heads < 1 || a.Heads > MaxHeads || a.Width%a.Heads != 0:
		return fmt.Errorf("heads must be from 1 to %d and divide the width, %d, and %d does not", MaxHeads, a.Width, a.Heads)
	case a.EdgeWidth < 1 || a.EdgeWidth > MaxWidth:
		return fmt.Errorf("the edges' width must be from 1 to %d, not %d", MaxWidth, a.EdgeWidth)
	case !(a.Slope >= 0 && a.Slope < 1):
		return fmt.Errorf("the activation's slope must be at least 0 and below 1, not %g", a.Slope)
	case !(a.Dropout >= 0 && float32(a.Dropout) < 1):
		return fmt.Errorf("dropout must be at least 0 and below 1, not %g", a.Dropout)
	}
	return a.validateVariant()
}
