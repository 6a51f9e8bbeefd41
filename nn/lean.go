package nn

import (
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/tape"
)

// lean computes MLP([h[v], Σ a·relu(h[u] + e[u→v])]), with the weights a of cos. With no edge
// features the message is h[u]. No batch norm follows, so with residuals a layer starts
// as a small correction to its input, and dropout on nodes falls inside the MLP.
type lean struct {
	weights fold.EdgeWeights
	edges   *embedding // optional
	mlp     mlp
}

// How the form Lean starts.
const (
	leanNormWeight = 0.2
	// A category that training never meets keeps its first row, which a large bound would make loud noise.
	leanCategoryBound = 0.02
)

func newLean(ps *params, name string, c Config) lean {
	return lean{
		edgeWeightsOf(c.Model), newEdgeEmbedding(ps, name, c, c.Width),
		newMLP(ps, name, c, c.Width, c.Width, part{"own", c.Width}, part{"senders", c.Width}),
	}
}

func (l lean) needs() (fold.EdgeWeights, fold.Loops) { return l.weights, fold.NoLoops }
func (lean) rereads() bool                           { return true }

func (l lean) wire(at stage, c *backend.Connections) {
	c.Add(&at.Self)
	c.Gathers = append(c.Gathers, backend.Links{In: &at.In, Kinds: l.edges.kinds(at.Batch)})
}

func (l lean) forward(t *tape.Tape, h *tape.Value, at stage) *tape.Value {
	messages := tape.Messages{In: &at.In, Slope: tape.ReLU}
	if l.edges != nil {
		messages.Edge = l.edges.forward(t, &at.edges)
	}
	// The level before has fewer rows, so a node's own part meets its weight there.
	own := t.Aggregate(t.Linear(h, l.mlp.parts[0], nil), tape.Messages{In: &at.Self})
	l.mlp.around.Dropout = at.dropout
	return l.mlp.finish(t, at.Count, t.Sum(own, t.Linear(t.Aggregate(h, messages), l.mlp.parts[1], nil)))
}
