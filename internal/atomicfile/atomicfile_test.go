package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

// oldFile makes a file "model" that holds "old", alone in its folder.
func oldFile(t *testing.T) (folder, path string) {
	folder = t.TempDir()
	path = filepath.Join(folder, "model")
	must(t, os.WriteFile(path, []byte("old"), 0o666))
	return folder, path
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	if string(got) != want {
		t.Errorf("%s holds %.40q, want %q", path, got, want)
	}
}

func namesIn(t *testing.T, folder string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	must(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func wantNames(t *testing.T, folder string, want ...string) {
	t.Helper()
	if got := namesIn(t, folder); !slices.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func TestCreatesThenReplaces(t *testing.T) {
	t.Chdir(t.TempDir())
	name := strings.Repeat("n", 255) // leaves no room for a suffix
	for _, content := range []string{"first", "2nd", ""} {
		must(t, Write(name, text(content)))
		wantContent(t, name, content)
		wantNames(t, ".", name)
	}
}

func TestFailureKeepsTheOldFile(t *testing.T) {
	folder, path := oldFile(t)
	failure := errors.New("out of ink")
	err := Write(path, func(w io.Writer) error {
		must(t, text(strings.Repeat("x", 3*bufferBytes))(w))
		wantContent(t, path, "old")
		return failure
	})
	if !errors.Is(err, failure) {
		t.Errorf("got error %v, want %v", err, failure)
	}
	wantContent(t, path, "old")
	wantNames(t, folder, "model")
}

func TestPanicKeepsTheOldFile(t *testing.T) {
	folder, path := oldFile(t)
	defer func() {
		if recover() == nil {
			t.Error("the panic was swallowed")
		}
		wantContent(t, path, "old")
		wantNames(t, folder, "model")
	}()
	_ = Write(path, func(io.Writer) error { panic("bug") })
}

func TestFailedRenameLeavesNothing(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "model")
	err := Write(path, func(io.Writer) error { return os.Mkdir(path, 0o777) })
	if err == nil || strings.Contains(err.Error(), temporaryPrefix) {
		t.Errorf("got error %v, want one that names only the destination", err)
	}
	wantNames(t, folder, "model")
}

func TestConcurrentWritersShareAFolder(t *testing.T) {
	folder := t.TempDir()
	names := []string{"a", "b", "c", "d"}
	var writers sync.WaitGroup
	for _, name := range names {
		writers.Go(func() {
			for range 25 {
				if err := Write(filepath.Join(folder, name), text(name)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	wantNames(t, folder, names...)
}

func TestCheckWritableChangesNothing(t *testing.T) {
	folder, path := oldFile(t)
	must(t, CheckWritable(path))
	must(t, CheckWritable(filepath.Join(folder, "new")))
	wantContent(t, path, "old")
	wantNames(t, folder, "model")
}

func wantRefused(t *testing.T, path, cause string) {
	t.Helper()
	for _, err := range []error{CheckWritable(path), Write(path, text("new"))} {
		if err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got error %v, want one with %q and %q", err, path, cause)
		}
	}
}

func TestBadDestinations(t *testing.T) {
	folder := t.TempDir()
	missing := filepath.Join(folder, "missing")
	wantRefused(t, "", "empty")
	wantRefused(t, folder, "is a folder")
	wantRefused(t, filepath.Join(missing, "model"), "does not exist")
	wantRefused(t, missing+string(filepath.Separator), "does not exist")
	wantNames(t, folder)
}
