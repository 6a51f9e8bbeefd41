package nn

import (
	"math"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/tape"
)

// cosLayer computes MLP([(Σ a)·x[v], Σ a·x[u], Σ a·e[u→v]]) over the edges u→v, from
// [previous rows, width] to [rows, width]. The plan holds the weights a of GIN, SAGE and GCN.
//
// GAT takes x[v] as it is, and for a the softmax of a linear score of x[u] and e[u→v],
// over √width. The paper's score has a term in x[v] too, which the softmax cancels.
type cosLayer struct {
	edges                  *embedding // optional
	edgeNorm               tape.Norm
	senderScore, edgeScore *tape.Param // only in GAT
	scale                  float32
	mlp                    cosMLP
}

func newCOSLayer(ps *params, name string, c Config) cosLayer {
	l, parts := cosLayer{scale: float32(1 / math.Sqrt(float64(c.Width)))}, []part{{"own", c.Width}, {"senders", c.Width}}
	if c.Edges.Columns() > 0 {
		l.edges, l.edgeNorm = newEmbedding(ps, name+".edges", c.Edges, c.EdgeWidth), newNorm(ps, name+".edges.norm", c.EdgeWidth)
		parts = append(parts, part{"edges", c.EdgeWidth})
	}
	if c.Model == "gat" {
		l.senderScore = ps.addWeight(name+".score.senders", c.Width, 1, linearStart(c.Width))
		if l.edges != nil {
			l.edgeScore = ps.addWeight(name+".score.edges", c.EdgeWidth, 1, linearStart(c.EdgeWidth))
		}
	}
	l.mlp = newCOSMLP(ps, name, c, parts...)
	return l
}

// forward takes a shared x, and also returns the shared values that its result is made from.
func (l cosLayer) forward(t *tape.Tape, x *tape.Value, level *fold.Level, w *entryWiring, b *Batch, dropout float32) (*tape.Value, []*tape.Value) {
	var edges, weights *tape.Value // a row for each entry, which has its own dropout mask
	if l.edges != nil {
		kinds := normalizeInput(t, l.edges.forward(t, &b.edges), b.Plan.EdgeCount, l.edgeNorm, 0)
		edges = t.Dropout(t.Aggregate(kinds, tape.Messages{In: &w.kindOf}), dropout)
	}
	own, senders := &w.own, &level.In
	if l.senderScore != nil {
		scores := []*tape.Value{t.Aggregate(t.Linear(x, l.senderScore, nil), tape.Messages{In: &w.senderOf})}
		if edges != nil {
			edges = t.Share(edges)
			scores = append(scores, t.Linear(edges, l.edgeScore, nil))
		}
		own, senders = &level.Self, &w.senders
		weights = t.Softmax(t.Sum(scores...), senders, l.scale)
	}
	parts := []*tape.Value{t.Aggregate(x, tape.Messages{In: own}), t.Aggregate(x, tape.Messages{In: senders, Weights: weights})}
	if edges != nil {
		parts = append(parts, t.Aggregate(edges, tape.Messages{In: &w.entries, Weights: weights}))
	}
	return l.mlp.forward(t, level.Count, dropout, parts...), []*tape.Value{x, edges, weights}
}
