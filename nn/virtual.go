package nn

import (
	"fmt"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/tape"
)

// virtualNode is a state v for each graph, which is added to its nodes before each layer.
// Between layers it becomes, or with residuals gains, dropout(norm(MLP(v + pool(those
// nodes)))). The pool is a mean in the paper's form, and a sum in the others, as in OGB.
type virtualNode struct {
	start    *tape.Param // 1 × width
	updates  []*update   // nil where the state stays as it is
	around   tape.Around
	residual bool
}

type update struct {
	mlp  mlp
	norm tape.Norm
}

func newVirtualNode(ps *params, c Config) *virtualNode {
	n := &virtualNode{start: ps.add("virtual.start", 1, c.Width, constant(0)), around: aroundNorm(c), residual: c.Residual}
	for i := range c.Layers - 1 {
		if i == 0 && c.Form == COS && c.Nodes.Uniform { // every graph has the same mean
			n.updates = append(n.updates, nil)
			continue
		}
		name := fmt.Sprint("virtual.", i)
		n.updates = append(n.updates, &update{newPlainMLP(ps, name, c, c.shapeOf(i)), newNorm(ps, name+".norm", c.Width)})
	}
	return n
}

func (*virtualNode) wire(b *Batch, c *backend.Connections) {
	b.everyGraph.Reset(1)
	for range b.Plan.Pool.Rows() {
		b.everyGraph.Add(0, 1)
		b.everyGraph.EndRow()
	}
	c.Add(&b.everyGraph)
	c.Counts = append(c.Counts, b.everyGraph.Coef)
	for _, level := range b.Plan.DistinctLevels() {
		c.Add(level.Split, &level.Spread, &level.Pool)
	}
}

func (n *virtualNode) first(t *tape.Tape, b *Batch) *tape.Value {
	return t.Share(t.Aggregate(t.Table(n.start), tape.Messages{In: &b.everyGraph}))
}

// exchange returns a layer's input and the next layer's v, both shared. After the last layer there is no v.
func (n *virtualNode) exchange(t *tape.Tape, layer int, h, v *tape.Value, at stage) (x, next *tape.Value) {
	if at.Split != nil {
		h = t.Aggregate(h, tape.Messages{In: at.Split})
	}
	x = t.Share(h, t.Aggregate(v, tape.Messages{In: &at.Spread}))
	if layer == len(n.updates) {
		return x, nil
	}
	if n.updates[layer] == nil {
		return x, v
	}
	u, ones, around := n.updates[layer], at.everyGraph.Coef, n.around
	around.Dropout = at.dropout
	next = t.Normalize(u.mlp.forward(t, ones, t.Sum(v, t.Aggregate(x, tape.Messages{In: &at.Pool}))), ones, u.norm, around)
	if n.residual {
		return x, t.Share(v, next)
	}
	return x, t.Share(next)
}
