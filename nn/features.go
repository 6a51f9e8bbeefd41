package nn

import (
	"slices"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/cache"
	"github.com/graphfold/graphfold/internal/parallel"
	"github.com/graphfold/graphfold/internal/tape"
)

// features is where a batch's input rows come from, in a network for nodes.
type features struct {
	fill   func(dst []float32, node int32)
	cells  []float32 // all rows if ready, and otherwise room for some
	ready  bool
	pinned backend.Matrix

	table   backend.Matrix // of all the graph's nodes
	picks   graph.Sparse
	picking backend.Wiring // apart from the batch's, which would be transposed too

	sparse *sparseInputs // in place of all those
}

func (f *features) gather(nodes []int32, width int) []float32 {
	f.cells = slices.Grow(f.cells[:0], len(nodes)*width)[:len(nodes)*width]
	parallel.Spans(len(nodes), 1<<15/width+1, func(first, end int) {
		for i := first; i < end; i++ {
			f.fill(f.cells[i*width:][:width], nodes[i])
		}
	})
	return f.cells
}

// upload goes piece by piece, so that the host holds no second copy of a large graph's features.
func (f *features) upload(device backend.Backend, dst backend.Matrix, nodes []int32) {
	if f.ready {
		device.Upload(dst, f.cells)
		return
	}
	piece := 1<<19/dst.Cols + 1
	for first := 0; first < len(nodes); first += piece {
		rows := min(piece, len(nodes)-first)
		device.Upload(dst.Window(first, rows), f.gather(nodes[first:][:rows], dst.Cols))
	}
	if len(nodes) > piece {
		cache.Trim()
	}
}

func (n *Network) inputRows(b *Batch) *tape.Value {
	f := &b.features
	if f.pinned.Exists() || f.sparse != nil {
		return n.tape.Fixed(f.pinned)
	}
	return n.tape.Filled(len(b.Plan.NodeKinds), len(n.config.Nodes.Mean), func(m backend.Matrix) {
		if !f.table.Exists() {
			f.upload(n.device, m, b.Plan.NodeKinds)
			return
		}
		n.device.Use(f.picking)
		n.device.Store(m, &backend.Gather{X: f.table, In: &f.picks})
	})
}

// FeatureBytes returns what a prepared batch's features take in training.
func (n *Network) FeatureBytes(b *Batch) int {
	rows := len(b.Plan.NodeKinds)
	if s := b.features.sparse; s != nil { // with their transposes, and room to grow
		return 20 * (len(s.own.Index) + 2*rows)
	}
	return 4 * rows * backend.Pad(len(n.config.Nodes.Mean))
}

// Fetch fills in the features of a prepared batch now, so that its passes need not wait for them.
func (n *Network) Fetch(b *Batch) {
	b.features.gather(b.Plan.NodeKinds, len(n.config.Nodes.Mean))
	b.features.ready = true
}

// NewTable puts the features of some nodes on the device. The caller frees them.
func (n *Network) NewTable(nodes []int32, fill func(dst []float32, node int32)) backend.Matrix {
	m := n.allocate(backend.Matrix{Rows: len(nodes), Cols: len(n.config.Nodes.Mean)})
	(&features{fill: fill}).upload(n.device, m, nodes)
	return m
}

// PrepareFrom is Prepare for a batch whose passes pick their features, on the device, from a table with a row for every node.
func (n *Network) PrepareFrom(b *Batch, table backend.Matrix, training bool) {
	f := &b.features
	f.table = table
	f.picks.Reset(table.Rows)
	for _, node := range b.Plan.NodeKinds {
		f.picks.Add(node, 1)
		f.picks.EndRow()
	}
	f.picking.Prepare(backend.Connections{Gathers: []backend.Links{{In: &f.picks}}})
	n.wireNodes(b, training)
}

// Pin moves a batch's features to the device until Unpin, for a batch that will serve again and again.
func (n *Network) Pin(b *Batch) {
	if b.features.sparse == nil {
		b.features = features{pinned: n.NewTable(b.Plan.NodeKinds, b.features.fill)}
	}
}

// Unpin frees the features of a batch that is done with. It may be nil.
func (b *Batch) Unpin() {
	if b != nil && b.features.pinned.Exists() {
		b.features.pinned.Memory.Free()
		b.features = features{}
	}
}
