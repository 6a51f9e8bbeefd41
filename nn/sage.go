package nn

import (
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/tape"
)

// sage is PyG's SAGEConv: linear(the mean of h[u] over the edges u→v) + h[v]·own. It reads no edge features.
type sage struct {
	senders linear
	own     *tape.Param
}

func newSAGE(ps *params, name string, s shape) sage {
	return sage{s.linear(ps, name+".senders"), ps.addWeight(name+".own", s.inputs, s.outputs, linearStart(s.inputs))}
}

func (sage) needs() (fold.EdgeWeights, fold.Loops) { return fold.Mean, fold.NoLoops }
func (sage) rereads() bool                         { return true }
func (sage) wire(at stage, c *backend.Connections) { c.Add(&at.In, &at.Self) }

func (s sage) forward(t *tape.Tape, h *tape.Value, at stage) *tape.Value {
	received, self := at.receive(t, h, s.senders, tape.Messages{In: &at.In}), tape.Messages{In: &at.Self}
	if own := at.madeAhead(t, s.own); own != nil {
		return t.Sum(received, t.Aggregate(own, self))
	}
	return t.Sum(received, t.Linear(t.Aggregate(h, self), s.own, nil))
}
