package dataset

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/graphfold/graphfold/table"
)

// separatorOf picks a file's separator from its first row. The comma comes
// late so that decimal commas stay in their cells, where they are refused.
func separatorOf(line []byte) byte {
	switch {
	case bytes.ContainsRune(line, ';'):
		return ';'
	case bytes.ContainsRune(line, '\t') && !bytes.Contains(line, []byte(",\t")):
		return '\t'
	case bytes.ContainsRune(line, ' ') && !bytes.ContainsRune(line, ','):
		return ' '
	}
	return ','
}

// unwrap removes the spaces and quotes around a cell.
func unwrap(cell []byte) []byte {
	cell = bytes.TrimSpace(cell)
	if n := len(cell); n >= 2 && cell[0] == '"' && cell[n-1] == '"' {
		return bytes.TrimSpace(cell[1 : n-1])
	}
	return cell
}

// parseCell returns a number that fits a float32, or NaN for a missing value.
func parseCell(cell []byte) (float64, error) {
	cell = unwrap(cell)
	x, err := table.ParseNumber(cell)
	if err != nil && bytes.ContainsRune(cell, '\r') {
		return 0, errLoneCR
	}
	return x, err
}

var errLoneCR = errors.New("some lines end in a carriage return alone; save the file with one kind of line end")

// isHeader reports whether a line is a comment, or holds only words. An unnamed column
// before a named one disqualifies it: that is how pandas writes an index, which is not data.
func isHeader(line []byte) bool {
	if bytes.HasPrefix(line, []byte("# ")) {
		return true
	}
	first, separator := true, separatorOf(line)
	for cell := range bytes.SplitSeq(bytes.TrimRight(line, string(separator)), []byte{separator}) {
		_, err := parseCell(bytes.TrimLeft(unwrap(cell), `"`))
		if err == nil || first && !errors.Is(err, table.ErrText) {
			return false
		}
		first = false
	}
	return true
}

// isWhole reports whether x is an integer from lo to hi, which fit an int32.
func isWhole(x float64, lo, hi int) bool {
	n := int32(x)
	return float64(n) == x && int(n) >= lo && int(n) <= hi
}

// allValues reports whether every value that is not missing passes the test.
func allValues(values []float64, test func(float64) bool) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return !math.IsNaN(x) && !test(x) })
}

func isCode(x float64) bool { return isWhole(x, math.MinInt32, math.MaxInt32) }

// formatNumber writes the shortest text that reads back as x, and none for NaN.
func formatNumber(x float64) string {
	switch {
	case math.IsNaN(x):
		return ""
	case x == math.Trunc(x) && math.Abs(x) < 1e15:
		return strconv.FormatInt(int64(x), 10)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// numerals returns "0", "1" and so on.
func numerals(n int) []string {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = strconv.Itoa(i)
	}
	return texts
}
