package cuda

import (
	"math/bits"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cuda/driver"
	"github.com/graphfold/graphfold/internal/backend/cuda/kernel"
)

// product leaves out p's bias.
func (b *Backend) product(dst backend.Matrix, p *backend.Product, add bool) {
	borrowed := len(b.borrowed)
	b.multiply(dst, factor{Matrix: b.operand(p.X, backend.Matrix{})}, factor{Matrix: b.weight(p)}, 1, add)
	b.giveBack(borrowed)
}

// ProductBack implements backend.Backend. It takes no scratch for rows where it can
// help it: a NormGradient replaces its own Grad, and the input is computed again in
// the place that its gradient is about to take.
func (b *Backend) ProductBack(p *backend.Product, grad backend.Rows, weight, bias backend.Matrix, x backend.Sink) {
	defer b.enter().leave()
	var spent backend.Matrix
	if n, ok := grad.(*backend.NormGradient); ok {
		spent = n.Grad
	}
	g := b.operand(grad, spent)
	if bias.Exists() {
		s := size(g)
		shape := overRows[kernel.Moments](b, s, 3)
		sums := b.shares(shape, 1, s.Cols)
		sums.Bias = floats(bias)
		launch(b, shape, kernel.Moments{X: matrix(g), Shares: sums.Shares, Size: s})
		b.addUp(sums)
	}
	weight.Rows = backend.Pad(weight.Rows)
	if spent = x.Grad; x.Add {
		spent = backend.Matrix{}
	}
	b.weightGradient(weight, b.operand(p.X, spent), g)
	if x.Grad.Exists() {
		b.multiply(x.Grad, factor{Matrix: g}, factor{b.weight(p), true}, 1, x.Add)
		if stored, a, ok := backend.Gatherable(p.X); ok && a != nil {
			b.carry(x, x.Grad, stored, a)
		}
	}
}

// weightGradient sets dst to xᵀ·g. That is a long sum into few cells, and left to itself cuBLAS
// may give all of it to four multiprocessors. So the rows are cut into parts, whose products are added.
func (b *Backend) weightGradient(dst, x, g backend.Matrix) {
	const tile, fewestRows, mostParts = 128, 64, 64
	tiles := ceilDiv(dst.Rows, tile) * ceilDiv(dst.Cols, tile)
	parts := min(b.card.Multiprocessors/tiles, x.Rows/fewestRows, mostParts)
	if parts < 2 {
		b.multiply(dst, factor{x, true}, factor{Matrix: g}, 1, false)
		return
	}
	defer b.giveBack(len(b.borrowed))
	each, shares := x.Rows/parts, b.borrow(backend.Matrix{Rows: parts, Cols: dst.Floats()}, false)
	first := backend.Matrix{Memory: shares.Memory, Offset: shares.Offset, Rows: dst.Rows, Cols: dst.Cols}
	b.multiply(first, factor{x.Window(0, each), true}, factor{Matrix: g.Window(0, each)}, parts, false)
	if done := parts * each; done < x.Rows {
		b.multiply(first, factor{x.Window(done, x.Rows-done), true}, factor{Matrix: g.Window(done, x.Rows-done)}, 1, true)
	}
	cells := int32(dst.Floats())
	launch(b, tiled(cells, tile, 1, 1), kernel.Totals{Shares: floats(shares), Bias: floats(dst), Blocks: int32(parts), Quantities: 1, Cols: cells})
}

// operand returns x stored in the type that products read, in space if that exists and has the type.
func (b *Backend) operand(x backend.Rows, space backend.Matrix) backend.Matrix {
	half := b.traits.Precision == backend.BF16
	if m, ok := x.(backend.Matrix); ok && m.Half == half {
		return m
	}
	if !space.Exists() || space.Half != half {
		space = b.borrow(x, half)
	}
	b.store(space, x)
	return space
}

// weight returns p's as an operand, with the zero rows after it.
func (b *Backend) weight(p *backend.Product) backend.Matrix {
	w := p.Weight
	if b.traits.Precision == backend.BF16 {
		w = b.rounded(w)
	}
	w.Rows = backend.Pad(w.Rows)
	return w
}

type factor struct {
	backend.Matrix
	transposed bool
}

func (f factor) layout() driver.Layout {
	return driver.Layout{Rows: f.Rows, Cols: backend.Pad(f.Cols), Half: f.Half, Transposed: f.transposed}
}

const maxWorkspace = 4 << 20

// multiply sets dst to x·y, or adds that to it, and does the same for the batches that follow all three.
func (b *Backend) multiply(dst backend.Matrix, x, y factor, batches int, add bool) {
	if x.Rows == 0 {
		b.stream.Clear(address(dst), dst.Floats())
		return
	}
	exact := driver.Factors{Dst: factor{Matrix: dst}.layout(), A: x.layout(), B: y.layout(), Batches: batches, TF32: b.traits.Precision == backend.TF32}
	// Every batch has other rows, and cuBLAS takes longer to choose a way than to launch it.
	class := exact
	if class.A.Rows = sizeClass(x.Rows); x.transposed {
		class.B.Rows = class.A.Rows
	} else {
		class.Dst.Rows = class.A.Rows
	}
	run := func(chosenFor driver.Factors) bool {
		product := b.products[chosenFor]
		if product == nil {
			product = own(b, b.blas.NewProduct(chosenFor, maxWorkspace))
			b.products[chosenFor] = product
		}
		workspace := b.arena.Matrix(1, ceilDiv(product.WorkspaceBytes(), 4))
		defer b.arena.Free(workspace)
		return product.Run(b.stream, exact, float32(flag(add)), address(dst), address(x.Matrix), address(y.Matrix), address(workspace))
	}
	if !run(class) {
		run(exact)
	}
}

// sizeClass rounds rows up by at most a sixteenth, to an odd number so that cuBLAS counts on no divisor.
func sizeClass(rows int) int { return rows | (1<<max(bits.Len(uint(rows))-5, 1) - 1) }
