package cpu

import (
	"math"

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

	total := sum(weights)
	runningMean, runningVariance, affine := row(norm.Mean, 0), row(norm.Variance, 0), affineOf(norm)
	share := row(norm.Affine, backend.AffineShare)
	omitted := b.zeroRow(cols)
	if norm.Omitted.Exists() {
		omitted = row(norm.Omitted, 0)
	}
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
			col, mean := first+j, sums[j]/max(total, 1)
			variance := max(squares[j]/max(total, 1)-mean*mean, 0)
			affine.set(col, mean, variance)
			share[col] = float32(1 / max(total, 1))
			if total > 1 { // one node has no variance to learn from
				runningMean[col] += backend.NormMomentum * (float32(mean) + omitted[col] - runningMean[col])
				runningVariance[col] += backend.NormMomentum * (float32(variance*total/(total-1)) - runningVariance[col])
			}
		}
	})
}

// Freeze implements backend.Backend.
func (b *Backend) Freeze(norm backend.Norm) {
	affine, variance := affineOf(norm), row(norm.Variance, 0)
	for col, mean := range row(norm.Mean, 0) {
		affine.set(col, float64(mean), float64(variance[col]))
	}
}

// affine is a Norm's rows.
type affine struct{ weight, bias, scale, shift, mean, inverseDeviation []float32 }

func affineOf(n backend.Norm) affine {
	return affine{
		row(n.Weight, 0), row(n.Bias, 0), row(n.Affine, backend.AffineScale), row(n.Affine, backend.AffineShift),
		row(n.Affine, backend.AffineMean), row(n.Affine, backend.AffineInverseDeviation),
	}
}

func (a *affine) set(col int, mean, variance float64) {
	inverse := 1 / math.Sqrt(variance+backend.NormEpsilon)
	a.mean[col], a.inverseDeviation[col] = float32(mean), float32(inverse)
	a.scale[col] = float32(float64(a.weight[col]) * inverse)
	a.shift[col] = float32(float64(a.bias[col]) - mean*float64(a.scale[col]))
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
