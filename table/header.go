package table

import (
	"bytes"
	"fmt"
	"math"
	"slices"
)

// findHeader sets the columns from the first rows, and keeps those that are data for Next.
func (r *Reader) findHeader(opts Options) error {
	comments, rows, err := sample(r.source, r.Separator == ' ')
	if r.err = err; r.Err() != nil {
		return r.Err()
	}
	if len(rows) == 0 {
		return fmt.Errorf("%s: the file holds no table", r.Name)
	}
	if bytes.IndexByte(bytes.Join(rows[0].Cells, nil), 0) >= 0 {
		return fmt.Errorf("%s: this is not a table in text; unpack it, or save it as CSV in UTF-8 or as xlsx", r.Name)
	}
	r.decimalMark = decimalMarkOf(rows, r.Separator)
	isData := func(row Row) bool {
		return r.countNumbers(row) == len(row.Cells) || opts.IsData != nil && opts.IsData(row.Cells)
	}

	if titles := r.countTitles(rows, isData); titles > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("%s: what stands above line %d is skipped as a title", r.Name, rows[titles].Line))
		comments, rows = nil, rows[titles:]
	}
	var header Row
	switch first := rows[0]; {
	case len(comments) > 0 && r.isHeaderComment(&comments[len(comments)-1], first) && (isData(first) || r.countNumbers(first) > 0):
		header = comments[len(comments)-1]
	case !isData(first):
		header, rows = first, rows[1:]
	}
	if header.Err != nil {
		return fmt.Errorf("%s:%d: %w", r.Name, header.Line, header.Err)
	}
	r.setColumns(header.Cells, rows)
	for i := range rows {
		r.fit(&rows[i])
	}
	r.ahead = rows
	return nil
}

func (r *Reader) countNumbers(row Row) (n int) {
	for _, cell := range row.Cells {
		if x, err := r.Number(cell); err == nil && !math.IsNaN(x) {
			n++
		}
	}
	return n
}

// countTitles counts the rows above the header. As a rule, they leave half of the columns empty, or more.
func (r *Reader) countTitles(rows []Row, isData func(Row) bool) int {
	width := r.dataWidth(rows)
	if width == 1 || r.Separator == ' ' {
		// Shape tells nothing here. A title is set off by a blank line from a header, which has data below it.
		if len(rows) > 2 && !isData(rows[0]) && rows[1].Line > rows[0].Line+1 && !isData(rows[1]) && rows[2].Line == rows[1].Line+1 && isData(rows[2]) {
			return 1
		}
		return 0
	}
	used := 0
	for column := range width {
		if slices.ContainsFunc(rows, func(row Row) bool { return column < len(row.Cells) && len(row.Cells[column]) > 0 }) {
			used++
		}
	}
	isFull := func(row Row) bool {
		names := filled(row.Cells)
		return names >= used || len(row.Cells[0]) == 0 && names == used-1 || isData(row) // pandas leaves its index unnamed
	}
	isValue := func(cell []byte) bool {
		_, err := r.Number(cell)
		return len(cell) > 0 && err == nil
	}
	// A name for each column, with numbers below, is a header whatever stands above it.
	if i := slices.IndexFunc(rows, isFull); i >= 0 && i+1 < len(rows) && !isData(rows[i]) &&
		!slices.ContainsFunc(rows[i].Cells, isValue) && r.countNumbers(rows[i+1]) > 0 {
		return i
	}
	return max(0, slices.IndexFunc(rows, func(row Row) bool { return isFull(row) || 2*filled(row.Cells) > used }))
}

// dataWidth is the number of columns that the rows have, whatever a header says.
func (r *Reader) dataWidth(rows []Row) int {
	width, _ := usualWidth(rows)
	widest := slices.MaxFunc(rows, func(a, b Row) int { return len(a.Cells) - len(b.Cells) })
	switch {
	case r.Separator == 0:
		return len(widest.Cells)
	case r.Separator == ' ' && slices.ContainsFunc(rows, func(row Row) bool { return len(row.Cells) != width }):
		return 2 // a value, and a name of any number of words
	case r.Separator != ' ' && !splitsMost(rows):
		return 1
	}
	return width
}

// isHeaderComment reports whether a comment has a name for each cell of a row, as in "# from to".
func (r *Reader) isHeaderComment(comment *Row, row Row) bool {
	if r.Separator == ' ' && string(comment.Cells[0]) == "#" {
		comment.Cells = comment.Cells[1:]
	}
	return len(row.Cells) > 1 && len(comment.Cells) == len(row.Cells) && filled(comment.Cells) == len(row.Cells)
}

func (r *Reader) setColumns(header [][]byte, rows []Row) {
	r.HasHeader = header != nil
	width := len(header)
	if len(rows) > 0 {
		switch dataWidth := r.dataWidth(rows); {
		case !r.HasHeader || r.Separator == 0:
			width = max(width, dataWidth)
		case r.Separator == ' ' && dataWidth == 1:
			header, width = [][]byte{bytes.Join(header, []byte(" "))}, 1
		}
	}
	// A separator at the end of each line makes no column. Without a header, a later row may fill it.
	isUsed := func(row Row) bool { return len(row.Cells) >= width && len(row.Cells[width-1]) > 0 }
	for r.HasHeader && width > 1 && !isUsed(Row{Cells: header}) && !slices.ContainsFunc(rows, isUsed) {
		width--
	}
	r.Columns = make([]string, width)
	for i, name := range header[:min(width, len(header))] {
		r.Columns[i] = string(name)
	}
}
