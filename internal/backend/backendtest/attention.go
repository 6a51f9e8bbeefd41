package backendtest

import (
	"math"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
)

const attentionScale = 0.7

// attend sums the rows of x by the softmax of the scores.
func attend(in *graph.Sparse, scores, x dense) dense {
	out, totals := zeros(in.Rows(), x.cols), make([]float64, in.Rows())
	term := func(entry int, coef float64) float64 { return coef * math.Exp(attentionScale*scores.cells[entry]) }
	eachEntry(in, func(row, _, entry int, coef float64) { totals[row] += term(entry, coef) })
	eachEntry(in, func(row, from, entry int, coef float64) {
		weight := term(entry, coef) / totals[row]
		for j := range x.cols {
			out.add(row, j, weight*x.at(from, j))
		}
	})
	return out
}

func testAttention(s *suite, rows, cols int) {
	x, in := s.random(rows, cols), s.sparse(rows+5, rows, 0)
	entries := len(in.Kind)
	for e := range in.Kind {
		in.Kind[e] = int32(e)
	}
	// Scores near 200 would overflow a float32 exponential.
	scores := s.upload(build(entries, 1, func(_, _ int) float64 { return 200 + s.rng.NormFloat64() }))
	g := &backend.Gather{X: x, In: in, Weights: s.fullOutput(entries, 1)}
	s.connections.Gathers = append(s.connections.Gathers, g.Links())
	s.rewire()
	s.device.Softmax(g.Weights, &backend.Activation{X: scores, Slope: 0.2}, in, attentionScale) // which changes no positive score
	s.expect("weights", g.Weights, s.value(g.Weights), 0)                                       // for their padding
	s.expect("attended", s.store(g), attend(in, s.value(scores), s.value(x)), s.rounding)

	grad, inputs, weights := s.random(rows+5, cols), s.sinkFor(x), backend.Sink{Grad: s.fullOutput(entries, 1)}
	s.device.GatherBack(g, grad, backend.Matrix{}, backend.Matrix{}, inputs)
	s.device.WeightsBack(g, grad, weights)
	weights.Add = true
	s.device.WeightsBack(g, grad, weights)
	s.device.SoftmaxBack(weights.Grad, g.Weights, in, attentionScale)
	upstream := s.value(grad)
	objective := func(scores, x dense) float64 {
		out := attend(in, scores, x)
		return total(len(out.cells), func(k int) float64 { return out.cells[k] * upstream.cells[k] })
	}
	s.expectDerivative("input", inputs.Grad, s.value(x), func(x dense) float64 { return objective(s.value(scores), x) })
	s.expectDerivative("scores", weights.Grad, s.value(scores), func(scores dense) float64 { return 2 * objective(scores, s.value(x)) })
}
