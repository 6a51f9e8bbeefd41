// Package xlsx lets the package table read Excel workbooks. Import it for that effect alone.
//
// Cells give the values that they store, not the text that their formats show:
// all the digits of a number, 1 for TRUE, and a formula's last result.
package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/graphfold/graphfold/table"
)

func init() { table.Register("xlsx", open) }

func open(file *io.SectionReader, opts table.Options) (table.Contents, error) {
	book, err := excelize.OpenReader(file, excelize.Options{RawCellValue: true})
	if err != nil {
		return table.Contents{}, fmt.Errorf("not an xlsx workbook, or a damaged one: %w", err)
	}
	name, notes, err := chooseSheet(book, opts.Sheet)
	var rows *excelize.Rows
	if err == nil {
		rows, err = book.Rows(name)
	}
	if err != nil {
		book.Close()
		return table.Contents{}, err
	}
	return table.Contents{Rows: &sheet{book: book, rows: rows}, Notes: notes}, nil
}

func chooseSheet(book *excelize.File, wanted string) (name string, notes []string, err error) {
	names := book.GetSheetList()
	if wanted != "" {
		if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) }); i >= 0 {
			return names[i], nil, nil
		}
		return "", nil, fmt.Errorf("no sheet is named %q; there is: %s", wanted, strings.Join(names, ", "))
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		visible, _ := book.GetSheetVisible(name)
		return !visible || len(names) > 1 && isEmpty(book, name)
	})
	if len(names) == 0 {
		return "", nil, errors.New("not an xlsx workbook, or one with no cells")
	}
	if len(names) > 1 {
		notes = []string{fmt.Sprintf("the sheet %q is read, and not: %s", names[0], strings.Join(names[1:], ", "))}
	}
	return names[0], notes, nil
}

func isEmpty(book *excelize.File, name string) bool {
	rows, err := book.Rows(name)
	if err != nil {
		return true // a chart, for one
	}
	defer rows.Close()
	return errors.Is((&sheet{rows: rows}).Read(new(table.Row)), io.EOF)
}

type sheet struct {
	book *excelize.File
	rows *excelize.Rows
	line int
}

// Read implements table.Source.
func (s *sheet) Read(row *table.Row) error {
	for s.rows.Next() {
		s.line++
		cells, err := s.rows.Columns()
		if err != nil {
			return fmt.Errorf("row %d: %w", s.line, err)
		}
		row.Cells, row.Line, row.Err = row.Cells[:0], s.line, nil
		blank := true
		for _, cell := range cells {
			text := bytes.TrimSpace([]byte(cell))
			row.Cells, blank = append(row.Cells, text), blank && len(text) == 0
		}
		if !blank {
			return nil
		}
	}
	if err := s.rows.Error(); err != nil {
		return err
	}
	return io.EOF
}

func (s *sheet) Close() error { return errors.Join(s.rows.Close(), s.book.Close()) }
