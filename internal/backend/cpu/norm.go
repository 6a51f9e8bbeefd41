package cpu

import (
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
)

// StoreAndFit implements backend.Backend. Each block sums its distances from its
// own first row, which keeps the variance accurate when the mean is far from zero.
func (b *Backend) StoreAndFit(dst backend.Matrix, x backend.Rows, count []float32, norm backend.Norm) {
	b.scratch.Reset()
	rows, cols := shape(x)
	k := blocksOf(rows)
	from, whole := b.source(x, k), block(dst)
	shares, weights := b.temporary(k.count(), 3*cols), make([]float64, k.count())
	b.eachBlock(k, func(s span) {
		stored, share := s.of(whole), shares.Row(s.index, 3*cols)
		b.fill(stored, from, s, cols)
		b.copyRows(kernel.Block{Data: share}, stored, 1, cols)
		b.kernels.Moments(kernel.Moments{
			Pivot: share, Sum: share[cols:], Cross: share[2*cols:],
			X: stored, Y: stored, Weight: count[s.first:], Rows: s.rows, Cols: cols,
		})
		weights[s.index] = sum(count[s.first:][:s.rows])
	})

	total, host := sum(weights), b.hostNorm(norm)
	const group = 4 * kernel.Lanes
	b.team.each(ceilDiv(cols, group), func(_, task int) {
		first := task * group
		var sums, squares [group]float64
		n := min(group, cols-first)
		for i, weight := range weights {
			share := shares.At(i, first).Data
			for j, pivot := range share[:n] {
				p, distance := float64(pivot), float64(share[cols+j])
				sums[j] += distance + weight*p
				squares[j] += float64(share[2*cols+j]) + p*(2*distance+weight*p)
			}
		}
		for j := range n {
			host.Fit(first+j, total, sums[j], squares[j])
		}
	})
}

// Freeze implements backend.Backend.
func (b *Backend) Freeze(norm backend.Norm) {
	host := b.hostNorm(norm)
	for col, mean := range host.Mean {
		host.SetAffine(col, float64(mean), float64(host.Variance[col]))
	}
}

func (b *Backend) hostNorm(n backend.Norm) backend.HostNorm {
	host := backend.HostNorm{Weight: row(n.Weight, 0), Bias: row(n.Bias, 0), Mean: row(n.Mean, 0), Variance: row(n.Variance, 0)}
	host.Omitted = rowOr(b.zeroRow(len(host.Mean)), n.Omitted, 0)
	for i := range host.Affine {
		host.Affine[i] = row(n.Affine, i)
	}
	return host
}

func (b *Backend) normGradientSource(n *backend.NormGradient, k blocking) source {
	_, cols := shape(n)
	scale, inverse, share := row(n.Affine, backend.AffineScale), row(n.Affine, backend.AffineInverseDeviation), row(n.Affine, backend.AffineShare)
	correction, weightGrad := b.temporary(2, cols), row(n.Weight, 0)
	offset, tilt := correction.Row(0, cols), correction.Row(1, cols)
	for col, biasGrad := range row(n.Bias, 0) {
		offset[col] = -scale[col] * biasGrad * share[col]
		tilt[col] = -scale[col] * weightGrad[col] * inverse[col] * share[col]
	}
	leaky, unused := b.activation(&backend.Activation{X: n.X, Slope: n.Slope}), b.perWorker(blocking{size: 1}, cols)
	return func(s span, space kernel.Block) kernel.Block {
		b.kernels.NormBack(kernel.NormBack{
			Dst: space, Grad: s.of(block(n.Grad)), Src: s.of(block(n.X)), Rows: s.rows, Cols: cols, Count: n.Count[s.first:],
			Scale: scale, Mean: row(n.Affine, backend.AffineMean), Offset: offset, Tilt: tilt,
		})
		if n.Slope != 1 {
			sums := cleared(unused(s).Row(0, cols))
			b.kernels.ActivateBack(kernel.ActivateBack{
				Grad: space, Src: s.of(block(n.X)), Rows: s.rows, Cols: cols, Act: leaky, Mean: leaky.Shift, Sum: sums, Cross: sums,
			})
		}
		return space
	}
}

func sum[T float32 | float64](values []T) (total float64) {
	for _, v := range values {
		total += float64(v)
	}
	return total
}
