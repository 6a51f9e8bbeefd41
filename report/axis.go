package report

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
)

type axis struct {
	label    string
	whole    bool // its values are counts or classes
	log      bool
	fromZero bool
}

// fit sets up a plot's axis to hold the values, with a margin for their marks.
func (a axis) fit(to *plot.Axis, values []float64) {
	low, high := slices.Min(values), slices.Max(values)
	if a.fromZero {
		low = 0
	}
	// Ticks cannot part values that differ only in their last digits.
	margin := max((high-low)/20, 1e-4*math.Abs(high))
	if a.whole {
		margin = max((high-low)/40, 0.4)
	} else if low == high {
		margin = max(math.Abs(high)/20, 0.05)
	}
	to.Min, to.Max = low-margin, high+margin
	if a.fromZero {
		to.Min = 0
	}
	to.Tick.Marker = plot.TickerFunc(a.linearTicks)
	if a.log {
		to.Min, to.Max, to.Scale, to.Tick.Marker = low/1.5, high*1.5, plot.LogScale{}, plot.TickerFunc(logTicks)
	}
	to.Label.Text, to.Padding = a.label, 0
	to.Label.TextStyle.Font.Variant, to.Tick.Label.Font.Variant = "Sans", "Sans"
	to.Label.TextStyle.Font.Size, to.Tick.Label.Font.Size = 10, 9
	to.Tick.Length, to.Label.Padding = 4, 3
}

// linearTicks steps by 1, 2 or 5 times a power of ten. The library's own give only three labels, and fractions of epochs.
func (a axis) linearTicks(low, high float64) (ticks []plot.Tick) {
	const most = 7
	power := math.Pow(10, math.Floor(math.Log10((high-low)/most)))
	step := 10 * power
	for _, factor := range []float64{5, 2, 1} {
		if (high-low)/(factor*power) <= most {
			step = factor * power
		}
	}
	if a.whole {
		step = max(step, 1)
	}
	for i := int(math.Ceil(low / step)); float64(i)*step <= high && len(ticks) <= most; i++ {
		ticks = append(ticks, tick(float64(i)*step))
	}
	return ticks
}

// logTicks marks the powers of ten, and over a short range their doubles and halves too.
func logTicks(low, high float64) (ticks []plot.Tick) {
	for power := math.Pow(10, math.Floor(math.Log10(low))); power <= high; power *= 10 {
		for _, factor := range []float64{1, 2, 5} {
			if value := factor * power; value >= low && value <= high && (factor == 1 || high/low < 1000) {
				ticks = append(ticks, tick(value))
			}
		}
	}
	return ticks
}

func tick(value float64) plot.Tick {
	return plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'g', 7, 64)}
}
