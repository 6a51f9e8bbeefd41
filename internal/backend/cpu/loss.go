package cpu

import (
	"math"
	"slices"

	"github.com/graphfold/graphfold/internal/backend"
)

// rowLosses return a row's loss, and set grad to scale times its gradient
// wherever there is a label.
var rowLosses = [...]func(grad, outputs, labels []float32, scale float64) float64{
	backend.BinaryCrossEntropy: cellwise(func(logit, label float64) (loss, slope float64) {
		small := math.Exp(-math.Abs(logit))
		probability := 1 / (1 + small)
		if logit < 0 {
			probability *= small
		}
		return max(logit, 0) - logit*label + math.Log1p(small), probability - label
	}),
	backend.SquaredError: cellwise(func(output, label float64) (loss, slope float64) {
		return (output - label) * (output - label), 2 * (output - label)
	}),
	backend.CrossEntropy: crossEntropy,
}

func cellwise(f func(output, label float64) (loss, slope float64)) func(grad, outputs, labels []float32, scale float64) float64 {
	return func(grad, outputs, labels []float32, scale float64) (total float64) {
		for j, label := range labels {
			if !math.IsNaN(float64(label)) {
				loss, slope := f(float64(outputs[j]), float64(label))
				total, grad[j] = total+loss, float32(scale*slope)
			}
		}
		return total
	}
}

func crossEntropy(grad, logits, labels []float32, scale float64) float64 {
	if math.IsNaN(float64(labels[0])) {
		return 0
	}
	class, top := int(labels[0]), slices.Max(logits)
	for j, logit := range logits {
		grad[j] = float32(math.Exp(float64(logit - top)))
	}
	total := sum(grad)
	grad[class] -= float32(total)
	for j := range logits {
		grad[j] *= float32(scale / total)
	}
	return math.Log(total) + float64(top-logits[class])
}

// Loss implements backend.Backend.
func (b *Backend) Loss(kind backend.Loss, total, grad, outputs, labels backend.Matrix, scale float32) {
	b.scratch.Reset()
	rows, cols := shape(grad)
	k := blocksOf(rows)
	shares, standIn := make([]float64, k.count()), b.standIn(k, cols)
	b.eachBlock(k, func(s span) {
		dst := s.of(block(grad))
		slopes := standIn(s, dst)
		for i := s.first; i < s.first+s.rows; i++ {
			shares[s.index] += rowLosses[kind](cleared(slopes.Row(i-s.first, cols)), row(outputs, i)[:outputs.Cols], row(labels, i)[:labels.Cols], float64(scale))
		}
		b.copyRows(dst, slopes, s.rows, cols)
	})
	b.Upload(total, []float32{float32(sum(shares) * float64(scale))})
}
