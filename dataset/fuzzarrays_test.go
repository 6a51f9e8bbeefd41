package dataset

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/internal/npy"
)

func integers(rows int, values ...int32) string {
	cells, _ := binary.Append(nil, binary.LittleEndian, values) // it can write any number
	return npy.Header("<i4", rows, len(values)/rows) + string(cells)
}

func TestSparseFeaturesMustSumToFiniteNumbers(t *testing.T) {
	large, _ := binary.Append(nil, binary.LittleEndian, []float32{3e38, 3e38})
	arrays := tree{
		"labels.npy": integers(2, 0, 1), "edge_index.npy": integers(2, 0, 1), "attr_shape.npy": integers(2, 2, 3),
		"attr_indptr.npy": integers(3, 0, 0, 2), "attr_indices.npy": integers(2, 2, 2), "attr_data.npy": npy.Header("<f4", 2) + string(large),
	}
	_, err := ReadNodes(t.Context(), arrays.save(t), NodeOptions{})
	wantError(t, err, "row 1, column 2 (counted from 0) is +Inf")
}

// FuzzNPZ changes one array of an archive, or with which past the last, all of its bytes.
func FuzzNPZ(f *testing.F) {
	listed := tree{
		"x.npy": integers(3, 1, 2, 3, 4, 5, 6), "y.npy": integers(3, 0, 1, -1), "edge_index.npy": integers(2, 0, 1, 2, 1, 2, 0),
		"edge_weight.npy": integers(3, 1, 2, 3), "train_mask.npy": integers(3, 1, 1, 0), "val_mask.npy": integers(3, 0, 0, 0), "test_mask.npy": integers(3, 0, 0, 1),
	}
	sparse := tree{"labels.npy": integers(3, 0, 1, 0)}
	for _, prefix := range []string{"adj_", "attr_"} {
		maps.Copy(sparse, tree{
			prefix + "shape.npy": integers(2, 3, 3), prefix + "indptr.npy": integers(4, 0, 1, 1, 2), prefix + "indices.npy": integers(2, 1, 0), prefix + "data.npy": integers(2, 1, 2),
		})
	}
	packed := func(arrays tree) string {
		var file bytes.Buffer
		w := zip.NewWriter(&file)
		for _, name := range slices.Sorted(maps.Keys(arrays)) {
			member, _ := w.CreateHeader(&zip.FileHeader{Name: name}) // a buffer cannot fail
			_, _ = member.Write([]byte(arrays[name]))
		}
		_ = w.Close()
		return file.String()
	}
	bases, path := map[bool]tree{false: listed, true: sparse}, filepath.Join(f.TempDir(), "data.npz")
	read := func(tb testing.TB, content string) (*Nodes, error) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			tb.Fatal(err)
		}
		return ReadNodes(tb.Context(), path, NodeOptions{})
	}
	for isSparse, arrays := range bases {
		if _, err := read(f, packed(arrays)); err != nil {
			f.Fatal(err)
		}
		for i, name := range slices.Sorted(maps.Keys(arrays)) {
			f.Add(isSparse, uint8(i), arrays[name])
		}
		f.Add(isSparse, uint8(len(arrays)), packed(arrays))
	}
	f.Fuzz(func(t *testing.T, isSparse bool, which uint8, content string) {
		if names := slices.Sorted(maps.Keys(bases[isSparse])); int(which) < len(names) {
			content = packed(bases[isSparse].with(tree{names[which]: content}))
		}
		n, err := read(t, content)
		if err != nil {
			wantError(t, err, "data.npz")
			return
		}
		equal(t, "features", len(n.Features), n.Count*n.Width)
		if n.Width < 1000 {
			describeNodes(n) // follows every edge and label
		}
	})
}
