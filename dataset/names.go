package dataset

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// readNames reads a table with a row for each category: its number, from 0, and its name.
func readNames(names *[]string, from file) error {
	return from.read(func(r io.Reader) error {
		text, err := newTextTable(r, from.path())
		if err != nil {
			return err
		}
		// An attribute may be a string literal, so " " is another name than "".
		text.keepSpaces(true)
		for text.next() {
			record := text.record
			if !slices.ContainsFunc(record, func(cell string) bool { return strings.TrimSpace(cell) != "" }) {
				continue
			}
			number, err := parseCell([]byte(record[0]))
			switch {
			case len(*names) == 0 && (err != nil || number != 0):
				if text.line > maxHeaderLines || err == nil && strings.TrimSpace(record[0]) != "" {
					return fmt.Errorf("%s:%d: the first name must have the number 0", text.path, text.line)
				}
				// Spaces that pad the header pad the names too.
				text.keepSpaces(len(record) < 2 || record[1] == strings.TrimSpace(record[1]))
			case err != nil || number != float64(len(*names)):
				return fmt.Errorf("%s:%d: %.40q is not %d; the names must be numbered in order, from 0", text.path, text.line, record[0], len(*names))
			case len(record) < 2 || strings.TrimSpace(strings.Join(record[2:], "")) != "":
				return raggedRow(text.path, text.line, len(record), 2)
			default:
				// A model file holds the names as JSON, which would alter what is not UTF-8.
				*names = append(*names, strings.ToValidUTF8(record[1], "\uFFFD"))
			}
		}
		if text.err == nil && len(*names) == 0 {
			return fmt.Errorf("%s: the file lists no names; each row needs a number and a name", text.path)
		}
		return text.err
	})
}
