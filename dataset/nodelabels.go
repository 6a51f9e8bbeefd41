package dataset

import (
	"fmt"
	"maps"
	"math"
	"slices"
)

// defaultLabel names labels that come from no column.
const defaultLabel = "label"

func (n *Nodes) setNumberLabels(path string, values []float64, columns int) (err error) {
	n.Labels, err = labelsOfNumbers(path, values, columns)
	return err
}

// labelsOfNumbers reads one column of class numbers, or several columns of 0 and 1. NaN is missing.
func labelsOfNumbers[F float32 | float64](path string, values []F, columns int) (NodeLabels, error) {
	if columns == 0 {
		return NodeLabels{}, nil
	}
	l := NodeLabels{Name: defaultLabel, Multi: columns > 1, Values: make([]float32, len(values))}
	place := map[F]float32{}
	for i, x := range values {
		switch l.Values[i] = float32(x); {
		case math.IsNaN(float64(x)):
		case l.Multi && x != 0 && x != 1:
			return l, fmt.Errorf("%s: node %d has the label %v in column %d; labels in several columns must be 0 or 1", path, i/columns, x, i%columns+1)
		case !isCode(float64(x)):
			return l, fmt.Errorf("%s: node %d has the label %v; %s", path, i, x, onlyClasses)
		case !l.Multi:
			place[x] = 0
		}
	}
	if l.Multi {
		l.Classes = numerals(columns)
		return l, nil
	}
	for class, x := range slices.Sorted(maps.Keys(place)) {
		place[x], l.Classes = float32(class), append(l.Classes, formatNumber(float64(x)))
	}
	for v, x := range values {
		if class, labelled := place[x]; labelled {
			l.Values[v] = class
		}
	}
	return l, nil
}

const onlyClasses = "node models learn classes, and do not fit measurements"
