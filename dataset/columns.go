package dataset

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// graphColumn numbers the graphs, starting from first.
func graphColumn(graphs, first int) Column {
	cells := make([]string, graphs)
	for g := range cells {
		cells[g] = strconv.Itoa(first + g)
	}
	return Column{Name: "graph", Cells: cells}
}

// columns returns the labels as text.
func (l *Labels) columns() []Column {
	columns := make([]Column, len(l.Names))
	for target, name := range l.Names {
		cells := make([]string, len(l.Values)/len(l.Names))
		for g := range cells {
			cells[g] = formatNumber(l.Values[g*len(l.Names)+target])
		}
		columns[target] = Column{Name: name, Cells: cells}
	}
	return columns
}

// readColumns reads a table of text that has a header and a row for each graph.
func readColumns(from file, graphs count) (columns []Column, err error) {
	err = from.read(func(r io.Reader) error {
		limited := &io.LimitedReader{R: r, N: maxLineBytes}
		table, err := newTableReader(limited)
		if err != nil {
			return readError(from.path(), err)
		}
		for rows, line := -1, 0; ; rows++ {
			record, err := table.Read()
			parseErr, malformed := errors.AsType[*csv.ParseError](err)
			switch {
			case limited.N == 0:
				return lineTooLong(from.path(), line+1)
			case err == io.EOF && rows == graphs.n:
				return nil
			case err == io.EOF:
				return tooFewRows(from.path(), max(rows, 0), graphs)
			case malformed:
				// A file that is cut off ends in a short row; name the real cause.
				if _, err := io.Copy(io.Discard, limited); err != nil {
					return readError(from.path(), err)
				}
				return fmt.Errorf("%s:%d: %w", from.path(), parseErr.Line, parseErr.Err)
			case err != nil:
				return readError(from.path(), err)
			}
			line, _ = table.FieldPos(0)
			limited.N = maxLineBytes
			switch {
			case rows == graphs.n:
				return tooManyRows(from.path(), line, graphs)
			case len(record) > maxColumns:
				return fmt.Errorf("%s:%d: more columns than the limit of %d", from.path(), line, maxColumns)
			case rows < 0:
				capacity := from.capacity(graphs.n*len(record)) / len(record)
				for _, name := range record {
					columns = append(columns, Column{Name: strings.TrimSpace(name), Cells: make([]string, 0, capacity)})
				}
			default:
				for i, cell := range record {
					columns[i].Cells = append(columns[i].Cells, strings.TrimSpace(cell))
				}
			}
		}
	})
	return columns, err
}

// newTableReader takes the separator from the header, whose names may hold spaces.
func newTableReader(r io.Reader) (*csv.Reader, error) {
	buffered := bufio.NewReader(r)
	start, err := buffered.Peek(buffered.Size())
	if err != nil && err != io.EOF {
		return nil, err
	}
	header, _, _ := bytes.Cut(bytes.TrimSpace(start), []byte("\n"))
	table := csv.NewReader(buffered)
	if separator := separatorOf(header); separator != ' ' && !bytes.ContainsRune(header, ',') {
		table.Comma = rune(separator)
	}
	table.TrimLeadingSpace = table.Comma != '\t'
	table.LazyQuotes, table.ReuseRecord = true, true
	return table, nil
}

// takeNamesFrom names the targets after the columns that hold the same values,
// if every target has one and they come in the same order.
func (l *Labels) takeNamesFrom(columns []Column) {
	var names []string
	for _, column := range columns {
		if len(names) < len(l.Names) && column.Name != "" && !slices.Contains(names, column.Name) && l.matches(len(names), column) {
			names = append(names, column.Name)
		}
	}
	if len(names) == len(l.Names) {
		l.Names = names
	}
}

func (l *Labels) matches(target int, column Column) bool {
	const enoughRows = 1000
	const tolerance = 1e-6 // either copy may have passed through a float32
	for g, cell := range column.Cells[:min(len(column.Cells), enoughRows)] {
		x, err := parseCell([]byte(cell))
		label := l.Values[g*len(l.Names)+target]
		if err != nil || math.IsNaN(x) != math.IsNaN(label) || math.Abs(x-label) > tolerance*math.Abs(label) {
			return false
		}
	}
	return true
}
