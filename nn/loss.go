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

// Labels is what a network is to output for some graphs, row after row.
type Labels struct {
	Values []float32 // NaN where there is none
	// Weights is empty, or multiplies the loss of each value. The mean still divides by the
	// number of labels, so weights that average 1 over a dataset leave the loss's scale alone.
	Weights []float32
	// Sides is empty, or has AtMost, Exactly or AtLeast for each value. Only SquaredError reads it.
	Sides []float32
}

// Known counts the values that are not NaN.
func (l Labels) Known() (count int) {
	for _, label := range l.Values {
		if !math.IsNaN(float64(label)) {
			count++
		}
	}
	return count
}

// The sides of a label on which the truth may lie. An output there has no loss.
const (
	AtMost  = -1 // as in "<5"
	Exactly = 0
	AtLeast = 1 // as in ">8"
)

// MeanLoss returns the loss of outputs that Infer wrote.
func (n *Network) MeanLoss(loss Loss, outputs []float32, labels Labels) float64 {
	n.tape.BeginInference()
	graphs, total, cell := len(outputs)/n.config.Outputs, n.device.Arena().Matrix(1, 1), make([]float32, 1)
	n.loss(loss, total, n.upload(outputs, graphs), graphs, labels, 1/float32(max(labels.Known(), 1)))
	n.device.Download(cell, total)
	return float64(cell[0])
}

func (n *Network) loss(loss Loss, total backend.Matrix, outputs []*tape.Value, graphs int, labels Labels, scale float32) {
	values, weights, sides := n.upload(labels.Values, graphs), n.upload(labels.Weights, graphs), n.upload(labels.Sides, graphs)
	wanted := func(i int) tape.Labels { return tape.Labels{Values: values[i], Weights: weights[i], Sides: sides[i]} }
	if len(outputs) == 1 {
		n.tape.Loss(loss, total, outputs[0], wanted(0), scale)
		return
	}
	sum := new(backend.Sum)
	for i := range outputs {
		share := n.device.Arena().Matrix(1, 1)
		n.tape.Loss(loss, share, outputs[i], wanted(i), scale)
		sum.Terms = append(sum.Terms, share)
	}
	n.device.Store(total, sum)
}
