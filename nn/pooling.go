package nn

import (
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/tape"
)

// VectorWidth returns the length of the vector that the pooling gives each graph.
func (c Config) VectorWidth() int {
	if c.Pooling == BothPooling {
		return 2 * c.Width
	}
	return c.Width
}

// graphRows returns each graph's vector.
func (n *Network) graphRows(b *Batch) *tape.Value {
	t, h := n.tape, n.nodeRows(b)
	switch n.config.Pooling {
	case MaxPooling:
		return t.Max(h, &b.Plan.Pool)
	case SumPooling:
		return t.Aggregate(h, tape.Messages{In: &b.Plan.Pool})
	case BothPooling:
		mean := t.Share(t.Mean(h, &b.Plan.Pool))
		return t.Join(t.Aggregate(mean, tape.Messages{In: &b.sizes.one}), t.Aggregate(mean, tape.Messages{In: &b.sizes.relative}))
	default:
		return t.Mean(h, &b.Plan.Pool)
	}
}

// usualNodes divides the sum of BothPooling, to give a small molecule's the scale of its mean.
const usualNodes = 20

// sizes makes both halves of BothPooling from the mean. Its matrices are graphs × graphs, and diagonal.
type sizes struct{ one, relative graph.Sparse }

func (s *sizes) measure(set *graph.Set, graphs []int32) {
	s.one.Reset(len(graphs))
	s.relative.Reset(len(graphs))
	for i, g := range graphs {
		s.one.Add(int32(i), 1)
		s.one.EndRow()
		s.relative.Add(int32(i), float32(set.Nodes(int(g)))/usualNodes)
		s.relative.EndRow()
	}
}

func (p Pooling) wire(b *Batch, c *backend.Connections) {
	c.Gathers = append(c.Gathers, backend.Links{In: &b.Plan.Pool, Segments: p == MaxPooling})
	if p == BothPooling {
		c.Add(&b.sizes.one, &b.sizes.relative)
	}
}
