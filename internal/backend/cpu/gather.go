package cpu

import (
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
)

func entries(m *graph.Sparse, s span) kernel.Entries {
	return kernel.Entries{Start: m.Start[s.first:], Index: m.Index, Kind: m.Kind, Coef: m.Coef}
}

// entriesFrom has the kernel prefetch where it would wait for each row: if src is too large for any
// cache, or too large for a core's own and the rows have many entries that lie far apart.
func entriesFrom(src kernel.Block, m *graph.Sparse, s span) kernel.Entries {
	const sharedFloats, ownFloats, manyEntries, distance = 1 << 24, 1 << 18, 4, 16
	e := entries(m, s)
	first, end := int(e.Start[0]), int(e.Start[s.rows])
	if end+distance >= len(e.Index) || end == first {
		return e
	}
	apart := int(e.Index[end-1]-e.Index[(first+end)/2]) * src.Stride
	if len(src.Data) > sharedFloats || end-first >= manyEntries*s.rows && max(apart, -apart) > ownFloats {
		e.Ahead = e.Index[distance:]
	}
	return e
}

// selfFactor returns what a gather multiplies its Self term by: 0 if it has none.
func selfFactor(g *backend.Gather) float32 {
	if g.Self == nil {
		return 0
	}
	return 1 + row(g.Eps, 0)[0]
}

func (b *Backend) gatherSource(g *backend.Gather) source {
	stored, act, _ := backend.Gatherable(g.X)
	_, cols := shape(g)
	shared, keep := kernel.Gather{Src: block(stored), Cols: cols, Act: b.activation(act)}, selfFactor(g)
	in := b.weighed(g.In, g.Weights)
	return func(s span, space kernel.Block) kernel.Block {
		args := shared
		args.Dst, args.Rows = space, s.rows
		if g.Self != nil {
			args.Entries = entries(g.Self, s)
			b.kernels.Gather(args)
		}
		args.Entries, args.Keep, args.Edge, args.EdgeSlope = entriesFrom(args.Src, in, s), keep, block(g.Edge), g.Slope
		b.kernels.Gather(args)
		return space
	}
}

// With at most fewKinds kinds of edge, each block sums their gradients in a
// table of its own, in the pass that finds the nodes'. More need a second pass.
const fewKinds = 32

// GatherBack implements backend.Backend.
func (b *Backend) GatherBack(g *backend.Gather, grad, edge, eps backend.Matrix, x backend.Sink) {
	b.scratch.Reset()
	rows, cols := shape(g.X)
	k := blocksOf(rows)
	input, to, keep := b.reader(g.X, k), b.sink(x, g.X, k), selfFactor(g)
	in, upstream := b.weighed(g.In.Transposed(), g.Weights), block(grad)
	var self *graph.Sparse
	var epsSum, edgeSum partials
	if g.Self != nil {
		self, epsSum = g.Self.Transposed(), b.partialsOf(b.temporary(1, cols).Data[:cols], k.count())
	}
	var edgeTotal kernel.Block
	if edge.Rows <= fewKinds {
		edgeTotal = b.wholeStandIn(edge)
		edgeSum = b.partialsOf(edgeTotal.Data, k.count())
	}
	standIn := b.standIn(k, cols)
	unused, zeros, ones := b.perWorker(blocking{size: 1}, cols), b.zeroRow(cols), b.oneRow(k.size)

	b.eachBlock(k, func(s span) {
		dst := standIn(s, to.space(s))
		var own kernel.Block
		if self != nil || edge.Exists() {
			own = input(s)
		}
		if self != nil {
			b.kernels.Gather(kernel.Gather{Dst: dst, Src: upstream, Rows: s.rows, Cols: cols, Entries: entries(self, s)})
			b.kernels.Moments(kernel.Moments{
				Sum: unused(s).Data, Cross: epsSum.share(s.index), Pivot: zeros, X: dst, Y: own, Weight: ones, Rows: s.rows, Cols: cols,
			})
		}
		if edge.Exists() {
			args := kernel.GatherBack{
				Dst: dst, Grad: upstream, Own: own, Other: block(g.Edge),
				Rows: s.rows, Cols: cols, Keep: keep, Entries: entries(in, s), Slope: g.Slope,
			}
			if len(edgeSum.total) > 0 {
				args.OtherGrad = kernel.Block{Data: cleared(edgeSum.share(s.index)), Stride: cols}
			}
			b.kernels.GatherBack(args)
		} else {
			b.kernels.Gather(kernel.Gather{Dst: dst, Src: upstream, Rows: s.rows, Cols: cols, Keep: keep, Entries: entriesFrom(upstream, in, s)})
		}
		b.copyRows(to.space(s), dst, s.rows, cols)
		to.carry(s, 0, cols)
	})

	b.finish(to)
	if edge.Rows <= fewKinds {
		b.addUp(edgeSum)
		b.copyRows(block(edge), edgeTotal, edge.Rows, cols)
	} else {
		b.edgeGradient(block(edge), g, upstream)
	}
	if self != nil {
		b.addUp(epsSum)
		b.Upload(eps, []float32{float32(sum(epsSum.total))})
	}
}

// edgeGradient goes through the entries kind by kind.
func (b *Backend) edgeGradient(dst kernel.Block, g *backend.Gather, upstream kernel.Block) {
	rows, cols := shape(g.X)
	nodes, byKind, k := b.temporary(rows, cols), g.In.ByKind(g.Edge.Rows), blocksOf(g.Edge.Rows)
	b.store(nodes, g.X)
	standIn := b.standIn(k, cols)
	b.eachBlock(k, func(s span) {
		sums := standIn(s, s.of(dst))
		b.kernels.GatherBack(kernel.GatherBack{
			Dst: sums, Grad: upstream, Own: s.of(block(g.Edge)), Other: nodes,
			Rows: s.rows, Cols: cols, Entries: entries(byKind, s), Slope: g.Slope,
		})
		b.copyRows(s.of(dst), sums, s.rows, cols)
	})
}
