package compress

import (
	"math"
	"slices"

	"github.com/graphfold/graphfold/model"
)

// importance estimates how much each known node's error will count, with a mean of 1. New nodes are taken to be
// like its present neighbours: an error weighs on those with few others, and changes the answer of those in doubt.
func (s *source) importance(allOutputs, factors []float32) []float32 {
	count := len(s.Nodes)
	doubts, reach, allDoubt, allReach := make([]float64, 0, count), make([]float64, count), 0.0, 0.0
	for outputs := range slices.Chunk(allOutputs, s.Model.Network.Outputs) {
		doubt := 0.1 + math.Exp(-margin(s.Model.Task, outputs)/2)
		from, _ := s.Edges.Into(int32(len(doubts)))
		for _, u := range from {
			reach[u] += doubt / float64(len(from)+1)
			allReach += doubt / float64(len(from)+1)
		}
		doubts, allDoubt = append(doubts, doubt), allDoubt+doubt
	}
	total := 0.0
	for v, doubt := range doubts {
		// A node with no neighbours yet may get some, and a hub gets more than its share.
		reach[v] = math.Pow(reach[v]+doubt*max(0.5*allReach/allDoubt, 1e-3), 1.3) * float64(factors[v]*factors[v])
		total += reach[v]
	}
	weights := make([]float32, count)
	for v := range weights {
		weights[v] = float32(reach[v] * float64(count) / total)
	}
	return weights
}

// margin returns how far a node's outputs are from giving another answer.
func margin(task model.Task, outputs []float32) float64 {
	nearest, top := float32(math.MaxFloat32), argmax(outputs)
	for i, x := range outputs {
		if task.Kind != model.MultiClass {
			nearest = min(nearest, max(x, -x))
		} else if i != top {
			nearest = min(nearest, outputs[top]-x)
		}
	}
	return float64(nearest)
}
