package nn

import (
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/tape"
)

// gin computes MLP((1+eps)·h[v] + Σ relu(h[u] + e[u→v])), as OGB's molecule GIN
// does; with no edge features the message is h[u]. The MLP is linear, batch norm,
// ReLU, linear, and twice as wide inside. It maps [previous rows, width] to [rows, width].
type gin struct {
	edges            *embedding
	eps              *tape.Param
	expand, contract linear
	expandNorm       tape.Norm
}

func newGIN(ps *params, name string, c Config) *gin {
	g := new(gin)
	if c.Edges.Columns() > 0 {
		g.edges = newEmbedding(ps, name+".edges", c.Edges, c.Width)
	}
	g.eps = ps.add(name+".eps", 1, 1, constant(0))
	g.expand = newLinear(ps, name+".expand", c.Width, 2*c.Width)
	g.expandNorm = newNorm(ps, name+".expand_norm", 2*c.Width)
	g.contract = newLinear(ps, name+".contract", 2*c.Width, c.Width)
	return g
}

func (g *gin) forward(t *tape.Tape, h *tape.Value, level *fold.Level, edges *encoded) *tape.Value {
	messages := tape.Messages{In: &level.In, Self: &level.Self, Eps: g.eps, Slope: tape.ReLU}
	if g.edges != nil {
		messages.Edge = g.edges.forward(t, edges)
	}
	h = g.expand.forward(t, t.Aggregate(h, messages))
	return g.contract.forward(t, t.Normalize(h, level.Count, g.expandNorm, tape.Around{Before: tape.Identity, After: tape.ReLU}))
}
