package nn

import (
	"fmt"
	"math"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/tape"
)

// cos is the context-sketching paper's layer: MLP([(Σ a)·x[v], Σ a·x[u], Σ a·e[u→v]]), over the
// edges u→v. The plan holds the weights a of GIN, SAGE and GCN. The edges have a batch norm and dropout.
//
// GAT takes x[v] as it is, and for a the softmax of a linear score of x[u] and e[u→v], over
// the root of a head's width. The paper's score has a term in x[v] too, which the softmax
// cancels. Each head has its own MLP, and their outputs are joined.
type cos struct {
	weights  fold.EdgeWeights
	edges    *embedding // optional
	edgeNorm *tape.Norm // optional
	attends  bool
	scale    float32
	heads    []cosHead
}

type cosHead struct {
	senderScore, edgeScore *tape.Param // only in GAT
	mlp                    mlp
}

func edgeWeightsOf(model string) fold.EdgeWeights {
	return map[string]fold.EdgeWeights{"sage": fold.Mean, "gcn": fold.Symmetric}[model]
}

func newCOS(ps *params, name string, c Config) cos {
	width, parts := c.Width/c.Heads, []part{{"own", c.Width}, {"senders", c.Width}}
	l := cos{
		weights: edgeWeightsOf(c.Model), edges: newEdgeEmbedding(ps, name, c, c.EdgeWidth),
		attends: c.Model == "gat", scale: float32(1 / math.Sqrt(float64(width))), heads: make([]cosHead, c.Heads),
	}
	if l.edges != nil {
		parts = append(parts, part{"edges", c.EdgeWidth})
	}
	if l.edges != nil && !c.Edges.Uniform {
		l.edgeNorm = new(newNorm(ps, name+".edges.norm", c.EdgeWidth))
	}
	for i := range l.heads {
		name, h := name, &l.heads[i]
		if l.attends {
			name += fmt.Sprint(".heads.", i)
			h.senderScore = ps.addWeight(name+".score.senders", c.Width, 1, linearStart(c.Width))
		}
		if l.attends && l.edges != nil {
			h.edgeScore = ps.addWeight(name+".score.edges", c.EdgeWidth, 1, linearStart(c.EdgeWidth))
		}
		h.mlp = newMLP(ps, name, c, width, width, parts...)
	}
	return l
}

func (l cos) needs() (fold.EdgeWeights, fold.Loops) { return l.weights, fold.NoLoops }
func (cos) rereads() bool                           { return true }

func (l cos) wire(at stage, c *backend.Connections) {
	if l.attends {
		at.wireAttention(c, false)
		c.Add(&at.Self)
	} else {
		at.wireOwn(c)
		c.Add(&at.In)
	}
	if l.edges != nil {
		at.wireKinds(c)
		at.wireEntries(c, l.attends)
	}
}

func (l cos) forward(t *tape.Tape, x *tape.Value, at stage) *tape.Value {
	var edges *tape.Value // a row for each entry, which has its own dropout mask
	if l.edges != nil {
		kinds := l.edges.forward(t, &at.edges)
		if l.edgeNorm != nil {
			kinds = t.Normalize(kinds, at.Plan.EdgeCount, *l.edgeNorm, plainly(0))
		}
		if edges = t.Dropout(t.Aggregate(kinds, tape.Messages{In: &at.kindOf}), at.dropout); l.attends {
			edges = t.Share(edges)
		}
	}
	outputs := make([]*tape.Value, len(l.heads))
	for i, h := range l.heads {
		own, senders := &at.own, tape.Messages{In: &at.In}
		if l.attends {
			scores := []*tape.Value{score(t, x, h.senderScore, &at.senderOf)}
			if edges != nil {
				scores = append(scores, t.Linear(edges, h.edgeScore, nil))
			}
			own, senders = &at.Self, tape.Messages{In: &at.senders, Weights: t.Softmax(t.Sum(scores...), &at.senders, tape.Identity, l.scale)}
		}
		parts := []*tape.Value{t.Aggregate(x, tape.Messages{In: own}), t.Aggregate(x, senders)}
		if edges != nil {
			parts = append(parts, t.Aggregate(edges, tape.Messages{In: &at.entries, Weights: senders.Weights}))
		}
		outputs[i] = h.mlp.forward(t, at.Count, parts...)
	}
	return t.Join(outputs...)
}
