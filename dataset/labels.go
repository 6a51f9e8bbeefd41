package dataset

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/graphfold/graphfold/table"
)

// locate names the labels' file as this run spells it, which the run that cached them may not have.
func (l *Labels) locate(from file) {
	if from.exists {
		l.Path = from.path()
	}
}

// read fills l from a file, which may be absent.
func (l *Labels) read(from file, graphs count) error {
	if !from.exists {
		return nil
	}
	l.Path = from.path()
	return from.scan(0, func(s *rowScanner) error {
		s.allowMissing = true
		var rowLines []int      // the line of each row that is not blank
		straySeparators := true // in every row, only an empty last cell is missing
		for s.nextLine() {
			if len(s.text) == 0 {
				continue
			}
			row, err := s.numbers()
			if errors.Is(err, table.ErrText) {
				return fmt.Errorf("%w; %s", err, noTextLabels)
			} else if err != nil {
				return err
			}
			if len(rowLines) == graphs.n {
				if s.holdsNoValue() {
					continue
				}
				return tooManyRows(s.path, s.line, graphs)
			}
			straySeparators = straySeparators && s.text[len(s.text)-1] == s.separator &&
				slices.IndexFunc(row, math.IsNaN) == len(row)-1
			if l.Values == nil {
				l.Values = make([]float64, 0, from.capacity(graphs.n*len(row)))
			}
			l.Values, rowLines = append(l.Values, row...), append(rowLines, s.line)
		}
		if straySeparators && len(rowLines) > 0 {
			return fmt.Errorf("%s: every row ends in a separator; remove it, or write nan if the last column is a target with no labels", s.path)
		}
		l.Names = defaultNames(max(s.columns, 1))
		if len(rowLines) == graphs.n {
			return nil
		}
		if s.header > 1 { // those lines may be labels, which blank ones must not make up for
			return fmt.Errorf("%s: lines 1 to %d are text and %d rows follow, but %v; %s", s.path, s.header, len(rowLines), graphs, noTextLabels)
		}
		return l.fillBlankLines(s, rowLines, graphs)
	})
}

const noTextLabels = "text labels are read only as the sub-tokens of syntax trees, in ogbg-code2's layout, and from a table of nodes"

// fillBlankLines reads the blank lines of a finished one-column file as missing
// labels, provided that there is only one way to match its lines with the graphs.
func (l *Labels) fillBlankLines(s *rowScanner, rowLines []int, graphs count) error {
	lines := s.line - s.header
	if s.columns > 1 {
		return tooFewRows(s.path, len(rowLines), graphs)
	}
	if lines < graphs.n {
		return tooFewRows(s.path, lines, graphs)
	}
	blanksAllTrail := len(rowLines) == 0 || rowLines[len(rowLines)-1]-s.header == len(rowLines)
	if lines > graphs.n && !blanksAllTrail {
		return fmt.Errorf("%s: cannot tell which blank lines are missing labels: it has %d labels and %d blank lines, but %v; write nan for each missing label",
			s.path, len(rowLines), lines-len(rowLines), graphs)
	}
	values := slices.Repeat([]float64{math.NaN()}, graphs.n)
	for i, line := range rowLines {
		values[line-s.header-1] = l.Values[i]
	}
	l.Values = values
	return nil
}

func defaultNames(targets int) []string {
	if targets == 1 {
		return []string{"label"}
	}
	names := make([]string, targets)
	for i := range names {
		names[i] = "label_" + strconv.Itoa(i)
	}
	return names
}
