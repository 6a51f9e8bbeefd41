package nn

import (
	"math"
	"testing"

	"github.com/graphfold/graphfold/internal/backend/cpu"
)

func TestBoundsAndWeightsOfLabels(t *testing.T) {
	tr, nan := randomTrial(1, 2, Architecture{Model: "gin", Layers: 1, Width: 4}), float32(math.NaN())
	device := cpu.New(1)
	defer device.Close()
	outputs, values := []float32{4, 7, 6, 9}, []float32{5, 8, 6.5, nan}
	sides, weights := []float32{AtMost, AtLeast, Exactly, Exactly}, []float32{3, 0.5, 2, 7}
	for _, c := range []struct {
		labels Labels
		sum    float64
	}{
		{Labels{Values: values}, 1 + 1 + 0.25},
		{Labels{Values: values, Sides: sides}, 0 + 1 + 0.25},
		{Labels{Values: values, Weights: weights}, 3 + 0.5 + 0.5},
		{Labels{Values: values, Weights: weights, Sides: sides}, 0 + 0.5 + 0.5},
	} {
		network := New(device, tr.config, tr.weights)
		for range 2 { // the second time, within a limit
			if got := network.MeanLoss(SquaredError, outputs, c.labels); !(math.Abs(got-c.sum/3) <= 1e-6) {
				t.Errorf("%+v: the loss is %g, want %g", c.labels, got, c.sum/3)
			}
			network.Limit(1<<16, 1)
		}
	}
}
