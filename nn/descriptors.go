package nn

import (
	"math"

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
	return e
}

// appendDescriptors takes one that is missing to be the mean.
func (e Encoding) appendDescriptors(dst []float32, set *graph.Set, graphs []int32) []float32 {
	for _, g := range graphs {
		for column, mean := range e.Mean {
			value := float64(set.DescriptorsOf(int(g))[column])
			if math.IsNaN(value) {
				value = mean
			}
			dst = append(dst, float32((value-mean)/e.Deviation[column]))
		}
	}
	return dst
}
