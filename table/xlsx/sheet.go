package xlsx

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"strconv"

	"github.com/graphfold/graphfold/table"
)

// A sheet ends at the cell XFD1048576.
const maxColumns, maxRows = 1 << 14, 1 << 20

// maxRowBytes is that of a text file. Each cell of a row may repeat one long text of the workbook.
const maxRowBytes = 16 << 20

// sheet streams the rows of one tab.
type sheet struct {
	elements
	book  *book
	line  int
	text  []byte // of the row's cells
	value []byte // scratch
}

// cell is what a sheet says of one.
type cell struct {
	place, style, kind []byte // its attributes r, s and t
	value, inline      []byte
}

func (b *book) openSheet(t tab) (*sheet, error) {
	e, err := b.open(b.partOf[t.Link])
	return &sheet{elements: e, book: b}, err
}

// Read implements table.Source. A row or a cell that does not give its place follows the one before.
func (s *sheet) Read(row *table.Row) error {
	for row.Cells, row.Err = row.Cells[:0], nil; len(row.Cells) == 0; {
		if s.text = s.text[:0]; s.line > 0 && s.readPlainRow(row) {
			continue
		}
		row.Cells, s.text = row.Cells[:0], s.text[:0]
		start, err := s.next("row")
		if err != nil {
			return err
		}
		s.moveTo(attribute(start, "r"))
		if err := s.readCells(row); err != nil {
			return fmt.Errorf("row %d: %w", s.line, err)
		}
	}
	row.Line = s.line
	return nil
}

func (s *sheet) moveTo(row string) {
	number, _ := strconv.Atoi(row)
	s.line = max(s.line+1, min(number, maxRows))
}

func (s *sheet) readCells(row *table.Row) error {
	column := 0
	return s.children(func(start xml.StartElement) (err error) {
		if start.Name.Local != "c" {
			return s.Skip()
		}
		c := cell{place: []byte(attribute(start, "r")), style: []byte(attribute(start, "s")), kind: []byte(attribute(start, "t"))}
		if column, err = columnAt(c.place, column); err != nil {
			return err
		}
		if err := s.readContent(&c); err != nil {
			return err
		}
		return s.put(row, column, &c)
	})
}

// columnAt returns 28 for AB7, or with no place, the column after the last.
func columnAt(place []byte, last int) (column int, err error) {
	if len(place) == 0 {
		column = last + 1
	}
	for _, letter := range place {
		if letter = letter | 0x20 - 'a'; letter < 26 && column <= maxColumns {
			column = 26*column + int(letter) + 1
		}
	}
	if column < 1 || column > maxColumns {
		return 0, fmt.Errorf("the cell %.20q lies outside a sheet", string(place))
	}
	return column, nil
}

func (s *sheet) readContent(c *cell) error {
	s.value = s.value[:0]
	return s.children(func(child xml.StartElement) (err error) {
		switch child.Name.Local {
		case "v":
			s.value, err = s.appendContent(s.value)
			c.value = s.value
		case "is":
			var inline string
			inline, err = s.richText()
			c.inline = []byte(inline)
		default:
			err = s.Skip()
		}
		return err
	})
}

// put gives a row the text of a cell, unless that is blank. Columns count from 1.
func (s *sheet) put(row *table.Row, column int, c *cell) (err error) {
	start := len(s.text)
	if s.text, err = s.book.appendText(s.text, c); len(s.text) > maxRowBytes {
		return fmt.Errorf("the row is longer than the limit of %d bytes", maxRowBytes)
	}
	if text := bytes.TrimSpace(s.text[start:]); len(text) > 0 {
		for len(row.Cells) < column {
			row.Cells = append(row.Cells, nil)
		}
		row.Cells[column-1] = text
	}
	return err
}

// appendText knows the types of ECMA-376, 18.18.11.
func (b *book) appendText(text []byte, c *cell) ([]byte, error) {
	value := bytes.TrimSpace(c.value)
	if len(value) == 0 {
		return append(text, c.inline...), nil
	}
	switch string(c.kind) {
	case "s":
		if i, err := strconv.Atoi(string(value)); err == nil && i >= 0 && i < len(b.texts) {
			return append(text, b.texts[i]...), nil
		}
		return text, fmt.Errorf("the workbook is damaged: it has no text %.20q", string(value))
	case "", "n":
		style := 0
		if len(c.style) > 0 {
			style, _ = strconv.Atoi(string(c.style))
		}
		if style >= 0 && style < len(b.showsDate) && b.showsDate[style] {
			return append(text, dateText(string(value), b.from1904)...), nil
		}
		return appendShortened(text, value), nil
	}
	return append(text, unescaped(string(value))...), nil
}
