package cuda

import (
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cuda/kernel"
)

func message(g *backend.Gather) kernel.Message {
	stored, a, _ := backend.Gatherable(g.X)
	return kernel.Message{X: matrix(stored), Act: activation(a), Edge: matrix(g.Edge), Eps: floats(g.Eps), Weights: floats(g.Weights), Slope: g.Slope}
}

func (b *Backend) gather(dst backend.Matrix, g *backend.Gather, add bool) {
	w, s := b.sparse(g.Links(), byRow), size(g)
	launch(b, spread[kernel.Gather](b, s.Cols, int(w.RunCount), int(w.HubCount), 1), kernel.Gather{
		Dst: matrix(dst), Message: message(g), Wiring: w, Size: s, Add: flag(add),
	})
}

// fewKinds returns how many kinds of edge a block can sum the gradients of in shared
// memory, in the pass that finds the nodes'. More need a second pass.
func (d *Device) fewKinds() int { return min(d.card.SharedBytes/kernel.SlotBytes-2, 32) }

// GatherBack implements backend.Backend.
func (b *Backend) GatherBack(g *backend.Gather, grad, edge, eps backend.Matrix, x backend.Sink) {
	defer b.enter().leave()
	if edge.Rows > b.fewKinds() {
		// A message is symmetric in its node and its edge, so the same kernel serves with the two swapped.
		nodes := b.borrow(g.X, false)
		b.store(nodes, g.X)
		swapped := &backend.Gather{X: g.Edge, Edge: nodes, Slope: g.Slope}
		b.gatherBack(swapped, b.sparse(g.Links(), byKind), grad, backend.Matrix{}, backend.Matrix{}, backend.Sink{Grad: edge})
		edge = backend.Matrix{}
	}
	b.gatherBack(g, b.sparse(g.Links(), byColumn), grad, edge, eps, x)
}

func (b *Backend) gatherBack(g *backend.Gather, w kernel.Wiring, grad, edge, eps backend.Matrix, x backend.Sink) {
	_, a, _ := backend.Gatherable(g.X)
	s, quantities := size(g.X), 2+edge.Rows
	shape := spread[kernel.GatherBack](b, s.Cols, int(w.RunCount), int(w.HubCount), quantities)
	var sums kernel.Totals
	if edge.Rows > 0 || a != nil && a.Affine.Exists() {
		sums = toNorm(b.shares(shape, quantities, s.Cols), x, a)
		sums.Table = matrix(edge)
	}
	if eps.Exists() {
		blocks := shape.Blocks[0] * shape.Blocks[1]
		sums.Scalar, sums.Terms, sums.TermCount, sums.Scale = floats(eps), b.borrowFloats(1, blocks), int32(blocks), 1
	}
	launch(b, shape, kernel.GatherBack{
		Dst: matrix(x.Grad), Grad: matrix(grad), Message: message(g), Wiring: w,
		Shares: sums.Shares, EpsTerms: sums.Terms, Kinds: int32(edge.Rows), Add: flag(x.Add), Size: s,
	})
	b.addUp(sums)
}
