package nn

import (
	"fmt"

	"github.com/graphfold/graphfold/internal/tape"
)

// Jump says what a head reads of a node's rows in all layers: jumping knowledge (Xu et al. 2018).
type Jump string

// The ways to jump.
const (
	JumpLast Jump = "last"
	JumpCat  Jump = "cat" // side by side
	JumpMax  Jump = "max" // the largest in each column
)

// jump is a linear head on the rows of every layer. It reads only a node's own rows, so it sends no messages.
type jump struct {
	how    Jump
	layers int
	parts  []*tape.Param // the weight, which for JumpCat has a part for each layer
	bias   *tape.Param
}

func newJump(ps *params, c Config) *jump {
	j := &jump{how: c.Jump, layers: c.Layers}
	if c.Jump != JumpCat {
		l := newLinear(ps, "head", c.Width, c.Outputs)
		j.parts, j.bias = []*tape.Param{l.weight}, l.bias
		return j
	}
	start := linearStart(c.Layers * c.Width)
	for layer := range c.Layers {
		j.parts = append(j.parts, ps.addWeight(fmt.Sprint("head.weight.", layer), c.Width, c.Outputs, start))
	}
	j.bias = ps.add("head.bias", 1, c.Outputs, start)
	return j
}

// forward takes in a layer's rows h, given what is known from the layers before. It returns the next
// layer's input and what is known now, or after the last layer the network's outputs.
func (j *jump) forward(t *tape.Tape, layer int, h, before *tape.Value, at stage) (next, known *tape.Value) {
	last := layer == j.layers-1
	if j.how == JumpLast {
		if last {
			h = t.Linear(h, j.parts[0], j.bias)
		}
		return h, nil
	}
	h = t.Share(h)
	t.KeepOnly(h, before)
	if before != nil {
		before = t.Aggregate(before, tape.Messages{In: &at.Self})
	}
	if j.how == JumpMax {
		if known = larger(t, h, before, at); last {
			return t.Linear(known, j.parts[0], j.bias), nil
		}
		return h, t.Share(known)
	}
	var bias *tape.Param
	if last {
		bias = j.bias
	}
	if known = t.Linear(h, j.parts[layer], bias); before != nil {
		known = t.Sum(before, known)
	}
	if last {
		return known, nil
	}
	return h, t.Share(known)
}

// larger returns a + relu(b − a), where a is shared and b may be nil.
func larger(t *tape.Tape, a, b *tape.Value, at stage) *tape.Value {
	if b == nil {
		return a
	}
	return t.Sum(a, t.Activate(t.Sum(b, t.Aggregate(a, tape.Messages{In: &at.negated})), tape.ReLU, 0))
}
