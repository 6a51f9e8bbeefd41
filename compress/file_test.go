package compress

import (
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/internal/tensorfile"
	"github.com/graphfold/graphfold/model"
)

func TestIntegersAndIDsSurviveTheirCoding(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for _, count := range []int{0, 1, 2, 3, 17, 300, 70_000} {
		for _, end := range []float64{1, 2, 3, 250, 5000, 1 << 30} {
			for _, skew := range []int{1, 12} {
				values := make([]int32, count)
				for i := range values {
					share := 1.0
					for range skew {
						share *= rng.Float64()
					}
					values[i] = int32(share * end)
				}
				f := frames{rest: appendIntegers(nil, values)}
				if got := f.integers(count, int(end)); !slices.Equal(got, values) || f.err != nil || len(f.rest) > 0 {
					t.Fatalf("%d values below %g came back as others (%v)", count, end, f.err)
				}
			}
		}
	}
	ids := []string{"007", "7", "", "acct:é", "acct:", "acct:\xff\x00", "9007199254740993"}
	if got, err := unpackIDs(packIDs(ids), len(ids)); !slices.Equal(got, ids) {
		t.Errorf("got %q, %v", got, err)
	}
}

// modest returns a small bundle of the training nodes.
func modest(tb testing.TB, c *Compressor, method Method) *Bundle {
	effort := 0.3
	if method == Codes {
		effort = 500
	}
	b := c.training.fit(tb.Context(), effort, Options{Method: method}).Bundle
	b.ids = c.training.ids()
	return b
}

// A checksum guards against damage, so this stands for a file that was written wrongly.
func FuzzBundlesContents(f *testing.F) {
	data := nodetest.Communities(2, 100, 6, false)
	c, fresh := compressor(f, untrained(data, "gcn", false), data), newcomers(data, data.Split.Test)
	var bundles []*Bundle
	var names []string
	for _, method := range Methods {
		b := modest(f, c, method)
		for _, name := range slices.Sorted(maps.Keys(b.contents.blobs)) {
			blob := b.contents.blobs[name]
			f.Add(uint8(len(names)), blob)
			f.Add(uint8(len(names)), blob[:len(blob)/2])
			bundles, names = append(bundles, b), append(names, name)
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, blob []byte) {
		_, _ = unpackIDs(blob, 60)
		i := int(which) % len(names)
		b := *bundles[i]
		b.contents.blobs = maps.Clone(b.contents.blobs)
		b.contents.blobs[names[i]] = blob
		if s, err := b.Open(model.RunOptions{Threads: 1}); err == nil {
			defer s.Close()
			if got := outputs(t, s, fresh, Asking{}); len(got) != 4*fresh.Count {
				t.Errorf("got %d outputs", len(got))
			}
		}
	})
}

func FuzzBundlesMetadata(f *testing.F) {
	data := nodetest.Communities(2, 100, 6, false)
	data.Features[0] = 1e6 // for a tail
	c, fresh := compressor(f, untrained(data, "gcn", false), data), newcomers(data, data.Split.Test)
	var files []tensorfile.File
	for i, method := range Methods {
		b := modest(f, c, method)
		file, _, err := b.file()
		files = append(files, nodetest.Must(file, err))
		f.Add(uint8(i), file.Metadata["model"], file.Metadata["bundle"])
	}
	f.Fuzz(func(t *testing.T, which uint8, description, summary string) {
		file := files[int(which)%len(files)]
		file.Metadata, file.Tensors, file.Blobs = maps.Clone(file.Metadata), maps.Clone(file.Tensors), maps.Clone(file.Blobs)
		file.Metadata["model"], file.Metadata["bundle"] = description, summary
		b, err := decode(file)
		if err != nil {
			return
		}
		if s, err := b.Open(model.RunOptions{Threads: 1}); err == nil {
			defer s.Close()
			if p, err := s.Predict(t.Context(), fresh, Asking{}); err == nil && (len(p.Errors) != fresh.Count || p.WriteCSV(io.Discard) != nil) {
				t.Errorf("%d answers for %d nodes", len(p.Errors), fresh.Count)
			}
		}
	})
}
