package cpu

import (
	"math"
	"slices"

	"github.com/graphfold/graphfold/internal/backend"
)

// labelRow is a row of backend.Labels, without padding.
type labelRow struct{ values, weights, sides []float32 }

// rowLosses return a row's loss, and set grad to scale times its gradient
// wherever there is a label.
var rowLosses = [...]func(grad, outputs []float32, labels labelRow, scale float64) float64{
	backend.BinaryCrossEntropy: cellwise(func(logit, label, _ float64) (loss, slope float64) {
		small := math.Exp(-math.Abs(logit))
		probability := 1 / (1 + small)
		if logit < 0 {
			probability *= small
		}
		return max(logit, 0) - logit*label + math.Log1p(small), probability - label
	}),
	backend.SquaredError: cellwise(func(output, label, side float64) (loss, slope float64) {
		if (output-label)*side > 0 {
			return 0, 0
		}
		return (output - label) * (output - label), 2 * (output - label)
	}),
	backend.CrossEntropy: crossEntropy,
}

func cellwise(f func(output, label, side float64) (loss, slope float64)) func(grad, outputs []float32, labels labelRow, scale float64) float64 {
	return func(grad, outputs []float32, labels labelRow, scale float64) (total float64) {
		for j, label := range labels.values {
			if !math.IsNaN(float64(label)) {
				loss, slope := f(float64(outputs[j]), float64(label), float64(labels.sides[j]))
				weight := float64(labels.weights[j])
				total, grad[j] = total+weight*loss, float32(scale*weight*slope)
			}
		}
		return total
	}
}

func crossEntropy(grad, logits []float32, labels labelRow, scale float64) float64 {
	if math.IsNaN(float64(labels.values[0])) {
		return 0
	}
	class, weight, top := int(labels.values[0]), float64(labels.weights[0]), slices.Max(logits)
	for j, logit := range logits {
		grad[j] = float32(math.Exp(float64(logit - top)))
	}
	total := sum(grad)
	grad[class] -= float32(total)
	for j := range logits {
		grad[j] *= float32(scale * weight / total)
	}
	return weight * (math.Log(total) + float64(top-logits[class]))
}

// Loss implements backend.Backend.
func (b *Backend) Loss(kind backend.Loss, total, grad, outputs backend.Matrix, labels backend.Labels, scale float32) {
	b.scratch.Reset()
	rows, cols := shape(grad)
	k := blocksOf(rows)
	shares, standIn := make([]float64, k.count()), b.standIn(k, cols)
	ones, zeros := b.oneRow(cols), b.zeroRow(cols)
	b.eachBlock(k, func(s span) {
		dst := s.of(block(grad))
		slopes := standIn(s, dst)
		for i := s.first; i < s.first+s.rows; i++ {
			wanted := labelRow{row(labels.Values, i)[:labels.Values.Cols], rowOr(ones, labels.Weights, i), rowOr(zeros, labels.Sides, i)}
			shares[s.index] += rowLosses[kind](cleared(slopes.Row(i-s.first, cols)), row(outputs, i)[:outputs.Cols], wanted, float64(scale))
		}
		b.copyRows(dst, slopes, s.rows, cols)
	})
	b.Upload(total, []float32{float32(sum(shares) * float64(scale))})
}

func rowOr(absent []float32, m backend.Matrix, i int) []float32 {
	if !m.Exists() {
		return absent
	}
	return row(m, i)
}
