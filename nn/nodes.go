package nn

import (
	"slices"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/tape"
)

// Prepare makes b, whose Plan has been built, ready for a network for nodes. Fill writes the standardised
// features of one of its plan's NodeKinds, in each pass. It may run on several goroutines at once.
func (n *Network) Prepare(b *Batch, fill func(dst []float32, node int32), training bool) {
	b.features.fill, b.features.ready = fill, false
	n.wireNodes(b, training)
}

func (n *Network) wireNodes(b *Batch, training bool) {
	plan := &b.Plan
	b.Graphs = append(b.Graphs[:0], plan.NodeKinds[:plan.Nodes]...)
	c := backend.Connections{Backward: training}
	b.levels = slices.Grow(b.levels[:0], len(plan.Levels))[:len(plan.Levels)]
	var at stage
	for i, level := range plan.Levels {
		if level != at.Level {
			at = b.nodeStage(i)
			n.layers[i].conv.wire(at, &c)
			n.wireVariant(at, level == plan.Levels[len(plan.Levels)-1], &c)
			c.Add(level.Senders, level.Stored)
			c.Counts = append(c.Counts, level.Count)
		}
	}
	if b.features.sparse != nil {
		b.features.sparse.wire(&c)
	}
	slices.Reverse(c.Counts) // they begin at one address, and the first layer's is the longest
	b.wiring.Prepare(c)
}

// wireVariant lists what only some layers read. A conv cannot, since the first layer of a level wires it for all.
func (n *Network) wireVariant(at stage, last bool, c *backend.Connections) {
	scale := func(m *graph.Sparse, by float32) {
		byRow(m, at.Self.Rows(), &at.Self, func(row int32) { m.Add(row, by) })
		c.Add(m)
	}
	if last || !n.config.shapeOf(0).unbiased {
		byRow(&at.everyRow, 1, &at.Self, func(int32) { at.everyRow.Add(0, 1) })
		c.Add(&at.everyRow)
	}
	if last && n.config.LastHeads > 1 {
		scale(&at.byHeads, 1/float32(n.config.LastHeads))
	}
	if n.config.Jump == JumpMax {
		scale(&at.negated, -1)
	}
	if n.jump != nil {
		c.Add(&at.Self)
	}
}

func (b *Batch) nodeStage(layer int) stage {
	level := b.Plan.Levels[layer]
	return stage{Batch: b, Level: level, entryWiring: &b.levels[slices.Index(b.Plan.Levels, level)]}
}

// forwardNodes leaves copies of the messages in any matrices that it is given.
func (n *Network) forwardNodes(b *Batch, copies ...backend.Matrix) *tape.Value {
	t, x := n.tape, &exchange{tables: b.Tables, copies: copies}
	h := n.inputRows(b)
	n.device.Use(b.wiring)
	var known *tape.Value // what the jump has made of the layers so far
	for i, layer := range n.layers {
		at, s := b.nodeStage(i), n.config.shapeOf(i)
		at.exchange, at.dropout, x.summed, x.product = x, float32(n.config.Dropout), nil, nil
		if i == 0 && b.features.sparse != nil {
			x.product = b.features.sparse.times
		}
		x.sendsFirst = x.product != nil || at.Senders != nil || copies != nil || at.cheaperToSendFirst(s.inputs, n.config.messageWidth(s))
		if layer.conv.rereads() {
			h = t.Share(h)
			t.KeepOnly(h, known)
		}
		n.sendAfter("layers.", i)
		if h = layer.forward(t, h, at); n.jump != nil {
			h, known = n.jump.forward(t, i, h, known, at)
		}
	}
	return h
}

// Messages returns what each input row of b sends, in the parts of Config.MessageWidths.
// All of b's levels must have those rows. The caller frees the matrices.
func (n *Network) Messages(b *Batch) (parts []backend.Matrix) {
	for _, width := range n.config.MessageWidths() {
		parts = append(parts, n.allocate(backend.Matrix{Rows: len(b.Plan.NodeKinds), Cols: width}))
	}
	n.tape.BeginInference()
	n.forwardNodes(b, parts...)
	return parts
}

// allocate returns a matrix like m, outside the arena.
func (n *Network) allocate(m backend.Matrix) backend.Matrix {
	m.Memory = n.device.Alloc(m.Floats())
	return m
}
