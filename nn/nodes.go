package nn

import (
	"slices"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/tape"
)

// features is where a batch's input rows come from.
type features struct {
	fill   func(dst []float32, node int32)
	cells  []float32 // all rows if ready, and otherwise room for some
	ready  bool
	pinned backend.Matrix
}

func (f *features) gather(nodes []int32, width int) []float32 {
	f.cells = slices.Grow(f.cells[:0], len(nodes)*width)[:len(nodes)*width]
	for i, node := range nodes {
		f.fill(f.cells[i*width:][:width], node)
	}
	return f.cells
}

// upload goes piece by piece, so that the host holds no second copy of a large graph's features.
func (f *features) upload(device backend.Backend, dst backend.Matrix, nodes []int32) {
	if f.ready {
		device.Upload(dst, f.cells)
		return
	}
	const pieceCells = 1 << 16
	for piece := range slices.Chunk(nodes, pieceCells/dst.Cols+1) {
		dst.Rows = len(piece)
		device.Upload(dst, f.gather(piece, dst.Cols))
		dst = dst.Row(len(piece))
	}
}

// Prepare makes b, whose Plan has been built, ready for a network for nodes. Fill writes the standardised
// features of one of its plan's NodeKinds: now if b is for training, and otherwise in each pass. It may run on any goroutine.
func (n *Network) Prepare(b *Batch, fill func(dst []float32, node int32), training bool) {
	plan := &b.Plan
	b.Graphs = append(b.Graphs[:0], plan.NodeKinds[:plan.Nodes]...)
	if b.features.fill, b.features.ready = fill, training; training {
		b.features.gather(plan.NodeKinds, len(n.config.Nodes.Mean))
	}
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

// Pin moves a batch's features to the device until Unpin, for a batch that will serve again and again.
func (n *Network) Pin(b *Batch) {
	m := backend.Matrix{Rows: len(b.Plan.NodeKinds), Cols: len(n.config.Nodes.Mean)}
	m.Memory = n.device.Alloc(m.Floats())
	b.features.upload(n.device, m, b.Plan.NodeKinds)
	b.features = features{pinned: m}
}

// Unpin frees the features of a batch that is done with. It may be nil.
func (b *Batch) Unpin() {
	if b != nil && b.features.pinned.Exists() {
		b.features.pinned.Memory.Free()
		b.features = features{}
	}
}

func (b *Batch) nodeStage(layer int) stage {
	level := b.Plan.Levels[layer]
	return stage{Batch: b, Level: level, entryWiring: &b.levels[slices.Index(b.Plan.Levels, level)]}
}

// taps says where to leave copies of each layer's input, and of its messages.
type taps struct{ inputs, messages []backend.Matrix }

func (n *Network) forwardNodes(b *Batch, tap taps) *tape.Value {
	t, x := n.tape, &exchange{tables: b.Tables, copies: tap.messages}
	n.device.Use(b.wiring)
	h := t.Fixed(b.features.pinned)
	if !b.features.pinned.Exists() {
		h = t.Filled(len(b.Plan.NodeKinds), len(n.config.Nodes.Mean), func(m backend.Matrix) { b.features.upload(n.device, m, b.Plan.NodeKinds) })
	}
	var known *tape.Value // what the jump has made of the layers so far
	for i, layer := range n.layers {
		at, s := b.nodeStage(i), n.config.shapeOf(i)
		at.exchange, at.dropout, x.summed = x, float32(n.config.Dropout), nil
		x.sendsFirst = at.Senders != nil || tap.messages != nil || at.cheaperToSendFirst(s.inputs, n.config.messageWidth(s))
		if tap.inputs != nil {
			t.CopyTo(tap.inputs[i], h)
		}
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
func (n *Network) Messages(b *Batch) []backend.Matrix {
	tap := taps{messages: n.allocateRows(b, n.config.MessageWidths())}
	n.tape.BeginInference()
	n.forwardNodes(b, tap)
	return tap.messages
}

// LayerInputs does the same for what each layer reads.
func (n *Network) LayerInputs(b *Batch) []backend.Matrix {
	widths := make([]int, n.config.Layers)
	for i := range widths {
		widths[i] = n.config.shapeOf(i).inputs
	}
	tap := taps{inputs: n.allocateRows(b, widths)}
	n.tape.BeginInference()
	n.forwardNodes(b, tap)
	return tap.inputs
}

func (n *Network) allocateRows(b *Batch, widths []int) []backend.Matrix {
	parts := make([]backend.Matrix, len(widths))
	for i, width := range widths {
		parts[i] = backend.Matrix{Rows: len(b.Plan.NodeKinds), Cols: width}
		parts[i].Memory = n.device.Alloc(parts[i].Floats())
	}
	return parts
}
