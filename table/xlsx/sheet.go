package xlsx

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"

	"github.com/graphfold/graphfold/table"
)

// A sheet ends at the cell XFD1048576.
const maxColumns, maxRows = 1 << 14, 1 << 20

// sheet streams the rows of one tab.
type sheet struct {
	elements
	book  *book
	line  int
	value []byte // scratch
}

func (b *book) openSheet(t tab) (*sheet, error) {
	e, err := b.open(b.partOf[t.Link])
	return &sheet{elements: e, book: b}, err
}

// Read implements table.Source. A row or a cell that does not give its place follows the one before.
func (s *sheet) Read(row *table.Row) error {
	for row.Cells, row.Err = row.Cells[:0], nil; len(row.Cells) == 0; {
		start, err := s.next("row")
		if err != nil {
			return err
		}
		number, _ := strconv.Atoi(attribute(start, "r"))
		s.line = max(s.line+1, min(number, maxRows))
		if err := s.readCells(row); err != nil {
			return fmt.Errorf("row %d: %w", s.line, err)
		}
	}
	row.Line = s.line
	return nil
}

func (s *sheet) readCells(row *table.Row) error {
	column := 0 // from 1
	return s.children(func(cell xml.StartElement) error {
		if cell.Name.Local != "c" {
			return s.Skip()
		}
		place := attribute(cell, "r")
		if column++; place != "" {
			column = columnOf(place)
		}
		if column < 1 || column > maxColumns {
			return fmt.Errorf("the cell %.20q lies outside a sheet", place)
		}
		text, err := s.readCell(cell)
		if trimmed := bytes.TrimSpace([]byte(text)); len(trimmed) > 0 {
			row.Cells = append(row.Cells, make([][]byte, max(0, column-len(row.Cells)))...)
			row.Cells[column-1] = trimmed
		}
		return err
	})
}

// columnOf returns 28 for AB7.
func columnOf(place string) (column int) {
	for _, letter := range strings.ToUpper(place) {
		if letter >= 'A' && letter <= 'Z' && column <= maxColumns {
			column = 26*column + int(letter-'A') + 1
		}
	}
	return column
}

// readCell knows the types of ECMA-376, 18.18.11.
func (s *sheet) readCell(cell xml.StartElement) (string, error) {
	var inline string
	s.value = s.value[:0]
	err := s.children(func(child xml.StartElement) (err error) {
		switch child.Name.Local {
		case "v":
			s.value, err = s.appendContent(s.value)
		case "is":
			inline, err = s.richText()
		default:
			err = s.Skip()
		}
		return err
	})
	value := string(bytes.TrimSpace(s.value))
	if err != nil || value == "" {
		return inline, err
	}
	switch attribute(cell, "t") {
	case "s":
		if i, err := strconv.Atoi(value); err == nil && i >= 0 && i < len(s.book.texts) {
			return s.book.texts[i], nil
		}
		return "", fmt.Errorf("the workbook is damaged: it has no text %.20q", value)
	case "", "n":
		style, _ := strconv.Atoi(cmp.Or(attribute(cell, "s"), "0"))
		if style >= 0 && style < len(s.book.showsDate) && s.book.showsDate[style] {
			return dateText(value, s.book.from1904), nil
		}
		return shortened(value), nil
	}
	return unescaped(value), nil
}
