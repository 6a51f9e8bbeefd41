package nn

import (
	"fmt"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/tape"
)

// conv is the part of a layer that reads neighbours, from [previous rows, width] to [rows, width].
type conv interface {
	needs() (fold.EdgeWeights, fold.Loops)
	// rereads reports whether forward must be given a shared value.
	rereads() bool
	// wire derives from a level whatever else forward reads, and lists all of it.
	// Several goroutines may call it at once.
	wire(at stage, c *backend.Connections)
	forward(t *tape.Tape, x *tape.Value, at stage) *tape.Value
}

// stage is one layer's place in a batch.
type stage struct {
	*Batch
	*fold.Level
	*entryWiring
	dropout float32 // on rows of nodes and of edges
	forget  bool    // it may recompute rows rather than keep them
}

// layer is a conv, then batch norm and an activation, and dropout. The paper's form has its
// activation first. The others have ReLU second, in all layers but the last.
type layer struct {
	conv   conv
	norm   tape.Norm
	around tape.Around
}

func newLayer(ps *params, c Config, i int) layer {
	name, l := fmt.Sprint("layers.", i), layer{around: aroundNorm(c)}
	switch {
	case c.Form == COS:
		l.conv = newCOS(ps, name, c)
	case c.Model == "gin":
		l.conv = newGIN(ps, name, c)
	case c.Model == "sage":
		l.conv = newSAGE(ps, name, c)
	case c.Model == "gat":
		l.conv = newGAT(ps, name, c)
	case c.Form == OGB:
		l.conv = newOGBGCN(ps, name, c)
	default:
		l.conv = gcn{newLinear(ps, name+".linear", c.Width, c.Width)}
	}
	if l.norm = newNorm(ps, name+".norm", c.Width); i == c.Layers-1 {
		l.around.After = tape.Identity
	}
	return l
}

func (l layer) forward(t *tape.Tape, x *tape.Value, at stage) *tape.Value {
	l.around.Dropout = at.dropout
	return t.Normalize(l.conv.forward(t, x, at), at.Count, l.norm, l.around)
}

func aroundNorm(c Config) tape.Around {
	if c.Form == COS {
		return tape.Around{Before: float32(c.Slope), After: tape.Identity}
	}
	return tape.Around{Before: tape.Identity, After: tape.ReLU}
}

// plainly is a batch norm with no activation.
func plainly(dropout float32) tape.Around {
	return tape.Around{Before: tape.Identity, After: tape.Identity, Dropout: dropout}
}
