// Package xlsx lets the package table read Excel workbooks. Import it for that effect alone.
//
// Cells give the values that they store, not the text that their formats show:
// all the digits of a number, 1 for TRUE, and a formula's last result. A date is written as 2024-01-31.
package xlsx

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/table"
)

func init() { table.Register("xlsx", open) }

func open(file *io.SectionReader, opts table.Options) (contents table.Contents, err error) {
	b, err := openBook(file)
	if err != nil {
		return contents, fmt.Errorf("not an xlsx workbook, or a damaged one: %w", err)
	}
	chosen, notes, err := b.choose(opts.Sheet)
	if err != nil {
		return contents, err
	}
	rows, err := b.openSheet(chosen)
	if err != nil {
		return contents, fmt.Errorf("the workbook is damaged: %w", err)
	}
	return table.Contents{Rows: rows, Notes: notes}, nil
}

// choose finds a sheet by its name, or else the first visible one with any cells.
func (b *book) choose(wanted string) (chosen tab, notes []string, err error) {
	if wanted != "" {
		if i := slices.IndexFunc(b.tabs, func(t tab) bool { return strings.EqualFold(t.Name, wanted) }); i >= 0 {
			return b.tabs[i], nil, nil
		}
		return tab{}, nil, fmt.Errorf("no sheet is named %q; there is: %s", wanted, namesOf(b.tabs))
	}
	tabs := slices.DeleteFunc(slices.Clone(b.tabs), func(t tab) bool {
		return t.State != "" && t.State != "visible" || len(b.tabs) > 1 && b.isEmpty(t)
	})
	if len(tabs) == 0 {
		return tab{}, nil, errors.New("not an xlsx workbook, or one with no cells")
	}
	if len(tabs) > 1 {
		notes = []string{fmt.Sprintf("the sheet %q is read, and not: %s", tabs[0].Name, namesOf(tabs[1:]))}
	}
	return tabs[0], notes, nil
}

// isEmpty is false of a damaged sheet, so that the next is not read in its place.
func (b *book) isEmpty(t tab) bool {
	rows, err := b.openSheet(t)
	if err != nil {
		return false
	}
	defer rows.Close()
	return errors.Is(rows.Read(new(table.Row)), io.EOF)
}

func namesOf(tabs []tab) string {
	names := make([]string, len(tabs))
	for i, t := range tabs {
		names[i] = t.Name
	}
	return strings.Join(names, ", ")
}
