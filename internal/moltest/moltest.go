// Package moltest makes files of molecules for tests and benchmarks.
package moltest

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

var digitsAsAtoms = strings.NewReplacer("0", "C", "1", "N", "2", "O")

// Chain returns a SMILES that no other n has: a carbon, and then n in base 3, written with C, N and O.
func Chain(n int) string { return "C" + digitsAsAtoms.Replace(strconv.FormatInt(int64(n), 3)) }

// File writes lines to a new file, and returns its path.
func File(tb testing.TB, name string, lines ...string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name)
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

// Table writes a CSV file with a header and so many rows.
func Table(tb testing.TB, header string, rows int, row func(i int) string) string {
	tb.Helper()
	lines := []string{header}
	for i := range rows {
		lines = append(lines, row(i))
	}
	return File(tb, "table.csv", lines...)
}
