package testenv

import (
	"path/filepath"
	"runtime"
	"testing"

	"github.com/graphfold/graphfold/internal/cache"
)

// CacheAll has the rest of the test cache even the smallest input, and returns a count of the entries.
func CacheAll(tb testing.TB) (entries func() int) {
	tb.Helper()
	if runtime.GOOS == "windows" {
		tb.Skip("a mapped file cannot be removed with the test's folder")
	}
	folder := tb.TempDir()
	tb.Setenv(cache.FolderVariable, folder)
	tb.Setenv(cache.SmallVariable, "0")
	return func() int {
		names, _ := filepath.Glob(filepath.Join(folder, "*.cache"))
		return len(names)
	}
}
