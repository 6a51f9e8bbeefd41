package dataset

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"
	"unsafe"

	"github.com/graphfold/graphfold/internal/cache"
	"github.com/graphfold/graphfold/table"
)

// readMapping reads a table of text that has a header and a row for each graph. Each cell follows its length.
func readMapping(cells *cache.Array[byte], from file, graphs count) (columns []string, err error) {
	err = from.read(func(r io.Reader) error {
		var row []byte
		text, err := newTextTable(r, from.path())
		if err != nil {
			return err
		}
		rows := 0
		for text.next() {
			record := text.record
			fits := len(record) == len(columns) && rows < graphs.n
			switch {
			case fits:
				row = row[:0]
				for _, cell := range record {
					row = append(binary.AppendUvarint(row, uint64(len(cell))), cell...)
				}
				if err := cells.Append(row...); err != nil {
					return err
				}
				rows++
			case !slices.ContainsFunc(record, func(cell string) bool { return cell != "" }):
				// A blank row that cannot be a graph's.
			case len(record) > maxColumns:
				return tooManyColumns(text.path, text.line)
			case columns == nil:
				columns = slices.Clone(record)
			case rows == graphs.n:
				return tooManyRows(text.path, text.line, graphs)
			default:
				return raggedRow(text.path, text.line, len(record), len(columns))
			}
		}
		if text.err == nil && rows < graphs.n {
			return tooFewRows(text.path, rows, graphs)
		}
		return text.err
	})
	return columns, err
}

// columnsOf returns the first rows of what readMapping made. They share its memory.
func columnsOf(names []string, cells []byte, rows int) []Column {
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i] = Column{Name: name, Cells: make([]string, rows)}
	}
	for row := range rows {
		for i := range columns {
			size, length := binary.Uvarint(cells)
			if cells = cells[length:]; size > 0 {
				columns[i].Cells[row], cells = unsafe.String(&cells[0], size), cells[size:]
			}
		}
	}
	return columns
}

// textTable reads CSV records of bounded length, with their cells trimmed.
type textTable struct {
	path     string
	limited  *io.LimitedReader
	reader   *csv.Reader
	verbatim bool

	record []string
	line   int
	err    error
}

func newTextTable(r io.Reader, path string) (*textTable, error) {
	limited := &io.LimitedReader{R: r, N: maxLineBytes}
	buffered := bufio.NewReader(limited)
	start, err := buffered.Peek(buffered.Size())
	if err != nil && err != io.EOF {
		return nil, table.ReadError(path, err)
	}
	header, _, _ := bytes.Cut(bytes.TrimSpace(start), []byte("\n"))
	if bytes.ContainsRune(bytes.TrimSpace(header), '\r') {
		return nil, fmt.Errorf("%s:1: %w", path, errLoneCR)
	}
	reader := csv.NewReader(buffered)
	// Unlike numbers, names may hold spaces and semicolons.
	if separator := separatorOf(header); separator != ' ' && !bytes.ContainsRune(header, ',') {
		reader.Comma = rune(separator)
	}
	reader.FieldsPerRecord, reader.LazyQuotes, reader.ReuseRecord = -1, true, true
	t := &textTable{path: path, limited: limited, reader: reader}
	t.keepSpaces(false)
	return t, nil
}

// keepSpaces says whether the cells of later records are left untrimmed.
func (t *textTable) keepSpaces(keep bool) {
	t.verbatim, t.reader.TrimLeadingSpace = keep, !keep && t.reader.Comma != '\t'
}

// next advances to the next record, or returns false and leaves any failure in err.
func (t *textTable) next() bool {
	record, err := t.reader.Read()
	switch {
	case t.limited.N == 0:
		t.err = lineTooLong(t.path, t.line+1)
	case err == nil:
		for i, cell := range record {
			if !t.verbatim {
				record[i] = strings.TrimSpace(cell)
			}
		}
		t.record, t.limited.N = record, maxLineBytes
		t.line, _ = t.reader.FieldPos(0)
		return true
	case err != io.EOF:
		t.err = table.ReadError(t.path, err)
	}
	return false
}
