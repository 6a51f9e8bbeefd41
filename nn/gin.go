package nn

import (
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/tape"
)

// gin computes MLP((1+eps)·h[v] + Σ relu(h[u] + e[u→v])), as OGB's molecule GIN and
// PyG's GINEConv do. With no edge features the message is h[u], as in GINConv.
type gin struct {
	edges *embedding // optional
	eps   *tape.Param
	mlp   mlp
}

func newGIN(ps *params, name string, c Config, s shape) gin {
	return gin{newEdgeEmbedding(ps, name, c, c.Width), ps.add(name+".eps", 1, 1, constant(0)), newPlainMLP(ps, name, c, s)}
}

func (gin) needs() (fold.EdgeWeights, fold.Loops) { return fold.Unit, fold.NoLoops }
func (gin) rereads() bool                         { return false }

func (g gin) wire(at stage, c *backend.Connections) {
	if at.Senders != nil {
		at.own.View(&at.Self, at.Self.Rows(), at.In.Cols)
	}
	c.Gathers = append(c.Gathers, backend.Links{In: &at.In, Self: at.selfAmongSenders(), Kinds: g.edges.kinds(at.Batch)})
}

func (g gin) forward(t *tape.Tape, h *tape.Value, at stage) *tape.Value {
	messages := tape.Messages{In: &at.In, Self: at.selfAmongSenders(), Eps: g.eps, Slope: tape.ReLU}
	if g.edges != nil {
		messages.Edge = g.edges.forward(t, &at.edges)
	}
	g.mlp.around.Forget = at.forget
	return g.mlp.finish(t, at.Count, at.receive(t, h, linear{g.mlp.parts[0], g.mlp.bias}, messages))
}

// selfAmongSenders returns Self with as many columns as In, since one gather reads both.
func (at stage) selfAmongSenders() *graph.Sparse {
	if at.Senders == nil {
		return &at.Self
	}
	return &at.own
}
