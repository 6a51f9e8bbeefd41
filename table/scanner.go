package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
)

// These limits are listed in docs/node-data.md.
const (
	maxRowBytes = 16 << 20
	maxColumns  = 1 << 16
	// maxSpanBytes is how far a quoted cell may run on past the end of its first line.
	maxSpanBytes = 1 << 20
	// maxGap is how many blank lines may follow one another. A spreadsheet may end in a million.
	maxGap          = 1 << 21
	maxCommentLines = 1 << 16
	// maxHeldBytes bounds a workbook or a Parquet file that cannot be read where it lies.
	maxHeldBytes = 256 << 20
	// maxWindowBytes is what zstd's own program accepts by default.
	maxWindowBytes = 128 << 20
	// maxPeekBytes keeps a few hundred long rows from filling the memory.
	maxPeekBytes = 64 << 20
)

// readBytes is how much of a file is asked for at a time.
const readBytes = 64 << 10

// scanner is the Source of text files. Cells point into its buffer.
type scanner struct {
	in      io.Reader
	readErr error // io.EOF once the buffer holds all that is left

	buffer []byte
	position
	holding bool // keep what has been read, so that position can be put back

	separator byte
	endsCell  [256]bool
	unescaped []byte // the current row's cells that had doubled quotes
}

type position struct {
	offset  int // in the buffer
	lines   int // how many have been passed
	afterCR bool
}

func (s *scanner) setSeparator(separator byte) {
	s.separator, s.endsCell = separator, [256]bool{'\n': true, '\r': true}
	s.endsCell[separator] = true
}

// Read implements Source.
func (s *scanner) Read(row *Row) error {
	for first := s.lines; ; {
		s.skipLF()
		text, atEnd := s.buffer[s.offset:], errors.Is(s.readErr, io.EOF)
		if len(text) == 0 && atEnd {
			return io.EOF
		}
		row.Cells, row.Line, row.Err = row.Cells[:0], s.lines+1, nil
		var end, breaks int
		if s.separator == ' ' {
			end = splitWords(row, text)
		} else {
			end, breaks = s.splitCells(row, text, atEnd)
		}
		switch {
		case end > maxRowBytes || s.holding && s.offset > maxRowBytes:
			return fmt.Errorf("line %d: the row is longer than the limit of %d bytes", row.Line, maxRowBytes)
		case s.lines-first > maxGap:
			return fmt.Errorf("line %d: more blank lines follow than the limit of %d", first+1, maxGap)
		case len(row.Cells) > maxColumns:
			return fmt.Errorf("line %d: more columns than the limit of %d", row.Line, maxColumns)
		case end == len(text) && !atEnd:
			if s.readErr != nil {
				return s.readErr
			}
			s.fill()
			continue
		}
		s.offset += min(end+1, len(text))
		s.lines += 1 + breaks
		s.afterCR = end < len(text) && text[end] == '\r'
		// A lone "" is how a table of one column writes a missing value.
		if len(row.Cells) > 0 && (len(row.Cells[0]) > 0 || filled(row.Cells) > 0 || string(text[:end]) == `""`) {
			return nil
		}
	}
}

// skipLF passes the second half of a CRLF, once it has arrived.
func (s *scanner) skipLF() {
	if s.afterCR && s.offset < len(s.buffer) {
		if s.afterCR = false; s.buffer[s.offset] == '\n' {
			s.offset++
		}
	}
}

// fill reads on to the end of a line, and waits for nothing beyond it.
func (s *scanner) fill() {
	if !s.holding {
		s.buffer, s.offset = s.buffer[:copy(s.buffer, s.buffer[s.offset:])], 0
	}
	for s.readErr == nil {
		held := len(s.buffer)
		s.buffer = slices.Grow(s.buffer, readBytes)
		var n int
		n, s.readErr = s.in.Read(s.buffer[held:cap(s.buffer)])
		s.buffer = s.buffer[:held+n]
		if lineEnd(s.buffer[held:]) < n || len(s.buffer)-s.offset > maxRowBytes {
			return
		}
	}
}

// lineEnd returns the place of the first CR or LF, or else the length of text.
func lineEnd(text []byte) int {
	for i, b := range text { // bytes.IndexAny makes a call for each byte of a short cell
		if b == '\n' || b == '\r' {
			return i
		}
	}
	return len(text)
}
