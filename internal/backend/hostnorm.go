package backend

import "math"

// HostNorm is a Norm whose rows the host can reach. Omitted is zeros if there is none.
type HostNorm struct {
	Weight, Bias, Mean, Variance, Omitted []float32
	Affine                                [AffineRows][]float32
}

// Fit does StoreAndFit's work for one column, from the sums of its cells and of their squares over so many nodes.
func (n *HostNorm) Fit(col int, nodes, sum, squares float64) {
	mean := sum / max(nodes, 1)
	variance := max(squares/max(nodes, 1)-mean*mean, 0)
	n.SetAffine(col, mean, variance)
	n.Affine[AffineShare][col] = float32(1 / max(nodes, 1))
	if nodes > 1 { // one node has no variance to learn from
		n.Mean[col] += NormMomentum * (float32(mean) + n.Omitted[col] - n.Mean[col])
		n.Variance[col] += NormMomentum * (float32(variance*nodes/(nodes-1)) - n.Variance[col])
	}
}

// SetAffine makes the map that normalises one column.
func (n *HostNorm) SetAffine(col int, mean, variance float64) {
	inverse := 1 / math.Sqrt(variance+NormEpsilon)
	scale := float32(float64(n.Weight[col]) * inverse)
	n.Affine[AffineMean][col], n.Affine[AffineInverseDeviation][col] = float32(mean), float32(inverse)
	n.Affine[AffineScale][col], n.Affine[AffineShift][col] = scale, float32(float64(n.Bias[col])-mean*float64(scale))
}

// Sums undoes Fit, but for the running statistics.
func (n *HostNorm) Sums(col int, nodes float64) (sum, squares float64) {
	mean, inverse := float64(n.Affine[AffineMean][col]), float64(n.Affine[AffineInverseDeviation][col])
	return nodes * mean, nodes * (1/(inverse*inverse) - NormEpsilon + mean*mean)
}
