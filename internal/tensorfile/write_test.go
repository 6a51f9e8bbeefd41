package tensorfile

import (
	"bytes"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sample() File {
	return File{
		Metadata: map[string]string{"format": "1", "note": "β \"<x>\"\n"},
		Tensors: map[string]Tensor{
			"weight":  {[]int{2, 3}, []float32{1, -2, 3.5, 0, 5, 6}},
			"special": {[]int{3}, []float32{float32(math.NaN()), float32(math.Inf(-1)), math.SmallestNonzeroFloat32}},
			"scalar":  {nil, []float32{7}},
			"void":    {[]int{0, 4}, nil},
		},
	}
}

func identical(a, b File) bool {
	sameBits := func(x, y float32) bool { return math.Float32bits(x) == math.Float32bits(y) }
	return maps.Equal(a.Metadata, b.Metadata) && maps.EqualFunc(a.Tensors, b.Tensors, func(x, y Tensor) bool {
		return slices.Equal(x.Shape, y.Shape) && slices.EqualFunc(x.Data, y.Data, sameBits)
	})
}

func saved(t testing.TB, f File) (path string, content []byte) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "model.safetensors")
	must(t, Write(path, f))
	content, err := os.ReadFile(path)
	must(t, err)
	return path, content
}

func vector(length int) File {
	values := make([]float32, length)
	for i := range values {
		values[i] = float32(i)
	}
	return File{Tensors: map[string]Tensor{"v": {[]int{length}, values}}}
}

func TestRoundTrip(t *testing.T) {
	for i, want := range []File{sample(), {}, vector(pieceBytes / valueBytes), vector(2*pieceBytes/valueBytes + 1)} {
		path, _ := saved(t, want)
		for _, read := range []func(string) (File, error){Read, ReadForeign} {
			got, err := read(path)
			must(t, err)
			if !identical(got, want) {
				t.Errorf("file %d changed", i)
			}
		}
	}
}

func TestBytesAreRepeatable(t *testing.T) {
	_, first := saved(t, sample())
	for range 10 {
		if _, again := saved(t, sample()); !bytes.Equal(again, first) {
			t.Fatalf("got %q, then %q", first, again)
		}
	}
}

// If this value changes, every file that users have saved becomes unreadable.
func TestChecksumIsStable(t *testing.T) {
	const want = "xxh3-128:7371574cf7be68f0a5f89f2c2c2b8d33"
	if got := checksum(sample()); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func bytesAllocated(run func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestDataIsNeverHeldTwice(t *testing.T) {
	const size, slack = 8 << 20, 1 << 20
	f, path := vector(size/valueBytes), filepath.Join(t.TempDir(), "large")
	if got := bytesAllocated(func() { must(t, Write(path, f)) }); got > slack {
		t.Errorf("Write allocated %d bytes", got)
	}
	if got := bytesAllocated(func() { _, err := Read(path); must(t, err) }); got > size+slack {
		t.Errorf("Read allocated %d bytes", got)
	}
}

func TestWriteRefusesWhatCouldNotBeReadBack(t *testing.T) {
	one := []float32{1}
	for cause, f := range map[string]File{
		"shape [2] but 1 values": {Tensors: map[string]Tensor{"w": {[]int{2}, one}}},
		"shape [-1 -1]":          {Tensors: map[string]Tensor{"w": {[]int{-1, -1}, one}}},
		`name "__metadata__"`:    {Tensors: map[string]Tensor{metadataKey: {nil, one}}},
		`name "\xff"`:            {Tensors: map[string]Tensor{"\xff": {nil, one}}},
		`key "checksum"`:         {Metadata: map[string]string{checksumKey: "mine"}},
		`key "k" is not UTF-8`:   {Metadata: map[string]string{"k": "caf\xe9"}},
	} {
		path := filepath.Join(t.TempDir(), "model")
		if err := Write(path, f); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got error %v, want %q", err, cause)
		}
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s: a file was written", cause)
		}
	}
}
