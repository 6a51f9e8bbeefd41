package cache

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

// fixture is a source of one file, whose reader makes arrays that follow from the file's first byte.
type fixture struct {
	Source
	folder string
	builds int
	during func()
}

const many = bufferBytes/4 + 1000 // more than one buffer

func newFixture(t *testing.T) *fixture {
	f := &fixture{folder: filepath.Join(t.TempDir(), "cache")}
	f.Path = filepath.Join(t.TempDir(), "input")
	f.Files = []string{filepath.Dir(f.Path)}
	t.Setenv(FolderVariable, f.folder)
	must(t, os.WriteFile(f.Path, []byte("a"), 0o600))
	t.Cleanup(func() { // as the end of the process would
		for _, e := range opened.entries {
			_ = e.inUse.Unlock()
		}
		for _, region := range regions.all {
			unmap(region)
		}
		opened.entries = nil
	})
	return f
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f *fixture) build(w *Writer) (string, error) {
	f.builds++
	text, err := os.ReadFile(f.Path)
	if err != nil {
		return "", err
	}
	scratch, wide, narrow := NewArray[int32](w, ""), NewArray[int64](w, "wide"), NewArray[float32](w, "narrow")
	for i := range int32(many) {
		_ = scratch.Append(i + int32(text[0]))
	}
	values, err := scratch.Values()
	for _, v := range values {
		_, _ = wide.Append(int64(v)<<32), narrow.Append(float32(v))
	}
	Put(w, "text", text)
	Put[int8](w, "none", nil)
	if f.during != nil {
		f.during()
	}
	return string(text), err
}

func (f *fixture) load() error {
	header, e, err := Load(context.Background(), f.Source, f.build)
	if err != nil {
		return err
	}
	Trim()
	text, _ := os.ReadFile(f.Path)
	wide, narrow := Get[int64](e, "wide"), Get[float32](e, "narrow")
	if header != string(text) || !slices.Equal(Get[byte](e, "text"), text) || len(wide) != many || len(narrow) != many || Get[int8](e, "none") != nil {
		return fmt.Errorf("got %q with %d and %d values for %q", header, len(wide), len(narrow), text)
	}
	for i := range wide {
		if want := i + int(text[0]); wide[i] != int64(want)<<32 || narrow[i] != float32(want) {
			return fmt.Errorf("value %d is %d and %g, want %d", i, wide[i]>>32, narrow[i], want)
		}
	}
	return nil
}

func (f *fixture) check(t *testing.T, builds int) {
	t.Helper()
	must(t, f.load())
	if f.builds != builds {
		t.Fatalf("%d builds, want %d", f.builds, builds)
	}
}

func (f *fixture) glob(suffix string) []string {
	names, _ := filepath.Glob(filepath.Join(f.folder, "*"+suffix))
	return names
}

// other returns another process that loads the fixture. It prints a line if it builds.
func (f *fixture) other(mode string) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), "LOAD="+f.Path, "MODE="+mode)
	return cmd
}

func TestMain(m *testing.M) {
	path := os.Getenv("LOAD")
	if path == "" {
		os.Exit(m.Run())
	}
	f := &fixture{Source: Source{Path: path, Files: []string{filepath.Dir(path)}}, during: func() {
		if fmt.Println("built"); os.Getenv("MODE") == "hang" {
			time.Sleep(time.Hour)
		}
	}}
	if err := f.load(); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func TestASourceIsParsedOncePerOptions(t *testing.T) {
	f := newFixture(t)
	f.check(t, 1)
	f.check(t, 1)
	f.Options = "others"
	f.check(t, 2)
	f.Options = nil
	f.check(t, 2)
	if len(regions.all) != 2 {
		t.Errorf("%d mappings of two entries", len(regions.all))
	}
	for _, path := range append(f.glob(""), f.folder) {
		if info, err := os.Stat(path); err != nil || info.Mode()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s is not private: %v, %v", path, info.Mode(), err)
		}
	}
}

func TestSomeSourcesStayOnTheHeap(t *testing.T) {
	for name, change := range map[string]func(*testing.T, *fixture){
		"small":  func(_ *testing.T, f *fixture) { f.Small = 2 },
		"off":    func(t *testing.T, _ *fixture) { t.Setenv(FolderVariable, "off") },
		"device": func(_ *testing.T, f *fixture) { f.Files = append(f.Files, os.DevNull) },
		"test":   func(t *testing.T, _ *fixture) { t.Setenv(FolderVariable, "") },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			change(t, f)
			f.check(t, 1)
			f.check(t, 2)
			if _, err := os.Stat(f.folder); err == nil {
				t.Error("the folder was made")
			}
		})
	}
}

func TestAChangedSourceIsParsedAgain(t *testing.T) {
	f := newFixture(t)
	must(t, f.other("").Run())
	before, err := os.Stat(f.Path)
	must(t, err)
	must(t, os.WriteFile(f.Path, []byte("b"), 0o600))
	if runtime.GOOS != "windows" { // even with the same size and time
		must(t, os.Chtimes(f.Path, time.Time{}, before.ModTime()))
	}
	f.check(t, 1)
	if entries := f.glob(entrySuffix); len(entries) != 1 {
		t.Errorf("the stale entry was kept: %q", entries)
	}
	must(t, os.WriteFile(f.Path+"2", nil, 0o600))
	f.check(t, 2)
	if entries := f.glob(entrySuffix); len(entries) != 2 {
		t.Errorf("the entry in use was removed: %q", entries)
	}
}

func TestASourceThatChangesWhileItIsParsedIsNotKept(t *testing.T) {
	f := newFixture(t)
	f.during = func() { must(t, os.WriteFile(f.Path, []byte("b"), 0o600)) }
	if err := f.load(); err == nil || !strings.Contains(err.Error(), "changed while it was read") {
		t.Errorf("got %v", err)
	}
	if left := f.glob(""); len(left) > 0 {
		t.Errorf("%q are left", left)
	}
}

func TestADamagedEntryIsBuiltAgain(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"empty":     func([]byte) []byte { return nil },
		"truncated": func(b []byte) []byte { return b[:len(b)/2] },
		"shortened": func(b []byte) []byte { return b[4096:] },
		"index":     func(b []byte) []byte { b[len(b)-trailerBytes-3]++; return b },
		"array":     func(b []byte) []byte { b[1000]++; return b },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			must(t, f.other("").Run())
			path := f.glob(entrySuffix)[0]
			sealed, err := os.Stat(path)
			must(t, err)
			content, err := os.ReadFile(path)
			must(t, errors.Join(err, os.WriteFile(path, damage(content), 0o600)))
			if name != "array" {
				must(t, os.Chtimes(path, time.Time{}, sealed.ModTime()))
			}
			f.check(t, 1)
		})
	}
}

func TestOneOfManyRunsBuilds(t *testing.T) {
	f := newFixture(t)
	said := make(chan string)
	const runs = 6
	for range runs {
		go func() {
			text, err := f.other("").Output()
			said <- fmt.Sprint(string(text), err)
		}()
	}
	var all string
	for range runs {
		all += <-said
	}
	if strings.Count(all, "built") != 1 || strings.Count(all, "<nil>") != runs {
		t.Errorf("the runs said %q", all)
	}
}

func TestAKilledBuildIsWaitedForAndThenSwept(t *testing.T) {
	f := newFixture(t)
	builder := f.other("hang")
	out, err := builder.StdoutPipe()
	must(t, errors.Join(err, builder.Start()))
	defer builder.Process.Kill() //nolint:errcheck // only if the test fails first
	_, err = out.Read(make([]byte, 1))
	must(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, _, err := Load(ctx, f.Source, f.build); !errors.Is(err, context.DeadlineExceeded) || f.builds > 0 {
		t.Errorf("waiting ended with %v after %d builds", err, f.builds)
	}
	f.Options = "others"
	if f.check(t, 1); len(f.glob(partialSuffix)) != 1 {
		t.Error("a running build was swept")
	}
	must(t, builder.Process.Kill())
	_ = builder.Wait()
	if f.check(t, 1); len(f.glob("")) != 2 {
		t.Errorf("more than an entry and its lock are left: %q", f.glob(""))
	}
}

func TestTheEntriesUsedLongestAgoMakeRoom(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs sparse files")
	}
	f := newFixture(t)
	f.check(t, 1)
	const day = 24 * time.Hour
	for _, other := range []struct {
		name  string
		bytes int64
		age   time.Duration
		stays bool
	}{{"a", 20e9, day, true}, {"b", 20e9, 2 * day, false}, {"c", 1, 3 * day, true}, {"d", 1, 31 * day, false}, {"not ours", 1, 99 * day, true}} {
		key := strings.Repeat(other.name, 32/len(other.name))
		path := filepath.Join(f.folder, key+"."+key+entrySuffix)
		must(t, errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, other.bytes), os.Chtimes(path, time.Time{}, time.Now().Add(-other.age))))
		defer func() {
			if _, err := os.Stat(path); (err == nil) != other.stays {
				t.Errorf("%s: %v, want it to stay: %t", other.name, err, other.stays)
			}
		}()
	}
	f.check(t, 1)
}

func TestAFailedWriteNamesTheFolderAndTheWayOut(t *testing.T) {
	shell, err := exec.LookPath("sh")
	if err != nil || runtime.GOOS == "windows" {
		t.Skip("it needs ulimit")
	}
	for _, blocks := range []int{100, 20_000} { // in an array, and in joining them
		f := newFixture(t)
		cmd := f.other("")
		cmd.Path, cmd.Args = shell, []string{"sh", "-c", fmt.Sprintf(`ulimit -f %d && exec "$0"`, blocks), os.Args[0]}
		said, _ := cmd.Output()
		if !strings.Contains(string(said), "in "+f.folder+": ") || !strings.Contains(string(said), "file too large; make room there, or set GRAPHFOLD_CACHE") {
			t.Errorf("it said %q", said)
		}
		if left := f.glob(""); len(left) > 0 {
			t.Errorf("%q are left", left)
		}
	}
}

func TestAResultIsRememberedForItsInputs(t *testing.T) {
	f := newFixture(t)
	_, e, err := Load(t.Context(), f.Source, f.build)
	must(t, err)
	type inputs struct {
		values []int64
		picks  []int32
	}
	computed := 0
	ask := func(in inputs, computes int) {
		t.Helper()
		computed = 0
		got := Remember("pick", func() int64 { computed++; return in.values[in.picks[0]] }, &in)
		if got != in.values[in.picks[0]] || computed != computes {
			t.Errorf("got %d after computing %d times, want %d after %d", got, computed, in.values[in.picks[0]], computes)
		}
	}
	wide := Get[int64](e, "wide")
	for _, in := range []inputs{{wide[:9], []int32{1}}, {wide[:9], []int32{2}}, {wide[1:10], []int32{2}}} {
		ask(in, 1)
		ask(in, 0)
	}
	for _, path := range f.glob(memoSuffix) {
		must(t, os.Truncate(path, 20))
	}
	ask(inputs{wide[1:10], []int32{2}}, 1)
	for range 2 {
		ask(inputs{slices.Clone(wide[:9]), []int32{1}}, 1)
	}
}
