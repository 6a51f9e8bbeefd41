package nn

import (
	"fmt"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/tape"
)

// cosStack is the context-sketching paper's network. After a batch norm and dropout of
// the input, each layer adds to its input x what an MLP makes of x and its neighbours.
// A virtual node v is first added to x, and then gains what an MLP makes of v + mean(x).
type cosStack struct {
	config    Config
	inputNorm tape.Norm
	layers    []cosLayer
	virtual   *tape.Param // optional; 1 × width, every graph's first v
	updates   []cosMLP    // of v, after each layer but the last
}

// cosMLP is twice linear, activation and batch norm, and then dropout. Its input may come in parts, side by side.
type cosMLP struct {
	parts                 []*tape.Param
	bias                  *tape.Param
	second                linear
	firstNorm, secondNorm tape.Norm
	slope                 float32
}

type part struct {
	name  string
	width int
}

func newCOSMLP(ps *params, name string, c Config, parts ...part) cosMLP {
	m, inputs := cosMLP{slope: float32(c.Slope)}, 0
	for _, p := range parts {
		inputs += p.width
	}
	for _, p := range parts {
		m.parts = append(m.parts, ps.addWeight(name+".first."+p.name, p.width, c.Width, linearStart(inputs)))
	}
	m.bias, m.firstNorm = ps.add(name+".first.bias", 1, c.Width, linearStart(inputs)), newNorm(ps, name+".first_norm", c.Width)
	m.second, m.secondNorm = newLinear(ps, name+".second", c.Width, c.Width), newNorm(ps, name+".second_norm", c.Width)
	return m
}

func (m cosMLP) forward(t *tape.Tape, count []float32, dropout float32, parts ...*tape.Value) *tape.Value {
	terms, bias := make([]*tape.Value, len(parts)), m.bias
	for i, x := range parts {
		terms[i], bias = t.Linear(x, m.parts[i], bias), nil
	}
	around := tape.Around{Before: m.slope, After: tape.Identity}
	h := m.second.forward(t, t.Normalize(t.Sum(terms...), count, m.firstNorm, around))
	around.Dropout = dropout
	return t.Normalize(h, count, m.secondNorm, around)
}

func newCOSStack(ps *params, c Config) *cosStack {
	s := &cosStack{config: c, inputNorm: newNorm(ps, "nodes.norm", c.Width)}
	if c.VirtualNode {
		s.virtual = ps.add("virtual.start", 1, c.Width, constant(0))
	}
	for i := range c.Layers {
		s.layers = append(s.layers, newCOSLayer(ps, fmt.Sprint("layers.", i), c))
		if c.VirtualNode && i < c.Layers-1 {
			s.updates = append(s.updates, newCOSMLP(ps, fmt.Sprint("virtual.", i), c, part{"weight", c.Width}))
		}
	}
	return s
}

func (s *cosStack) needs() fold.Needs {
	weights := map[string]fold.EdgeWeights{"sage": fold.Mean, "gcn": fold.Symmetric}[s.config.Model]
	return fold.Needs{Layers: len(s.layers), VirtualNode: s.virtual != nil, Weights: weights}
}

func (s *cosStack) forward(t *tape.Tape, h *tape.Value, b *Batch, dropout float32) *tape.Value {
	h = normalizeInput(t, h, b.Plan.InputCount, s.inputNorm, dropout)
	var v *tape.Value
	if s.virtual != nil {
		v = t.Share(t.Aggregate(t.Table(s.virtual), tape.Messages{In: &b.cos.everyGraph}))
	}
	var inUse []*tape.Value // shared values that h is made from
	for i, layer := range s.layers {
		level := b.Plan.Levels[i]
		if level.Split != nil {
			h = t.Aggregate(h, tape.Messages{In: level.Split})
		}
		terms := []*tape.Value{h}
		if v != nil {
			terms = append(terms, t.Aggregate(v, tape.Messages{In: &level.Spread}))
		}
		x := t.Share(terms...)
		t.Release(inUse...)
		if i < len(s.updates) {
			old := v
			v = t.Share(old, s.updates[i].forward(t, b.cos.ones, dropout, t.Sum(old, t.Mean(x, &level.Pool))))
			t.Release(old)
		}
		var change *tape.Value
		change, inUse = layer.forward(t, x, level, b.cos.of(i), b, dropout)
		h = t.Sum(t.Aggregate(x, tape.Messages{In: &level.Self}), change)
	}
	return h
}

func normalizeInput(t *tape.Tape, x *tape.Value, count []float32, norm tape.Norm, dropout float32) *tape.Value {
	return t.Normalize(x, count, norm, tape.Around{Before: tape.Identity, After: tape.Identity, Dropout: dropout})
}
