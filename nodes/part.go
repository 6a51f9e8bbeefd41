package nodes

import (
	"slices"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

// Part is the graph among some of the nodes.
type Part struct {
	*Graph
	Nodes []int32          // the data's, ascending
	Edges *graph.Adjacency // between their places in Nodes

	pinned backend.Matrix // optional
}

// Without returns the graph that is left when some nodes are taken out.
func (g *Graph) Without(hidden ...[]int32) *Part {
	place := graph.Places(g.Data.Count, slices.Concat(hidden...))
	kept := slices.DeleteFunc(graph.Numbers(g.Data.Count), func(v int32) bool { return place[v] >= 0 })
	return &Part{Graph: g, Nodes: kept, Edges: among(g.Edges, kept)}
}

// Whole returns all of the graph.
func (g *Graph) Whole() *Part { return g.Without() }

// ForTraining returns what training sees: by default, all but the validation and test nodes.
func (g *Graph) ForTraining() *Part {
	if g.Model.Training.Settings.Transductive {
		return g.Whole()
	}
	return g.Without(g.Split.Valid, g.Split.Test)
}

// ForValidation returns that graph with the validation nodes.
func (g *Graph) ForValidation() *Part {
	if g.Model.Training.Settings.Transductive {
		return g.Whole()
	}
	return g.Without(g.Split.Test)
}

// appendPlaces appends those in p of some of the data's nodes.
func (p *Part) appendPlaces(places, nodes []int32) []int32 {
	if len(p.Nodes) == p.Data.Count {
		return append(places, nodes...)
	}
	for _, node := range nodes {
		place, _ := slices.BinarySearch(p.Nodes, node)
		places = append(places, int32(place))
	}
	return places
}

// Builder builds batches of the data's nodes, which must lie in p. With a fanout it draws their neighbours.
func (p *Part) Builder(n *nn.Network, fanout []int, training bool) nn.Builder {
	reach := &fold.Reach{Needs: n.Needs(), Fanout: fanout}
	var places []int32
	return func(b *nn.Batch, order nn.Order) {
		places = p.appendPlaces(places[:0], order.Graphs)
		reach.Build(&b.Plan, p.Edges, places, order.Seed)
		p.prepare(n, b, training, len(fanout) > 0)
		copy(b.Graphs, order.Graphs)
	}
}

func (p *Part) prepare(n *nn.Network, b *nn.Batch, training, sampled bool) {
	if sparse := p.sparse(); sparse != nil {
		n.PrepareSparse(b, sparse, func(place int32) int { return int(p.Nodes[place]) }, training)
	} else if p.pinned.Exists() {
		n.PrepareFrom(b, p.pinned, training)
	} else if n.Prepare(b, p.Features, training); sampled {
		n.Fetch(b)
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
	return n.Sweep(p.Sweep(), p.appendPlaces(nil, nodes))
}

// Answer decodes those outputs.
func (p *Part) Answer(n *nn.Network, nodes []int32) model.Answers {
	return p.Model.Task.Decode(nodes, p.Outputs(n, nodes))
}
