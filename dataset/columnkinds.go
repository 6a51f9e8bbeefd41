package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"

	"github.com/graphfold/graphfold/table"
)

// columnKind is what a column of a nodes table holds.
type columnKind int

const (
	emptyKind columnKind = iota
	numberKind
	vectorKind
	partKind // train, valid and test
	textKind
)

// columnSurvey is what the first rows show of one column.
type columnSurvey struct {
	kind      columnKind
	width     int  // of its first vector
	fractions bool // it has a number that is not whole
	// doubt is set if its cells can be read as numbers and as vectors.
	doubt error
}

var (
	likeGroupedNumber = regexp.MustCompile(`^-?\d{1,3}([,. ]\d{3})+([.,]\d+)?$`)
	likePair          = regexp.MustCompile(`^-?\d+,\d+$`)
)

// surveyColumn goes by most of the cells, so that a slip in a column of numbers is an error and does not make it text.
func surveyColumn(r *table.Reader, b *block, column int) columnSurvey {
	var s columnSurvey
	var cells, numbers, vectors, pairs, words, parts int
	var vector []float32
	var pair []byte
	texts := b.Columns[column]
	for row, x := range texts.Numbers()[:len(b.Lines)] {
		if b.Errs != nil && b.Errs[row] != nil {
			continue
		}
		if !math.IsNaN(x) {
			cells, numbers, s.fractions = cells+1, numbers+1, s.fractions || isFraction(x)
			continue
		}
		cell := texts.Cell(row)
		if table.IsMissing(cell) {
			continue
		}
		cells++
		x, err := parseValue(r.Number, cell)
		if err == nil {
			numbers, s.fractions = numbers+1, s.fractions || isFraction(x)
			if r.Separator == ',' && bytes.ContainsRune(cell, ',') && likePair.Match(cell) {
				pairs, pair = pairs+1, cell
			}
			continue
		}
		_, bracketed := unbracket(cell)
		var vectorErr error
		vector, vectorErr = appendVector(vector[:0], cell)
		switch {
		case !bracketed && likeGroupedNumber.Match(cell):
			numbers++
		case len(vector) > 0 && (vectorErr == nil || len(vector) > 1 || bracketed):
			if vectors++; s.width == 0 {
				s.width = len(vector)
			}
		case partNamed(string(cell)) >= 0:
			parts++
		case errors.Is(err, table.ErrText):
			words++
		}
	}
	switch {
	case cells == 0:
	case vectors > max(numbers-pairs, words):
		s.kind = vectorKind
	case numbers > 0 && numbers >= words+parts:
		s.kind = numberKind
	case parts > words && b.longest(column) > 2: // "VA" and "TR" are places too
		s.kind = partKind
	default:
		s.kind = textKind
	}
	if pairs > 0 && pairs == cells {
		s.doubt = fmt.Errorf("%q may be a decimal or a pair of numbers; write decimals with a point, and vectors in brackets", pair)
	}
	return s
}

func isFraction(x float64) bool { return x != float64(int64(x)) }

func (b *block) longest(column int) (bytes int) {
	for row := range b.Lines {
		bytes = max(bytes, len(b.Columns[column].Cell(row)))
	}
	return bytes
}

// distinct counts the different cells of a column, less those that are missing or in a ragged row.
func (b *block) distinct(column int) int {
	seen := make(map[string]bool, len(b.Lines))
	for row := range b.Lines {
		if cell := b.Columns[column].Cell(row); b.Errs[row] == nil && !table.IsMissing(cell) {
			seen[string(cell)] = true
		}
	}
	return len(seen)
}
