package nn

import (
	"cmp"
	"fmt"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/tape"
)

// conv is the part of a layer that reads neighbours, from [previous rows, inputs] to [rows, outputs].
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
	*exchange         // nil in a network for graphs
	dropout   float32 // on rows of nodes and of edges
	forget    bool    // it may recompute rows rather than keep them
}

// layer is a conv, then batch norm and an activation, and dropout. The paper's form has its
// activation first. The others have ReLU second, in all layers but the last. The form Lean has only the conv.
type layer struct {
	conv   conv
	norm   *tape.Norm // optional in a network for nodes
	around tape.Around
	bare   bool // it is only the conv
}

func newLayer(ps *params, c Config, i int) layer {
	name, l, s := fmt.Sprint("layers.", i), layer{around: aroundNorm(c)}, c.shapeOf(i)
	switch {
	case c.Form == Lean:
		return layer{conv: newLean(ps, name, c), bare: true}
	case c.Form == COS:
		l.conv = newCOS(ps, name, c)
	case c.Model == "gin":
		l.conv = newGIN(ps, name, c, s)
	case c.Model == "sage":
		l.conv = newSAGE(ps, name, s)
	case c.Model == "gat":
		l.conv = newGAT(ps, name, c, s)
	case c.Form == OGB:
		l.conv = newOGBGCN(ps, name, c)
	default:
		l.conv = gcn{s.linear(ps, name+".linear"), c.MeanGCN}
	}
	if l.bare = s.bare; s.bare || c.NoNorm {
		return l
	}
	if l.norm = new(newNorm(ps, name+".norm", c.Width)); i == c.Layers-1 && c.Form != ForNodes {
		l.around.After = tape.Identity
	}
	return l
}

// shape is what sets the layers of one network apart.
type shape struct {
	inputs, outputs, heads int
	inner                  int  // the width inside an MLP
	bare                   bool // its outputs are the network's, and its heads are averaged
	// unbiased drops the bias that a batch norm would cancel. It would cost a pass of its own after a sum of messages.
	unbiased bool
}

func (c Config) shapeOf(layer int) shape {
	s := shape{inputs: c.Width, outputs: c.Width, heads: c.Heads, inner: c.Width, unbiased: c.cancelsBias(!c.NoNorm)}
	if c.Form == ForNodes && layer == 0 {
		s.inputs = len(c.Nodes.Mean)
	}
	if c.Form == ForNodes && layer == c.Layers-1 && c.Jump == "" {
		s.outputs, s.heads, s.inner, s.bare, s.unbiased = c.Outputs, max(c.LastHeads, 1), cmp.Or(c.LastInner, c.Width), true, false
	}
	return s
}

func (s shape) headWidth() int {
	if s.bare {
		return s.outputs
	}
	return s.outputs / s.heads
}

func (s shape) linear(ps *params, name string) linear {
	if s.unbiased {
		return linear{weight: ps.addWeight(name+".weight", s.inputs, s.outputs, linearStart(s.inputs))}
	}
	return newLinear(ps, name, s.inputs, s.outputs)
}

func (l layer) forward(t *tape.Tape, x *tape.Value, at stage) *tape.Value {
	l.around.Dropout = at.dropout
	h := l.conv.forward(t, x, at)
	if l.bare {
		return h
	}
	h = activate(t, h, at.Count, l.norm, l.around)
	if at.exchange != nil && at.summed != nil {
		t.Release(at.summed)
	}
	return h
}

// activate applies all that goes around a batch norm, and the norm itself unless it is nil.
func activate(t *tape.Tape, x *tape.Value, count []float32, norm *tape.Norm, around tape.Around) *tape.Value {
	if norm == nil {
		return t.Activate(x, around.Before*around.After, around.Dropout)
	}
	return t.Normalize(x, count, *norm, around)
}

func aroundNorm(c Config) tape.Around {
	if c.Form == COS || c.ActivateFirst {
		return tape.Around{Before: float32(c.Slope), After: tape.Identity}
	} else if c.Form == ForNodes {
		return tape.Around{Before: tape.Identity, After: float32(c.Slope)}
	}
	return tape.Around{Before: tape.Identity, After: tape.ReLU}
}

// plainly is a batch norm with no activation.
func plainly(dropout float32) tape.Around {
	return tape.Around{Before: tape.Identity, After: tape.Identity, Dropout: dropout}
}
