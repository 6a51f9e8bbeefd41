package compress

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// A feature is wild beyond so many standard deviations.
const mostDeviations = 50

var errWild = errors.New("there is a wild feature")

// likeTwin reports whether a bundle of all nodes agrees with the full graph much less than its twin, whose scores it is to carry.
// One wild value among the nodes that the twin never saw can take all the axes, or all the bits.
func (c *Compressor) likeTwin(f fitted, twin Scores) error {
	if f.source == c.training || f.Method == Full {
		return nil
	}
	asked, full, want := c.valid.scored, c.validAmongAll, float64(twin.ValidAgreement)
	if len(asked) == 0 {
		asked, full, want = c.test.scored, c.test.full, float64(twin.Agreement)
	}
	m, x := c.open(f.Bundle), f.source.newExam(asked, nil, full)
	defer m.free()
	got := float64(agreementOf(c.graph.Model.Task, x.full, c.outputs(m, x.request)))
	mean := (got + want) / 2
	if luck := 3 * math.Sqrt(2*mean*(1-mean)/float64(len(asked))); got >= want-agreementSlack/100-luck {
		return nil
	}
	fall := fmt.Errorf("with the validation and test nodes in it, the agreement of the method %s falls from %.3f to %.3f", f.Method, want, got)
	if node, deviations := c.wildest(); deviations > mostDeviations {
		return fmt.Errorf("%w: %w in node %q of %s, at %.3g standard deviations; mend it, or give --known train", fall, errWild, c.graph.ID(node), c.graph.Data.Path, deviations)
	}
	return fall
}

// wildest returns the validation or test node with the largest standardised feature.
func (c *Compressor) wildest() (node int32, deviations float32) {
	row := make([]float32, c.graph.Data.Width)
	for _, v := range slices.Concat(c.valid.scored, c.test.scored) {
		c.graph.Features(row, v)
		if size := max(slices.Max(row), -slices.Min(row)); size >= deviations {
			node, deviations = v, size
		}
	}
	return node, deviations
}
