// Package testenv finds what some tests need from outside the repository.
package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Data returns a path among the published datasets, or skips the test.
func Data(tb testing.TB, path string) string {
	tb.Helper()
	root := os.Getenv("GRAPHFOLD_DATA")
	if root == "" {
		tb.Skip("set GRAPHFOLD_DATA to a folder of published datasets to run this")
	}
	return filepath.Join(root, filepath.FromSlash(path))
}
