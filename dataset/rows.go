package dataset

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/graphfold/graphfold/table"
)

// count is how many rows a file must have, and on whose word.
type count struct {
	n      int
	of     string // "nodes", "edges" or "graphs"
	source string // the name of the file that says so
}

func (c count) String() string { return fmt.Sprintf("%s gives %d %s", c.source, c.n, c.of) }

// anyCount lets a file have as many rows as it likes.
var anyCount = count{n: -1}

// rowScanner reads a file of numbers a line at a time, without allocating.
type rowScanner struct {
	path         string
	blocks       *bufio.Scanner // runs of whole lines
	unread       []byte         // of the current block
	columns      int            // if 0, the first row sets it
	allowMissing bool           // missing values become NaN instead of errors

	text      []byte // the current line, trimmed
	line      int    // its number, from 1
	header    int    // the last line of a title or header, or 0
	begun     bool   // a line with a value has been seen
	separator byte   // 0 until the first row
	trailing  bool   // the first row ends in a separator
	values    []float64
	parsed    bool // values is of the current line
}

// scan calls use with a scanner for rows of the given width, or of any one width if 0.
func (f file) scan(columns int, use func(*rowScanner) error) error {
	return f.read(func(r io.Reader) error {
		s := &rowScanner{path: f.path(), blocks: bufio.NewScanner(r), columns: columns}
		s.blocks.Buffer(make([]byte, 64<<10), maxLineBytes)
		s.blocks.Split(wholeLines)
		err := use(s)
		// A failed read comes first, as it also spoils the last row and the row count.
		switch readErr := s.blocks.Err(); {
		case errors.Is(readErr, bufio.ErrTooLong):
			return lineTooLong(s.path, s.line+1)
		case readErr != nil:
			return table.ReadError(s.path, readErr)
		}
		return err
	})
}

// wholeLines is a bufio.SplitFunc. Most lines are a few bytes, which a call for each would outweigh.
func wholeLines(data []byte, atEOF bool) (advance int, block []byte, err error) {
	switch {
	case bytes.IndexByte(data, '\n') >= 0: // far quicker than LastIndexByte to pass over a long line, again and again
		block = data[:bytes.LastIndexByte(data, '\n')+1]
	case atEOF && len(data) > 0:
		block = data
	}
	return len(block), block, nil
}

// scanRows calls use with the numbers of each row.
func (f file) scanRows(columns int, want count, use func(*rowScanner, []float64) error) error {
	return f.scan(columns, func(s *rowScanner) error {
		return s.each(want, func() error {
			row, err := s.numbers()
			if err != nil {
				return err
			}
			return use(s, row)
		})
	})
}

// nextRawLine advances to the next line, and leaves it as it is.
func (s *rowScanner) nextRawLine() bool {
	if len(s.unread) == 0 {
		if !s.blocks.Scan() {
			return false
		}
		s.unread = s.blocks.Bytes()
	}
	s.line++
	if end := bytes.IndexByte(s.unread, '\n'); end >= 0 {
		s.text, s.unread = s.unread[:end], s.unread[end+1:]
	} else {
		s.text, s.unread = s.unread, nil
	}
	return true
}

// maxHeaderLines is how far down a title or header may stand.
const maxHeaderLines = 10

// nextLine advances to the next line that is not a title or header. It may be blank.
func (s *rowScanner) nextLine() bool {
	if s.parsed = s.nextWholeRow(); s.parsed {
		return true
	}
	for s.nextRawLine() {
		if n := len(s.text); n > 0 && (s.text[0] <= ' ' || s.text[n-1] <= ' ') {
			s.text = bytes.Trim(s.text, " \r") // a tab at either end marks an empty cell
		}
		if !s.begun && len(s.text) > 0 {
			if s.line <= maxHeaderLines && isHeader(s.text) {
				s.header = s.line
				continue
			}
			s.separator = separatorOf(s.text)
			s.begun = !s.holdsNoValue()
			s.trailing = !s.allowMissing && s.text[len(s.text)-1] == s.separator
		}
		if s.trailing {
			s.text = bytes.TrimSuffix(s.text, []byte{s.separator})
		}
		return true
	}
	return false
}

// each calls use on every line that holds a value, and checks how many there are.
func (s *rowScanner) each(want count, use func() error) error {
	rows, firstBlank := 0, 0
	for s.nextLine() {
		if s.holdsNoValue() {
			if firstBlank == 0 {
				firstBlank = s.line
			}
			continue
		}
		if rows == want.n {
			return tooManyRows(s.path, s.line, want)
		}
		if rows == maxCount {
			return s.errorf("more rows than the limit of %d", maxCount)
		}
		if err := use(); err != nil {
			return err
		}
		rows++
	}
	if rows >= want.n {
		return nil
	}
	err := tooFewRows(s.path, rows, want)
	if firstBlank > 0 {
		return fmt.Errorf("%w; line %d is blank", err, firstBlank)
	}
	return err
}

// holdsNoValue is true of a blank line, and of a spreadsheet's row of empty cells.
func (s *rowScanner) holdsNoValue() bool {
	for _, b := range s.text {
		if b != s.separator && b > ' ' {
			return false
		}
	}
	return true
}

// numbers parses the current line. The result lasts until the next call.
func (s *rowScanner) numbers() ([]float64, error) {
	if s.parsed {
		return s.values, nil
	}
	return s.parseLine()
}

func (s *rowScanner) parseLine() ([]float64, error) {
	text, values := s.text, s.values[:0]
	for i := 0; i <= len(text); i++ {
		for i < len(text) && text[i] == ' ' {
			i++
		}
		if len(values) == maxColumns {
			return nil, tooManyColumns(s.path, s.line)
		}
		start := i
		x, length := table.Decimal(text[i:])
		if i += length; length > 0 && (i == len(text) || text[i] == s.separator) {
			values = append(values, x)
			continue
		}
		for i < len(text) && text[i] != s.separator {
			i++
		}
		x, err := s.number(text[start:i])
		if err != nil {
			return nil, s.cellErrorf(len(values), "%w", err)
		}
		values = append(values, x)
	}
	s.values = values
	if s.columns == 0 {
		s.columns = len(values)
	}
	if len(values) != s.columns {
		return nil, raggedRow(s.path, s.line, len(values), s.columns)
	}
	return values, nil
}

func (s *rowScanner) number(cell []byte) (float64, error) {
	x, err := parseCell(cell)
	if math.IsNaN(x) && !s.allowMissing {
		return 0, missingValue(unwrap(cell))
	}
	return x, err
}

func (s *rowScanner) errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", s.path, s.line, fmt.Errorf(format, args...))
}

// cellErrorf takes a column counted from 0, and reports it counted from 1.
func (s *rowScanner) cellErrorf(column int, format string, args ...any) error {
	return s.errorf("column %d: %w", column+1, fmt.Errorf(format, args...))
}
