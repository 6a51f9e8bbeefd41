package nn

import (
	"iter"
	"math"
	"slices"
)

// Tail has a measurement x read as asinh((x − Centre)/Spread), before it is standardised. That is
// linear for the usual values and logarithmic for the extreme ones, and keeps all in their order.
type Tail struct {
	Column int     `json:"column"` // among the measurements
	Centre float64 `json:"centre"`
	Spread float64 `json:"spread"`
}

// Apply returns x as it is standardised.
func (t Tail) Apply(x float64) float64 { return math.Asinh((x - t.Centre) / t.Spread) }

// Standard returns a measurement as the network reads it.
func (e Encoding) Standard(column int, x float64) float32 {
	if i, found := slices.BinarySearchFunc(e.Tails, column, func(t Tail, column int) int { return t.Column - column }); found {
		x = e.Tails[i].Apply(x)
	}
	return float32((x - e.Mean[column]) / e.Deviation[column])
}

// flattened is how many times its usual spread a column's deviation must be, to get a Tail. A normal column's is 1.5.
const flattened = 10

// FitTails gives a Tail, and a new mean and deviation, to each measurement whose extreme values would
// leave the usual ones indistinguishable. It takes the rows that e was fitted to, in which NaN is missing.
func (e *Encoding) FitTails(rows iter.Seq[int32], at func(row int32, column int) float64) {
	sample := thinned(rows)
	var values []float64
	for column, deviation := range e.Deviation {
		values = values[:0]
		for _, row := range sample {
			if x := at(row, column); !math.IsNaN(x) {
				values = append(values, x)
			}
		}
		t := Tail{Column: column, Centre: median(values)}
		for i, x := range values {
			values[i] = math.Abs(x - t.Centre)
		}
		// Without the values at the centre, a column that is mostly 0 goes by the rest.
		if t.Spread = median(slices.DeleteFunc(values, func(x float64) bool { return x == 0 })); !(deviation > flattened*t.Spread) {
			continue
		}
		var m Moments
		for row := range rows {
			if x := at(row, column); !math.IsNaN(x) {
				m.Add(t.Apply(x))
			}
		}
		e.Tails, e.Mean[column], e.Deviation[column] = append(e.Tails, t), m.Mean, m.Deviation()
	}
}

// thinned returns all of the rows if they are few, and otherwise some hundreds at even steps.
func thinned(rows iter.Seq[int32]) (sample []int32) {
	const most = 1024
	step, seen := 1, 0
	for row := range rows {
		if seen++; (seen-1)%step != 0 {
			continue
		}
		if len(sample) == most {
			for i := range most / 2 {
				sample[i] = sample[2*i]
			}
			sample, step = sample[:most/2], 2*step
		}
		sample = append(sample, row)
	}
	return sample
}

// median sorts the values, and returns the lower of two middle ones, or NaN for none.
func median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return values[(len(values)-1)/2]
}
