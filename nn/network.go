package nn

import (
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/tape"
)

// Network is an embedding of the nodes, a stack of layers, a mean over each graph, and a linear head.
type Network struct {
	config Config
	params params
	nodes  *embedding
	stack  stack
	head   linear

	device  backend.Backend
	tape    *tape.Tape
	weights backend.Matrix
}

// stack is the layers of one Form.
type stack interface {
	// needs declares what its plans must hold.
	needs() fold.Needs
	// wire derives from the batch's plan whatever else forward reads, and lists all of it. Several goroutines may call it at once.
	wire(b *Batch, c *backend.Connections)
	// forward maps the input rows to the last level's. The dropout is for node rows.
	forward(t *tape.Tape, h *tape.Value, b *Batch, dropout float32) *tape.Value
}

// declare lays out a network that is on no device yet.
func declare(c Config) *Network {
	n := &Network{config: c}
	n.nodes = newEmbedding(&n.params, "nodes", c.Nodes, c.Width)
	if c.Form == COS {
		n.stack = newCOSStack(&n.params, c)
	} else {
		n.stack = newOGBStack(&n.params, c)
	}
	n.head = newLinear(&n.params, "head", c.Width, c.Outputs)
	n.params.close()
	return n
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

// Config returns what the network was made from.
func (n *Network) Config() Config { return n.config }

// SetWeights replaces the network's weights.
func (n *Network) SetWeights(w Weights) { n.params.upload(n.device, n.weights, w) }

// CopyWeights copies the network's weights into w.
func (n *Network) CopyWeights(w Weights) { n.params.download(n.device, w, n.weights) }

func (n *Network) forward(b *Batch) *tape.Value {
	t, nodeDropout, pooledDropout := n.tape, float32(0), float32(n.config.Dropout)
	if n.config.NodeDropout {
		nodeDropout, pooledDropout = pooledDropout, 0
	}
	n.device.Use(b.wiring)
	h := n.nodes.forward(t, &b.nodes)
	if b.Plan.Input != nil {
		h = t.Mean(h, b.Plan.Input)
	}
	h = n.stack.forward(t, h, b, nodeDropout)
	return n.head.forward(t, t.Dropout(t.Mean(h, &b.Plan.Pool), pooledDropout))
}

// Infer writes the batch's outputs, graphs × Config.Outputs, to dst.
func (n *Network) Infer(dst []float32, b *Batch) {
	n.tape.BeginInference()
	n.tape.Download(dst, n.forward(b))
}
