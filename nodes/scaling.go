package nodes

import (
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

// Scaling is how a model standardises a node's features, in the form that is fastest for many.
type Scaling struct {
	encoding     nn.Encoding
	shift, scale []float32
}

// ScalingOf returns a model's.
func ScalingOf(m *model.Model) *Scaling {
	s := &Scaling{encoding: m.Network.Nodes}
	for i, mean := range s.encoding.Mean {
		s.shift, s.scale = append(s.shift, float32(mean)), append(s.scale, float32(1/s.encoding.Deviation[i]))
	}
	return s
}

// Standardise sets dst to the features that begin x, as the network reads them.
func (s *Scaling) Standardise(dst, x []float32) {
	x, shift, scale := x[:len(dst)], s.shift[:len(dst)], s.scale[:len(dst)]
	for i := range dst {
		dst[i] = (x[i] - shift[i]) * scale[i]
	}
	for _, t := range s.encoding.Tails {
		dst[t.Column] = s.encoding.Standard(t.Column, float64(x[t.Column]))
	}
}
