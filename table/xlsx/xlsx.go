// Package xlsx lets the package table read Excel workbooks. Import it for that effect alone.
//
// Cells give the values that they store, not the text that their formats show:
// all the digits of a number, 1 for TRUE, and a formula's last result. A date is written as 2024-01-31.
package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/graphfold/graphfold/table"
)

func init() { table.Register("xlsx", open) }

func open(file *io.SectionReader, opts table.Options) (contents table.Contents, err error) {
	s := new(sheet)
	if err = check(file); err == nil {
		s.book, err = excelize.OpenReader(file, excelize.Options{RawCellValue: true})
	}
	if err != nil {
		return contents, fmt.Errorf("not an xlsx workbook, or a damaged one: %w", err)
	}
	name, notes, err := chooseSheet(s.book, opts.Sheet)
	if err == nil {
		err = s.start(name)
	}
	if err != nil {
		s.Close()
		return contents, err
	}
	return table.Contents{Rows: s, Notes: notes}, nil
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
	book     *excelize.File
	rows     *excelize.Rows
	styled   *excelize.Rows // the same rows, if any style is a date's
	from1904 bool
	line     int
}

func (s *sheet) start(name string) error {
	props, err := s.book.GetWorkbookProps()
	if err != nil {
		return err
	}
	s.from1904 = props.Date1904 != nil && *props.Date1904
	hasDates, err := markDates(s.book)
	if err == nil && hasDates {
		s.styled, err = s.book.Rows(name)
	}
	if err == nil {
		s.rows, err = s.book.Rows(name)
	}
	return err
}

func (s *sheet) cells() ([]string, error) {
	cells, err := s.rows.Columns()
	if err != nil || s.styled == nil || !s.styled.Next() {
		return cells, err
	}
	shown, err := s.styled.Columns(excelize.Options{})
	for i := range min(len(cells), len(shown)) {
		if strings.HasSuffix(shown[i], dateMark) {
			cells[i] = dateText(cells[i], s.from1904)
		}
	}
	return cells, err
}

// shortened undoes Excel's way of storing 1.1 as 1.1000000000000001.
func shortened(cell string) string {
	const digits = 17
	if len(cell) > digits && strings.Contains(cell, ".") {
		if x, err := strconv.ParseFloat(cell, 64); err == nil && strconv.FormatFloat(x, 'G', digits, 64) == cell {
			return strconv.FormatFloat(x, 'G', -1, 64)
		}
	}
	return cell
}

// Read implements table.Source.
func (s *sheet) Read(row *table.Row) error {
	for s.rows.Next() {
		s.line++
		cells, err := s.cells()
		if err != nil {
			return fmt.Errorf("row %d: %w", s.line, err)
		}
		row.Cells, row.Line, row.Err = row.Cells[:0], s.line, nil
		blank := true
		for _, cell := range cells {
			text := bytes.TrimSpace([]byte(shortened(cell)))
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

func (s *sheet) Close() (err error) {
	for _, rows := range []*excelize.Rows{s.rows, s.styled} {
		if rows != nil {
			err = errors.Join(err, rows.Close())
		}
	}
	return errors.Join(err, s.book.Close())
}
