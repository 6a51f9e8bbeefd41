package nn

import (
	"fmt"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/tape"
)

// gat is PyG's GATConv, with no bias where a batch norm follows. Each head gives Σ a·z[u], where
// z = h·weight, and a is the softmax of a leaky, linear score of z[u], z[v] and e[u→v]. Each node
// has exactly one loop, whose e is the mean of its other edges'. The heads' outputs are joined, or in a bare layer averaged.
type gat struct {
	edges *embedding // optional
	heads []gatHead
	bias  *tape.Param // optional
	mean  bool
}

type gatHead struct {
	weight, senderScore, receiverScore *tape.Param
	edgeWeight, edgeScore              *tape.Param // with edges
}

func newGAT(ps *params, name string, c Config, s shape) gat {
	g, width := gat{edges: newEdgeEmbedding(ps, name, c, c.EdgeWidth), heads: make([]gatHead, s.heads)}, s.headWidth()
	if g.mean = s.bare && s.heads > 1; c.Form == ForNodes && !s.unbiased {
		g.bias = ps.add(name+".bias", 1, s.outputs, constant(0))
	}
	for i := range g.heads {
		name, h := fmt.Sprint(name, ".heads.", i), &g.heads[i]
		score := func(of string) *tape.Param { return ps.addWeight(name+".score."+of, width, 1, xavier(s.heads, width)) }
		h.weight, h.senderScore, h.receiverScore = ps.addWeight(name+".weight", s.inputs, width, xavier(s.inputs, s.outputs)), score("senders"), score("receivers")
		if g.edges != nil {
			h.edgeWeight, h.edgeScore = ps.addWeight(name+".edge_weight", c.EdgeWidth, width, xavier(c.EdgeWidth, c.Width)), score("edges")
		}
	}
	return g
}

func (gat) needs() (fold.EdgeWeights, fold.Loops) { return fold.Unit, fold.ReplaceLoops }
func (g gat) rereads() bool                       { return true }

func (g gat) wire(at stage, c *backend.Connections) {
	at.wireAttention(c, true)
	if g.edges != nil {
		at.wireKinds(c)
	}
}

func (g gat) forward(t *tape.Tape, x *tape.Value, at stage) *tape.Value {
	var kinds *tape.Value
	if g.edges != nil {
		kinds = t.Share(g.edges.forward(t, &at.edges))
	}
	outputs := make([]*tape.Value, len(g.heads))
	for i, h := range g.heads {
		z := t.Share(at.send(t, x, h.weight))
		outputs[i] = t.Aggregate(z, tape.Messages{In: &at.senders, Weights: h.attention(t, z, kinds, at)})
	}
	if g.mean {
		return at.addBias(t, t.Aggregate(t.Sum(outputs...), tape.Messages{In: &at.byHeads}), g.bias)
	}
	return at.addBias(t, t.Join(outputs...), g.bias)
}

// attention returns each entry's weight. A receiver's score meets the sender's as an edge's row meets a message.
func (h gatHead) attention(t *tape.Tape, z, kinds *tape.Value, at stage) *tape.Value {
	const leak = 0.2
	pairs := func(slope float32) *tape.Value {
		return t.Aggregate(t.Linear(z, h.senderScore, nil), tape.Messages{In: &at.senderOf, Edge: t.Linear(z, h.receiverScore, nil), Slope: slope})
	}
	if kinds == nil {
		return t.Softmax(pairs(leak), &at.senders, tape.Identity, 1)
	}
	edges := score(t, t.Linear(kinds, h.edgeWeight, nil), h.edgeScore, &at.kindOf)
	return t.Softmax(t.Sum(pairs(tape.Identity), edges), &at.senders, leak, 1)
}
