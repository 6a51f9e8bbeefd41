package nn

import (
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/tape"
)

// Network is an embedding of the nodes, a stack of layers, a pooling over each graph, and a head.
// One for nodes is only the layers.
type Network struct {
	config    Config
	params    params
	nodes     *embedding
	inputNorm *tape.Norm // optional
	layers    []layer
	virtual   *virtualNode // optional
	head      head
	jump      *jump // optional

	device  backend.Backend
	tape    *tape.Tape
	weights backend.Matrix
	sum     *gradientSum // during a step among ranks
	run     *Batch       // a sweep's, kept since its wiring lasts as long as the device
}

// declare lays out a network that is on no device yet.
func declare(c Config) *Network {
	n := &Network{config: c}
	if c.Form != ForNodes {
		n.nodes = newEmbedding(&n.params, "nodes", c.Form, c.Nodes, c.Width)
	}
	if c.Form == COS && !c.Nodes.Uniform {
		n.inputNorm = new(newNorm(&n.params, "nodes.norm", c.Width))
	}
	for i := range c.Layers {
		n.layers = append(n.layers, newLayer(&n.params, c, i))
	}
	if c.VirtualNode {
		n.virtual = newVirtualNode(&n.params, c)
	}
	if c.Form != ForNodes {
		n.head = newHead(&n.params, c)
	}
	if c.Jump != "" {
		n.jump = newJump(&n.params, c)
	}
	n.params.close()
	return n
}

// Needs declares what the network's plans must hold.
func (n *Network) Needs() fold.Needs {
	c := n.config
	needs := fold.Needs{Layers: c.Layers, VirtualNode: c.VirtualNode, VirtualSums: c.Form != COS, PoolSums: c.Pooling == SumPooling}
	needs.Weights, needs.Loops = n.layers[0].conv.needs()
	return needs
}

// New puts a network on a device. The weights must pass c.Check.
func New(device backend.Backend, c Config, w Weights) *Network {
	n := declare(c)
	n.device, n.tape, n.weights = device, tape.New(device), n.params.allocate(device)
	for _, p := range n.params.all {
		p.Value = p.in(n.weights)
	}
	n.SetWeights(w)
	return n
}

// NewMember returns another network of n's Config, for an ensemble. Either can run on the batches of the
// other's feeds. They take turns with one tape, so they share its memory and its Limit.
func (n *Network) NewMember(w Weights) *Network {
	member := New(n.device, n.config, w)
	member.tape = n.tape
	return member
}

// Config returns what the network was made from.
func (n *Network) Config() Config { return n.config }

// SetWeights replaces the network's weights.
func (n *Network) SetWeights(w Weights) { n.params.upload(n.device, n.weights, w) }

// CopyWeights copies the network's weights into w.
func (n *Network) CopyWeights(w Weights) { n.params.download(n.device, w, n.weights) }

func (n *Network) forward(b *Batch) []*tape.Value {
	if n.config.Form == ForNodes {
		return []*tape.Value{n.forwardNodes(b)}
	}
	h := n.graphRows(b)
	if !n.config.NodeDropout {
		h = n.tape.Dropout(h, float32(n.config.Dropout))
	}
	n.sendAfter("head", -1)
	return n.head.forward(n.tape, h, b)
}

// nodeRows returns the last level's rows.
func (n *Network) nodeRows(b *Batch) *tape.Value {
	t, at := n.tape, stage{Batch: b}
	if n.config.NodeDropout {
		at.dropout = float32(n.config.Dropout)
	}
	n.device.Use(b.wiring)
	h := n.nodes.forward(t, &b.nodes)
	if b.Plan.Input != nil {
		h = t.Mean(h, b.Plan.Input)
	}
	if n.inputNorm != nil {
		h = t.Normalize(h, b.Plan.InputCount, *n.inputNorm, plainly(at.dropout))
	}
	var v *tape.Value
	if n.virtual != nil {
		v = n.virtual.first(t, b)
	}
	for i, layer := range n.layers {
		at.Level, at.entryWiring = b.Plan.Levels[i], &b.levels[min(i, len(b.levels)-1)]
		// The early layers have the fewest rows to compute again, and the last two's would be back at once.
		at.forget = n.device.Traits().Forgets && i < len(n.layers)-2
		if v != nil {
			n.sendAfter("virtual.", i)
			h, v = n.virtual.exchange(t, i, h, v, at)
		}
		if n.virtual != nil || n.config.Residual || layer.conv.rereads() {
			h = t.Share(h)
			t.KeepOnly(h, v)
		}
		n.sendAfter("layers.", i)
		change := layer.forward(t, h, at)
		if n.config.Residual {
			change = t.Sum(t.Aggregate(h, tape.Messages{In: &at.Self}), change)
		}
		h = change
	}
	return h
}

// Infer writes the batch's outputs, graphs × Config.Outputs, to dst.
func (n *Network) Infer(dst []float32, b *Batch) {
	n.tape.BeginInference()
	n.download(dst, n.forward(b), len(b.Graphs))
}
