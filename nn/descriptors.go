package nn

import (
	"math"
	"slices"

	"github.com/graphfold/graphfold/graph"
)

// DescriptorEncoding standardises the set's descriptors by those that the training graphs have.
func DescriptorEncoding(set *graph.Set, training []int32) (e Encoding) {
	for column := range set.DescriptorColumns {
		var m Moments
		for _, g := range training {
			if value := float64(set.DescriptorsOf(int(g))[column]); !math.IsNaN(value) {
				m.Add(value)
			}
		}
		e.Mean, e.Deviation = append(e.Mean, m.Mean), append(e.Deviation, m.Deviation())
	}
	e.FitTails(slices.Values(training), func(g int32, column int) float64 { return float64(set.DescriptorsOf(int(g))[column]) })
	return e
}

// appendDescriptors takes one that is missing to be the mean.
func (e Encoding) appendDescriptors(dst []float32, set *graph.Set, graphs []int32) []float32 {
	for _, g := range graphs {
		for column := range e.Mean {
			var standard float32
			if value := float64(set.DescriptorsOf(int(g))[column]); !math.IsNaN(value) {
				standard = e.Standard(column, value)
			}
			dst = append(dst, standard)
		}
	}
	return dst
}
