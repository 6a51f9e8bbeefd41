package dataset

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
)

// labelsOfNumbers reads one column of class numbers, or several columns of 0 and 1. NaN is missing.
func labelsOfNumbers(path string, values []float64, columns int) (NodeLabels, error) {
	if columns == 0 {
		return NodeLabels{}, nil
	}
	l := NodeLabels{Name: "label", Multi: columns > 1, Values: make([]float32, len(values))}
	if l.Multi {
		for class := range columns {
			l.Classes = append(l.Classes, strconv.Itoa(class))
		}
		for i, x := range values {
			if x != 0 && x != 1 && !math.IsNaN(x) {
				return l, fmt.Errorf("%s: node %d has the label %s in column %d; labels in several columns must be 0 or 1", path, i/columns, formatNumber(x), i%columns+1)
			}
			l.Values[i] = float32(x)
		}
		return l, nil
	}
	place := map[float64]float32{}
	for v, x := range values {
		if isCode(x) {
			place[x] = 0
		} else if !math.IsNaN(x) {
			return l, fmt.Errorf("%s: node %d has the label %s, which is not the number of a class; node models classify, and do not fit measurements", path, v, formatNumber(x))
		}
	}
	for class, x := range slices.Sorted(maps.Keys(place)) {
		place[x], l.Classes = float32(class), append(l.Classes, formatNumber(x))
	}
	for v, x := range values {
		if l.Values[v] = place[x]; math.IsNaN(x) {
			l.Values[v] = float32(x)
		}
	}
	return l, nil
}
