package nn

import (
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/tape"
)

// gcn is PyG's GCNConv: linear(Σ h[u] / √(d[u]·d[v])), over the edges u→v with
// exactly one loop at each node, where d counts the edges in. It reads no edge features.
// With mean, it divides by d[v] alone.
type gcn struct {
	linear linear
	mean   bool
}

func (g gcn) needs() (fold.EdgeWeights, fold.Loops) {
	if g.mean {
		return fold.Mean, fold.ReplaceLoops
	}
	return fold.SymmetricIn, fold.ReplaceLoops
}

func (gcn) rereads() bool                         { return false }
func (gcn) wire(at stage, c *backend.Connections) { c.Add(&at.In) }

func (g gcn) forward(t *tape.Tape, h *tape.Value, at stage) *tape.Value {
	return at.receive(t, h, g.linear, tape.Messages{In: &at.In})
}

// ogbGCN computes Σ relu(linear(h[u]) + e[u→v]) / √(d[u]·d[v]), over the edges u→v and
// one more loop at each node, whose e is trained apart. Here d counts the edges out.
type ogbGCN struct {
	edges  *embedding // optional
	root   *tape.Param
	linear linear
}

func newOGBGCN(ps *params, name string, c Config) ogbGCN {
	return ogbGCN{newEdgeEmbedding(ps, name, c, c.Width), ps.add(name+".root", 1, c.Width, normal), newLinear(ps, name+".linear", c.Width, c.Width)}
}

func (ogbGCN) needs() (fold.EdgeWeights, fold.Loops) { return fold.SymmetricOut, fold.AddLoops }
func (ogbGCN) rereads() bool                         { return false }

func (ogbGCN) wire(at stage, c *backend.Connections) {
	kinds := int(at.Plan.LoopKind()) + 1
	at.loopKind.Reset(1)
	for range kinds - 1 {
		at.loopKind.EndRow()
	}
	at.loopKind.Add(0, 1)
	at.loopKind.EndRow()
	c.Add(&at.loopKind)
	c.Gathers = append(c.Gathers, backend.Links{In: &at.In, Kinds: kinds})
}

func (g ogbGCN) forward(t *tape.Tape, h *tape.Value, at stage) *tape.Value {
	edges := t.Aggregate(t.Table(g.root), tape.Messages{In: &at.loopKind})
	if g.edges != nil {
		edges = t.Sum(g.edges.forward(t, &at.edges), edges)
	}
	return t.Aggregate(g.linear.forward(t, h), tape.Messages{In: &at.In, Edge: edges, Slope: tape.ReLU})
}
