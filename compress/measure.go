package compress

import (
	"math"
	"slices"

	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nodes"
)

// exam is some nodes that arrive as new beside the training graph, and the full graph's answers for them.
type exam struct {
	graph   *nodes.Graph
	scored  []int32
	request request // the scored nodes come first in it
	full    []float32
}

func (s *source) newExam(scored, others []int32, full []float32) exam {
	return exam{s.Graph, scored, arrival(s.Graph, s.knownAs, slices.Concat(scored, others)), full}
}

// mark returns the model's metric and the agreement with the full graph, to six places.
func (x exam) mark(outputs []float32) (score, agreement model.Number) {
	round := func(n model.Number) model.Number { return model.Number(math.Round(float64(n)*1e6) / 1e6) }
	return round(x.graph.Metric(x.graph.Exam("", x.scored, outputs))), round(agreementOf(x.graph.Model.Task, x.full, outputs[:len(x.full)]))
}

// agreementOf returns the share of nodes that get one class from both. For several labels it is
// the F1 of one's labels against the other's, since the many that both leave out would hide any difference.
func agreementOf(task model.Task, a, b []float32) model.Number {
	var same, all float64
	second := task.Decode(nil, b).Values()
	for i, value := range task.Decode(nil, a).Values() {
		x, y := math.Round(value), math.Round(second[i])
		weight := 1.0
		if task.Kind == model.MultiLabel && x+y >= 0 {
			weight = x + y
		}
		if all += weight; x == y {
			same += weight
		}
	}
	if all == 0 && len(a) > 0 {
		return 1
	}
	return model.Number(same / all)
}

// alone returns the request without its edges to known nodes.
func (r request) alone() request {
	r.known = slices.Repeat([]int32{-1}, len(r.known))
	return r
}
