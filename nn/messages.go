package nn

import (
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/tape"
)

// A layer is message, then combine. A node's message is its row times a weight, and stored messages
// enter between the two. Where none do, the weight may as well meet the rows' sums, if that is cheaper.

// exchange is how the messages of one layer pass, in a network for nodes.
type exchange struct {
	sendsFirst bool
	tables     []Table          // those that the layers have not yet read
	copies     []backend.Matrix // optional: where the next messages are to be left
	summed     *tape.Value      // messages that are of no use once they have been summed
	// product, if it is not nil, stands in for the previous rows: it returns their product with a weight.
	product func(*tape.Tape, *tape.Param) *tape.Value
}

// Table is stored messages, and room for their gradient if that is wanted.
type Table = tape.Param

// MessageWidths lists the parts of all that a node sends: one for each layer, or each of its heads.
func (c Config) MessageWidths() (widths []int) {
	for layer := range c.Layers {
		s := c.shapeOf(layer)
		for range s.heads {
			widths = append(widths, c.messageWidth(s))
		}
	}
	return widths
}

func (c Config) messageWidth(s shape) int {
	if c.Model == "gin" {
		return s.inner
	}
	return s.headWidth()
}

// gatherCost is that of a cell, in multiplications.
const gatherCost = 16

// cheaperToSendFirst compares the two orders of a stage's product and gather.
func (at stage) cheaperToSendFirst(inputs, outputs int) bool {
	weights, entries := inputs*outputs, gatherCost*len(at.In.Index)
	// The backward pass of a product computes its input again, so a gather before it runs three times to the other's two.
	return 2*(at.In.Cols*weights+entries*outputs) < 2*at.In.Rows()*weights+3*entries*inputs
}

// madeAhead returns the previous rows times the weight if only that is to be had, or else nil.
func (at stage) madeAhead(t *tape.Tape, weight *tape.Param) *tape.Value {
	if at.exchange == nil || at.product == nil {
		return nil
	}
	return at.product(t, weight)
}

// weights lists those that meet a layer's input in a network for nodes: the ones that make messages, and all.
func (l layer) weights() (sent, all []*tape.Param) {
	switch c := l.conv.(type) {
	case sage:
		return []*tape.Param{c.senders.weight}, []*tape.Param{c.senders.weight, c.own}
	case gcn:
		sent = append(sent, c.linear.weight)
	case gin:
		sent = append(sent, c.mlp.parts[0])
	case gat:
		for _, h := range c.heads {
			sent = append(sent, h.weight)
		}
	}
	return sent, sent
}

// MessageWeights returns what a layer's input is multiplied by, for each of its parts of MessageWidths.
func (n *Network) MessageWeights(layer int) (weights []backend.Matrix) {
	sent, _ := n.layers[layer].weights()
	for _, weight := range sent {
		weights = append(weights, weight.Value)
	}
	return weights
}

// send returns each sender's message.
func (at stage) send(t *tape.Tape, h *tape.Value, weight *tape.Param) *tape.Value {
	z := at.madeAhead(t, weight)
	if z == nil {
		z = t.Linear(h, weight, nil)
	}
	if at.exchange != nil && at.copies != nil {
		t.CopyTo(at.copies[0], z)
		at.copies = at.copies[1:]
	}
	if at.Senders != nil {
		z = t.Aggregate(z, tape.Messages{In: at.Senders, Widens: true})
	}
	if at.Stored != nil {
		z = t.Sum(z, t.Aggregate(t.Table(&at.tables[0]), tape.Messages{In: at.Stored}))
		at.tables = at.tables[1:]
	}
	return z
}

// receive returns l of the aggregate of h.
func (at stage) receive(t *tape.Tape, h *tape.Value, l linear, m tape.Messages) *tape.Value {
	if at.exchange == nil || !at.sendsFirst {
		return l.forward(t, t.Aggregate(h, m))
	}
	z := at.send(t, h, l.weight)
	if m.Once = m.Self == nil; m.Once {
		at.summed = z
	}
	return at.addBias(t, t.Aggregate(z, m), l.bias)
}

func (at stage) addBias(t *tape.Tape, x *tape.Value, bias *tape.Param) *tape.Value {
	if bias == nil {
		return x
	}
	return t.Sum(x, t.Aggregate(t.Table(bias), tape.Messages{In: &at.everyRow}))
}
