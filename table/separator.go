package table

import (
	"bytes"
	"fmt"
	"slices"
)

// sampleRows is how many rows tell a table's layout. It is fixed, so that the
// layout does not depend on how fast a pipe delivers them.
const sampleRows = 20

// sample reads the comments at the top of a table, and the first rows after them.
func sample(from Source, words bool) (comments, rows []Row, err error) {
	var row Row
	for len(rows) < sampleRows {
		if err = from.Read(&row); err != nil {
			break
		}
		if len(rows) == 0 && isComment(row.Cells, words) {
			if row.Line > maxCommentLines {
				return nil, nil, fmt.Errorf("more lines of comments than the limit of %d", maxCommentLines)
			}
			comments = append(comments[max(0, len(comments)-1):], row.Clone()) // only the last can be a header
		} else {
			rows = append(rows, row.Clone())
		}
	}
	return comments, rows, err
}

// isComment leaves "#" and "#id" free to name the first of several columns.
func isComment(cells [][]byte, words bool) bool {
	rest, marked := bytes.CutPrefix(cells[0], []byte("#"))
	return marked && (words || filled(cells) == 1 || len(rest) > 0 && (rest[0] == ' ' || rest[0] == '#'))
}

// chooseSeparator picks the separator that cuts the most rows to the same width.
// The comma loses a tie, since a decimal comma is in every row too.
func (s *scanner) chooseSeparator(extension string) {
	best, bestAgreement := byte(' '), 0
	if extension == ".csv" || extension == ".tsv" {
		best = ','
	}
	s.holding = true
	for _, separator := range []byte("\t;,") {
		s.setSeparator(separator)
		_, rows, _ := sample(s, false) // an error comes again when the rows are read in earnest
		s.position = position{}
		// The name after a SMILES may hold any separator.
		inName := func(row Row) bool { return separator != '\t' && bytes.ContainsAny(row.Cells[0], " \t") }
		if HoldsSMILES(extension) && (slices.ContainsFunc(rows, inName) || slices.ContainsFunc(rows, isUnsplit)) {
			continue
		}
		if _, agreement := usualWidth(rows); agreement > bestAgreement && splitsMost(rows) {
			best, bestAgreement = separator, agreement
		}
	}
	s.holding = false
	s.setSeparator(best)
}

// HoldsSMILES reports whether an Extension is that of a list of SMILES, each followed by any name.
func HoldsSMILES(extension string) bool {
	return slices.Contains([]string{".smi", ".smiles", ".ism", ".can", ".cxsmiles"}, extension)
}

func isUnsplit(row Row) bool { return len(row.Cells) == 1 }

// splitsMost reports whether most rows have several cells, not counting those of a title.
func splitsMost(rows []Row) bool {
	split, whole := 0, 0
	for _, row := range rows {
		if !isUnsplit(row) {
			split++
		} else if split > 0 {
			whole++
		}
	}
	return split > whole && split >= min(2, len(rows))
}

// usualWidth returns the commonest number of cells above one, and how many rows have it.
func usualWidth(rows []Row) (width, agreement int) {
	counts := map[int]int{}
	width = 1
	for _, row := range rows {
		n := len(row.Cells)
		if counts[n]++; n > 1 && counts[n] > agreement {
			width, agreement = n, counts[n]
		}
	}
	return width, agreement
}
