package compress

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/flate"

	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/internal/tensorfile"
	"github.com/graphfold/graphfold/model"
)

func withFreeBytes(t *testing.T, bytes int) {
	before := freeBytes
	t.Cleanup(func() { freeBytes = before })
	freeBytes = bytes
}

func deflated(plain []byte) []byte {
	var packed bytes.Buffer
	w := nodetest.Must(flate.NewWriter(&packed, flate.DefaultCompression))
	nodetest.Must(w.Write(plain))
	nodetest.Must(0, w.Close())
	return packed.Bytes()
}

func TestASmallFileCannotAskForMuchMemory(t *testing.T) {
	const long, many = 1 << 19, maxKnown
	withFreeBytes(t, 1<<20)
	data := nodetest.Communities(2, 50, 6, false)
	c := compressor(t, untrained(data, "sage", false), data)
	zeros := slices.Repeat([]byte{1, 0}, 4) // any number of integers
	longID := append(binary.AppendUvarint([]byte{0}, long), make([]byte, long)...)
	sameID := append(binary.AppendUvarint(nil, long), 0)
	for name, bomb := range map[string]struct {
		method Method
		craft  func(*Bundle)
		ids    []byte
		cause  string
	}{
		"long ids":   {Random, func(b *Bundle) { b.Known = 2000 }, slices.Concat(longID, slices.Repeat(sameID, 1999)), "table of ids would unpack"},
		"many ids":   {Random, func(b *Bundle) { b.Known, b.contents.blobs["padding"] = 1<<21, make([]byte, 1<<16) }, make([]byte, 1<<22), "table of ids would unpack"},
		"many nodes": {Random, func(b *Bundle) { b.Known = many }, nil, "graph would unpack"},
		"clusters":   {VNG, func(b *Bundle) { b.Known, b.contents.blobs["clusters"] = many, zeros }, nil, "graph would unpack"},
		"codes": {Codes, func(b *Bundle) {
			b.Known, b.Rows, b.contents.blobs["codes"] = many, 2, slices.Concat([]byte{1, 2, 1}, zeros, []byte{1}, zeros)
		}, nil, "graph would unpack"},
		"codewords": {Codes, func(b *Bundle) {
			b.Rows, b.contents.blobs["words"] = mostStages*mostWords, zeros[:6]
			b.contents.blobs["codes"] = append([]byte{1, mostStages}, slices.Repeat(append(binary.AppendUvarint(nil, mostWords), zeros...), mostStages)...)
		}, nil, "graph would unpack"},
		"factors of rank 0": {VNG, func(b *Bundle) {
			b.Rows = many
			b.contents.putFloats("adjacency.left", nil, many, 0)
			b.contents.putFloats("adjacency.right", nil, 0, many)
		}, nil, "graph would unpack"},
		"factors of a vast rank": {VNG, func(b *Bundle) {
			b.contents.putFloats("adjacency.left", make([]float32, b.Rows*1000), b.Rows, 1000)
			b.contents.putFloats("adjacency.right", make([]float32, b.Rows*1000), 1000, b.Rows)
		}, nil, "graph.adjacency is missing or malformed"},
	} {
		b, path := c.training.fit(t.Context(), 0.3, Options{Method: bomb.method}).Bundle, filepath.Join(t.TempDir(), "b")
		bomb.craft(b)
		file, _, err := b.file()
		if bomb.ids != nil {
			file.Blobs[idsName] = deflated(bomb.ids)
		}
		nodetest.Must(0, tensorfile.Write(path, nodetest.Must(file, err)))

		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if b, err = Load(path); err == nil {
			_, err = b.Open(model.RunOptions{})
		}
		runtime.ReadMemStats(&after)
		if taken := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), bomb.cause) || taken > 8<<20 {
			t.Errorf("%s: got %v after %d MB, want %q", name, err, taken>>20, bomb.cause)
		}
	}
}

func TestWhatPacksTooWellIsPaddedAndOpens(t *testing.T) {
	withFreeBytes(t, 0)
	data := nodetest.Communities(2, 10_000, 1, false)
	for v := range data.IDs {
		data.IDs[v] = fmt.Sprint(strings.Repeat("/far", 500), v)
	}
	c, fresh := compressor(t, untrained(data, "sage", false), data), data.Split.Test[:5]
	r := nodetest.Must(c.Compress(t.Context(), Options{Method: Random, Ratio: 1e-6, TrainOnly: true}))
	if r.contents.blobs["padding"] == nil || r.IDs*mostExpansion < 2000*r.Known {
		t.Errorf("it is not padded: %+v", r.Sizes)
	}
	want := c.outputs(c.open(r.Bundle), arrival(c.graph, c.training.knownAs, fresh))
	nodetest.Near(t, "outputs", outputs(t, reopened(t, r.Bundle), newcomers(data, fresh), Asking{}), want, 1e-6)
}
