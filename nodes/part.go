package nodes

import (
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

// Builder builds batches of the data's nodes, which must lie in p. With a fanout it draws their neighbours.
func (p *Part) Builder(n *nn.Network, fanout []int, training bool) nn.Builder {
	reach := &fold.Reach{Needs: n.Needs(), Fanout: fanout}
	var places []int32
	return func(b *nn.Batch, order nn.Order) {
		places = places[:0]
		for _, node := range order.Graphs {
			places = append(places, p.place(node))
		}
		reach.Build(&b.Plan, p.Edges, places, order.Seed)
		if p.pinned.Exists() {
			n.PrepareFrom(b, p.pinned, training)
		} else if n.Prepare(b, p.Features, training); len(fanout) > 0 {
			n.Fetch(b)
		}
		copy(b.Graphs, order.Graphs)
	}
}

// Pinned returns p with its features in a table from nn.Network.NewTable, out of which its batches pick theirs.
func (p *Part) Pinned(table backend.Matrix) *Part {
	pinned := *p
	pinned.pinned = table
	return &pinned
}

// Features writes those of the node at a place in p.
func (p *Part) Features(dst []float32, place int32) { p.Graph.Features(dst, p.Nodes[place]) }

// Batch returns some of the data's nodes, with all that they need of p.
func (p *Part) Batch(n *nn.Network, nodes []int32, training bool) *nn.Batch {
	b := n.NewBatch()
	p.Builder(n, nil, training)(b, nn.Order{Graphs: nodes})
	return b
}

// Outputs returns a batch's nodes × the network's outputs.
func Outputs(n *nn.Network, b *nn.Batch) []float32 {
	outputs := make([]float32, len(b.Graphs)*n.Config().Outputs)
	if len(outputs) > 0 {
		n.Infer(outputs, b)
	}
	return outputs
}

// Swept reports whether exact answers come from a sweep.
func (g *Graph) Swept() bool {
	return g.Ranks.Size() > 1 || g.Model.Network.NeedsSweep(g.Data.Count, len(g.Edges.From))
}

// Sweep returns the pass over all of p, whose nodes are its places.
func (p *Part) Sweep() nn.Sweep {
	return nn.Sweep{Links: p.Edges, Features: p.Features, Ranks: p.Ranks}
}

// Outputs runs the network exactly, layer by layer, on some of the data's nodes.
func (p *Part) Outputs(n *nn.Network, nodes []int32) []float32 {
	if len(nodes) == 0 || !p.Swept() {
		return Outputs(n, p.Batch(n, nodes, false))
	}
	places := make([]int32, len(nodes))
	for i, node := range nodes {
		places[i] = p.place(node)
	}
	return n.Sweep(p.Sweep(), places)
}

// Answer decodes those outputs.
func (p *Part) Answer(n *nn.Network, nodes []int32) model.Answers {
	return p.Model.Task.Decode(nodes, p.Outputs(n, nodes))
}

// WithNetwork puts a model on a device for the time of use.
func WithNetwork(m *model.Model, opts model.RunOptions, use func(backend.Backend, *nn.Network) error) (err error) {
	device, err := model.OpenDevice(opts.Device, opts.Threads, opts.Precision)
	if err != nil {
		return err
	}
	defer device.Close()
	defer backend.Recover(&err)
	return use(device, nn.New(device, m.Network, m.Weights))
}
