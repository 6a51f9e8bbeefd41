package nn

import (
	"math"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/tape"
)

// Loss is a loss function, averaged over the labels that are not NaN.
type Loss = backend.Loss

// The loss functions. CrossEntropy takes one class number for each graph and
// position, and the others one label for each output.
const (
	BinaryCrossEntropy = backend.BinaryCrossEntropy
	CrossEntropy       = backend.CrossEntropy
	SquaredError       = backend.SquaredError
)

// MeanLoss returns the loss of outputs that Infer wrote.
func (n *Network) MeanLoss(loss Loss, outputs, labels []float32) float64 {
	n.tape.BeginInference()
	graphs, total, cell := len(outputs)/n.config.Outputs, n.device.Arena().Matrix(1, 1), make([]float32, 1)
	n.loss(loss, total, n.upload(outputs, graphs), graphs, labels)
	n.device.Download(cell, total)
	return float64(cell[0])
}

func (n *Network) loss(loss Loss, total backend.Matrix, outputs []*tape.Value, graphs int, labels []float32) {
	known := 0
	for _, label := range labels {
		if !math.IsNaN(float64(label)) {
			known++
		}
	}
	wanted, scale := n.upload(labels, graphs), 1/float32(max(known, 1))
	if len(outputs) == 1 {
		n.tape.Loss(loss, total, outputs[0], wanted[0], scale)
		return
	}
	sum := new(backend.Sum)
	for i := range outputs {
		share := n.device.Arena().Matrix(1, 1)
		n.tape.Loss(loss, share, outputs[i], wanted[i], scale)
		sum.Terms = append(sum.Terms, share)
	}
	n.device.Store(total, sum)
}
