package dataset

import (
	"fmt"
	"strings"
)

// These are the messages that more than one reader gives.

func listsNo(path, what string) error { return fmt.Errorf("%s: the file lists no %s", path, what) }

func damagedZip(path string, err error) error {
	return fmt.Errorf("%s: the zip file is unreadable, damaged or cut off: %w", path, err)
}

func noSuchSplit(path, wanted string, names []string) error {
	return fmt.Errorf("%s: no split is named %q; there is: %s", path, wanted, strings.Join(names, ", "))
}

func tooManyUnlisted(path string, unlisted, nodes int) error {
	return fmt.Errorf("%s: at least %d of its %d nodes have neither features nor edges; the limit is %d", path, unlisted, nodes, maxUnlisted)
}

func heterogeneous(path string) error {
	return fmt.Errorf("%s: this is a heterogeneous OGB dataset, which is not supported", path)
}

func lineTooLong(path string, line int) error {
	return fmt.Errorf("%s:%d: the line is longer than the limit of %d bytes", path, line, maxLineBytes)
}

func tooManyColumns(path string, line int) error {
	return fmt.Errorf("%s:%d: more columns than the limit of %d", path, line, maxColumns)
}

func raggedRow(path string, line, columns, want int) error {
	return fmt.Errorf("%s:%d: wrong number of columns: %d, not %d", path, line, columns, want)
}

func tooManyRows(path string, line int, want count) error {
	return fmt.Errorf("%s:%d: too many rows: %v", path, line, want)
}

func tooFewRows(path string, rows int, want count) error {
	return fmt.Errorf("%s: too few rows: it has %d, but %v", path, rows, want)
}

func missingValue(cell []byte) error {
	return fmt.Errorf("%q is a missing value, which only labels may have", cell)
}
