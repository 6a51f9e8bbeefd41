package dataset

import (
	"math"
	"slices"
	"strings"
)

// columns returns the labels as text.
func (l *Labels) columns() []Column {
	columns := make([]Column, len(l.Names))
	for target, name := range l.Names {
		cells := make([]string, len(l.Values)/len(l.Names))
		for g := range cells {
			if l.Kind == Subtokens {
				cells[g] = strings.Join(l.WordsOf(g), " ")
			} else {
				cells[g] = formatNumber(l.Row(g)[target])
			}
		}
		columns[target] = Column{Name: name, Cells: cells}
	}
	return columns
}

// takeNamesFrom names the targets after the columns of a mapping that hold the same
// values, if every target has one and they come in the same order.
func (l *Labels) takeNamesFrom(columns []string, cells []byte, graphs int) {
	const enoughRows = 1000
	var names []string
	for _, column := range columnsOf(columns, cells, min(graphs, enoughRows)) {
		if len(names) < len(l.Names) && column.Name != "" && !slices.Contains(names, column.Name) && l.matches(len(names), column) {
			names = append(names, column.Name)
		}
	}
	if len(names) == len(l.Names) {
		l.Names = names
	}
}

func (l *Labels) matches(target int, column Column) bool {
	const tolerance = 1e-6 // either copy may have passed through a float32
	for g, cell := range column.Cells {
		x, err := parseCell([]byte(cell))
		label := l.Row(g)[target]
		if agrees := math.IsNaN(label) || math.Abs(x-label) <= tolerance*math.Abs(label); err != nil || !agrees {
			return false
		}
	}
	return true
}
