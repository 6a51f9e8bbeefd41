package cuda

import (
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cuda/kernel"
)

// StoreAndFit implements backend.Backend.
func (b *Backend) StoreAndFit(dst backend.Matrix, x backend.Rows, count []float32, n backend.Norm) {
	defer b.enter().leave()
	b.store(dst, x)
	s := size(dst)
	shape := overRows[kernel.Moments](b, s, 3)
	sums := b.shares(shape, 3, s.Cols)
	launch(b, shape, kernel.Moments{X: matrix(dst), Count: b.count(count), Shares: sums.Shares, Size: s})
	launch(b, adding(s.Cols, 1, 3), kernel.Fit{X: matrix(dst), Shares: sums.Shares, Omitted: floats(n.Omitted), Norm: norm(n), Blocks: sums.Blocks, Size: s})
}

// Freeze implements backend.Backend.
func (b *Backend) Freeze(n backend.Norm) {
	defer b.enter().leave()
	cols := size(n.Affine).Cols
	launch(b, flat(int(cols)), kernel.Freeze{Norm: norm(n), Cols: cols})
}

func norm(n backend.Norm) kernel.Norm {
	return kernel.Norm{Weight: floats(n.Weight), Bias: floats(n.Bias), Mean: floats(n.Mean), Variance: floats(n.Variance), Affine: floats(n.Affine)}
}
