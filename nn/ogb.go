package nn

import (
	"fmt"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/tape"
)

// ogbStack is layers that each end in batch norm, ReLU (but for the last) and dropout.
type ogbStack []ogbLayer

type ogbLayer struct {
	conv *gin
	norm tape.Norm
}

func newOGBStack(ps *params, c Config) (s ogbStack) {
	for i := range c.Layers {
		name := fmt.Sprint("layers.", i)
		s = append(s, ogbLayer{newGIN(ps, name, c), newNorm(ps, name+".norm", c.Width)})
	}
	return s
}

func (s ogbStack) needs() fold.Needs { return fold.Needs{Layers: len(s)} }

func (s ogbStack) wire(b *Batch, c *backend.Connections) {
	kinds := 0
	if s[0].conv.edges != nil {
		kinds = len(b.Plan.EdgeKinds)
	}
	for _, level := range b.Plan.DistinctLevels() {
		c.Gathers = append(c.Gathers, backend.Links{In: &level.In, Self: &level.Self, Kinds: kinds})
		c.Counts = append(c.Counts, level.Count)
	}
}

func (s ogbStack) forward(t *tape.Tape, h *tape.Value, b *Batch, dropout float32) *tape.Value {
	for i, layer := range s {
		level, around := b.Plan.Levels[i], tape.Around{Before: tape.Identity, After: tape.ReLU, Dropout: dropout}
		if i == len(s)-1 {
			around.After = tape.Identity
		}
		h = t.Normalize(layer.conv.forward(t, h, level, &b.edges), level.Count, layer.norm, around)
	}
	return h
}
