// Package fold turns a batch of graphs into a plan, in which nodes with the same
// surroundings share one row.
//
// Merging by colour is from Yao and Li's context sketching (ICDM 2023). That it
// leaves the learning problem unchanged is also in Bollen et al., arXiv 2304.14793.
package fold

import (
	"slices"

	"github.com/graphfold/graphfold/graph"
)

// Plan is all that a model sees of a batch: for each layer, which rows of the
// layer before feed each of its rows.
type Plan struct {
	Nodes int
	// NodeKinds and EdgeKinds list the set's feature rows that the batch uses.
	NodeKinds, EdgeKinds []int32
	// Input is input rows × NodeKinds. It is nil if the kinds are the input rows.
	Input *graph.Sparse
	// InputCount and EdgeCount say how many nodes each input row stands for, and how many edges each kind.
	InputCount, EdgeCount []float32
	// Levels has one entry for each layer. Layers with the same wiring share one.
	Levels []*Level
	// Pool is graphs × last rows, and takes each graph's mean or sum.
	Pool graph.Sparse

	// Known lists the nodes that send stored messages, in a plan that a Reach built beside them.
	Known []int32

	input, split graph.Sparse
	reached      reached
	spare        []*Level
}

// Level is the wiring of one layer. Both matrices are rows × previous rows.
type Level struct {
	Self  graph.Sparse // each row's own state
	In    graph.Sparse // its incoming edges; a Kind is an index of Plan.EdgeKinds, or LoopKind
	Count []float32    // how many nodes each row stands for

	// Senders, if it is not nil, is senders × previous rows, and In's columns are then the senders. The first
	// of them are the previous rows themselves. Stored, senders × the rows of a table, adds stored messages to theirs.
	Senders, Stored *graph.Sparse

	// The rest serves a virtual node. Split, if it is not nil, first parts the layer before's rows
	// by graph, and those are then the previous rows. Spread is previous rows × graphs, and Pool
	// the reverse; the first takes means.
	Split        *graph.Sparse
	Spread, Pool graph.Sparse
}

// Rows returns the number of rows in all levels together.
func (p *Plan) Rows() (rows int) {
	for _, level := range p.Levels {
		rows += len(level.Count)
	}
	return rows
}

// DistinctLevels returns the first layers' levels. Any further layers share the last of them.
func (p *Plan) DistinctLevels() []*Level {
	return p.Levels[:slices.Index(p.Levels, p.last())+1]
}

func (p *Plan) last() *Level { return p.Levels[len(p.Levels)-1] }

// repeatLast has the last level serve the rest of so many layers.
func (p *Plan) repeatLast(layers int) {
	for len(p.Levels) < layers {
		p.Levels = append(p.Levels, p.last())
	}
}

// nextLevel appends a level, in the memory of an earlier batch's if it can.
func (p *Plan) nextLevel() *Level {
	for len(p.spare) <= len(p.Levels) {
		p.spare = append(p.spare, new(Level))
	}
	level := p.spare[len(p.Levels)]
	p.Levels = append(p.Levels, level)
	return level
}

// addLevel appends an empty level.
func (p *Plan) addLevel(previousRows int) *Level {
	level := p.nextLevel()
	level.Self.Reset(previousRows)
	level.In.Reset(previousRows)
	level.Count, level.Split = level.Count[:0], nil
	return level
}
