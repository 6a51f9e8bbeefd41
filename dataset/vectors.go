package dataset

import (
	"bytes"
	"fmt"
	"math"

	"github.com/graphfold/graphfold/table"
)

// unbracket returns what is inside [ ] or ( ), or else the cell itself.
func unbracket(cell []byte) (inside []byte, bracketed bool) {
	if n := len(cell); n >= 2 && (cell[0] == '[' && cell[n-1] == ']' || cell[0] == '(' && cell[n-1] == ')' && bytes.ContainsRune(cell, ',')) {
		return bytes.TrimSpace(cell[1 : n-1]), true
	}
	return cell, false
}

// appendVector parses a cell such as "0.5, 1" or "[0.5 1]". No number may be missing.
func appendVector[F float32 | float64](values []F, cell []byte) ([]F, error) {
	text, _ := unbracket(cell)
	separator := byte(',')
	if bytes.IndexByte(text, ';') >= 0 {
		separator = ';' // so that decimal commas are refused, and not split
	}
	for i := 0; i < len(text); {
		x, length := table.Decimal(text[i:])
		end := i + length
		for end < len(text) && text[end] != separator && text[end] > ' ' {
			end++
		}
		if length == 0 || end > i+length {
			var err error
			if x, err = parseValue(table.ParseNumber, text[i:end]); err != nil {
				return values, err
			}
		}
		values = append(values, F(x))
		if i = skipSpace(text, end); i < len(text) && text[i] == separator {
			i = skipSpace(text, i+1)
		}
	}
	return values, nil
}

func skipSpace(text []byte, i int) int {
	for i < len(text) && text[i] <= ' ' {
		i++
	}
	return i
}

// parseValue reads a number that must be there, or true or false as 1 or 0.
func parseValue(parse func([]byte) (float64, error), cell []byte) (float64, error) {
	if len(cell) > 0 && cell[0] > '9' {
		if bytes.EqualFold(cell, []byte("true")) {
			return 1, nil
		} else if bytes.EqualFold(cell, []byte("false")) {
			return 0, nil
		}
	}
	x, err := parse(cell)
	if math.IsNaN(x) {
		return 0, missingValue(cell)
	}
	return x, err
}

// parseFlag reads 1 or true, 0 or false, or a missing value as NaN.
func parseFlag(parse func([]byte) (float64, error), cell []byte) (float32, error) {
	if table.IsMissing(cell) {
		return float32(math.NaN()), nil
	}
	x, err := parseValue(parse, cell)
	if err != nil || x != 0 && x != 1 {
		return 0, fmt.Errorf("%.40q is not 0, 1, true or false", cell)
	}
	return float32(x), nil
}
