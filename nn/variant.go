package nn

import (
	"errors"
	"fmt"
	"slices"
)

// Variant is how a network for nodes departs from the usual one, as PyG's stock models may.
type Variant struct {
	NoNorm        bool `json:"no_norm,omitempty"`        // there is no batch norm between layers
	NoInnerNorm   bool `json:"no_inner_norm,omitempty"`  // nor inside a GIN's MLPs
	ActivateFirst bool `json:"activate_first,omitempty"` // the activation comes before a batch norm
	// Jump has every layer keep the width and be activated, and a linear head follow them.
	Jump Jump `json:"jump,omitempty"`
	// With no Jump, LastHeads is how many heads a GAT's last layer averages, and 0 is one.
	// LastInner is the width inside a GIN's last MLP, and 0 is the network's.
	LastHeads int `json:"last_heads,omitempty"`
	LastInner int `json:"last_inner,omitempty"`
}

func (a Architecture) validateVariant() error {
	switch {
	case a.Variant != Variant{} && a.Form != ForNodes:
		return errors.New("only a model for nodes has a choice of norms, jumping knowledge and last layer")
	case !slices.Contains([]Jump{"", JumpLast, JumpCat, JumpMax}, a.Jump):
		return fmt.Errorf("unknown jumping knowledge %q", a.Jump)
	case a.LastHeads != 0 && (a.Model != "gat" || a.Jump != "" || a.LastHeads < 0 || a.LastHeads > MaxHeads):
		return fmt.Errorf("this %s cannot have %d heads in its last layer", a.Model, a.LastHeads)
	case a.LastInner != 0 && (a.Model != "gin" || a.Jump != "" || a.LastInner < 0 || a.LastInner > MaxWidth):
		return fmt.Errorf("this %s cannot have a last MLP of width %d", a.Model, a.LastInner)
	case a.NoInnerNorm && a.Model != "gin":
		return fmt.Errorf("%s has no MLP", a.Model)
	}
	return nil
}

// cancelsBias reports whether a bias is left out before a place that may have a batch norm; see shape.unbiased.
func (a Architecture) cancelsBias(hasNorm bool) bool {
	return a.Form == ForNodes && hasNorm && !a.ActivateFirst
}
