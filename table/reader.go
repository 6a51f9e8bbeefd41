// Package table streams the rows of tables as people save them: CSV, TSV and
// files of words such as .smi, plain or packed with gzip or zstd. It finds the
// separator and the header, and skips titles and blank rows.
//
// Importing table/xlsx or table/parquet adds that format:
//
//	import _ "github.com/graphfold/graphfold/table/xlsx"
package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Options adjusts a Reader. The zero value suits a table with a header.
type Options struct {
	// IsData reports whether a row near the top is data, and so neither a title
	// nor the header. A row of nothing but numbers is data in any case.
	IsData func(cells [][]byte) bool
	// Separator is that of a text file. If it is 0, it is found from the first rows.
	Separator byte
	// Sheet names the sheet of a workbook. By default it is the first with any cells.
	Sheet string
	// Unpacked, if set, stands between a file in gzip or zstd and its reading, for example to bound its size.
	Unpacked func(io.Reader) io.ReadCloser
}

// Row is one row of a table.
type Row struct {
	// Cells holds one cell for each column, with no quotes or spaces around it.
	Cells [][]byte
	// Line counts from 1: the row's first line in a text file, else its row number.
	Line int
	// Err says why the cells cannot be trusted, without saying where. Later rows are unaffected.
	Err error
}

// Clone returns a copy that shares no memory with the row.
func (r Row) Clone() Row {
	text := bytes.Join(r.Cells, nil)
	r.Cells = slices.Clone(r.Cells)
	for i, cell := range r.Cells {
		r.Cells[i], text = text[:len(cell):len(cell)], text[len(cell):]
	}
	return r
}

// Reader reads a table a row at a time:
//
//	for r.Next() {
//		row := r.Row()
//	}
//	return r.Err()
//
// ReadBlock gives many rows at once. Number and the methods that find columns may be called from any goroutine.
type Reader struct {
	Name string // of the file, for messages
	// Columns holds the names as written. A column with none has "".
	Columns   []string
	HasHeader bool
	// Separator is that of a text file, where ' ' stands for any run of blanks. Other formats have 0.
	Separator byte
	// Notes say what was passed over, such as a title or another sheet.
	Notes []string

	source      Source
	closers     []io.Closer
	decimalMark byte
	ahead       []Row // read from the source, and not yet given out
	row, spare  Row
	err         error // io.EOF at the end
}

// Next advances to the next row that is not blank. It returns false at the end,
// or if the file cannot be read any further.
func (r *Reader) Next() bool {
	if len(r.ahead) > 0 {
		r.row, r.ahead = r.ahead[0], r.ahead[1:]
		return true
	}
	return r.read(&r.row)
}

// Row returns the current row, whose memory the next call of Next or Peek reuses.
func (r *Reader) Row() *Row { return &r.row }

// cellBytes is what a cell counts for beside its text: a slice's own size.
const cellBytes = 24

// Peek returns the next n rows, or fewer if they end or are very long, and leaves them for Next.
func (r *Reader) Peek(n int) []Row {
	for size := 0; len(r.ahead) < n && size < maxPeekBytes && r.read(&r.spare); {
		r.ahead = append(r.ahead, r.spare.Clone())
		for _, cell := range r.spare.Cells {
			size += cellBytes + len(cell)
		}
	}
	return r.ahead[:min(n, len(r.ahead))]
}

// Err returns what kept the file from being read to its end, if anything.
func (r *Reader) Err() error {
	if r.err == nil || errors.Is(r.err, io.EOF) {
		return nil
	}
	return ReadError(r.Name, r.err)
}

// WithNotes adds the Notes to an error about the columns, whose cause may be the wrong sheet or header.
func (r *Reader) WithNotes(err error) error {
	if r.Notes == nil {
		return err
	}
	return fmt.Errorf("%w (%s)", err, strings.Join(r.Notes, "; "))
}

// Close releases the reader, and the file if Open opened it.
func (r *Reader) Close() error {
	var errs []error
	for _, c := range slices.Backward(r.closers) {
		errs = append(errs, c.Close())
	}
	r.closers = nil
	return errors.Join(errs...)
}

func (r *Reader) read(row *Row) bool {
	if r.err == nil {
		r.err = r.source.Read(row)
	}
	if r.err == nil && len(row.Cells) != len(r.Columns) {
		r.fit(row)
	}
	return r.err == nil
}

// fit gives a row one cell for each column, and an error if its cells may have shifted.
func (r *Reader) fit(row *Row) {
	cells, width := len(row.Cells), len(r.Columns)
	sound := cells == width
	switch {
	case r.Separator == 0: // each cell of a sheet knows its column
		sound = true
	case r.Separator == ' ' && cells > width: // the last column is a name, which may have spaces
		row.Cells[width-1], sound = bytes.Join(row.Cells[width-1:], []byte(" ")), true
	case cells > width:
		sound = filled(row.Cells[width:]) == 0
	case cells < width && (r.Separator == ' ' || HoldsSMILES(Extension(r.Name))): // or be absent
		sound = width == 2 || !r.HasHeader
	}
	if !sound && row.Err == nil {
		row.Err = fmt.Errorf("wrong number of cells: %d, not %d", cells, width)
		if cells > width {
			row.Err = fmt.Errorf("%w; a cell that holds %q needs quotes", row.Err, r.Separator)
		}
	}
	for len(row.Cells) < width {
		row.Cells = append(row.Cells, nil)
	}
	row.Cells = row.Cells[:width]
}

// filled counts the cells that are not empty.
func filled(cells [][]byte) (n int) {
	for _, cell := range cells {
		if len(cell) > 0 {
			n++
		}
	}
	return n
}
