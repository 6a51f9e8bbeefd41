package dataset

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"hash/crc32"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/internal/npy"
)

// zerosNPZ returns a sound archive of one graph, whose features are so many MiB of zeros of a type.
func zerosNPZ(t *testing.T, kind string, mebibytes int) string {
	const nodes = 1 << 10
	// A flushed run of deflate's blocks that refers to nothing before it may be repeated.
	deflated := func(text []byte, end func(*flate.Writer) error) []byte {
		var packed bytes.Buffer
		w, err := flate.NewWriter(&packed, flate.BestCompression)
		check(t, err)
		_, err = w.Write(text)
		check(t, err)
		check(t, end(w))
		return packed.Bytes()
	}
	header, zeros := []byte(npy.Header(kind, nodes, mebibytes<<20/nodes/int(kind[2]-'0'))), make([]byte, 1<<20)
	packed := append(deflated(header, (*flate.Writer).Flush), bytes.Repeat(deflated(zeros, (*flate.Writer).Flush), mebibytes)...)
	packed = append(packed, deflated(nil, (*flate.Writer).Close)...)
	sum := crc32.ChecksumIEEE(header)
	for range mebibytes {
		sum = crc32.Update(sum, crc32.IEEETable, zeros)
	}
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	check(t, w.AddFS(tree{"edges.npy": integers(3, 0, 1, 1, 2, 2, 0)}.fs()))
	member, err := w.CreateRaw(&zip.FileHeader{
		Name: "x.npy", Method: zip.Deflate, CRC32: sum, CompressedSize64: uint64(len(packed)), UncompressedSize64: uint64(len(header) + mebibytes<<20),
	})
	check(t, err)
	_, err = member.Write(packed)
	check(t, err)
	check(t, w.Close())
	return archive.String()
}

func TestBombsAreRefusedUnread(t *testing.T) {
	floats := zerosNPZ(t, "<f4", 2048)
	dir := tree{
		"floats.npz": floats,
		"bytes.npz":  zerosNPZ(t, "|u1", 512), // which are 2 GiB as floats
		"nested.zip": tree{"graph.npz": zerosNPZ(t, "<f4", 1200)}.zipped(t),
		"outer.zip":  strings.NewReplacer("x.npy", "g.npz", "edges.npy", "notes.doc").Replace(floats),
	}.save(t)
	for name, want := range map[string]string{
		"floats.npz": "floats.npz/x.npy: it unpacks to 2147483776 bytes, and the limit",
		"bytes.npz":  "bytes.npz/x.npy: it unpacks to 2147483648 bytes, and the limit",
		"nested.zip": "graph.npz/x.npy: it unpacks to 1258291328 bytes, and the limit",
		"outer.zip":  "outer.zip/g.npz: it unpacks to 2147483776 bytes, and the limit",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := ReadNodes(t.Context(), filepath.Join(dir, name), NodeOptions{})
		runtime.ReadMemStats(&after)
		wantError(t, err, want)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 4<<20 {
			t.Errorf("%s: allocated %d bytes", name, allocated)
		}
	}
}

func TestZerosWithinTheLimitAreRead(t *testing.T) {
	npz := zerosNPZ(t, "<f4", 16)
	dir := tree{"graph.npz": npz, "graph.zip": tree{"graph.npz": npz}.zipped(t)}.save(t)
	for _, name := range []string{"graph.npz", "graph.zip"} {
		n, err := ReadNodes(t.Context(), filepath.Join(dir, name), NodeOptions{})
		check(t, err)
		equal(t, name, [3]int{n.Count, n.Width, len(n.Edges.From)}, [3]int{1024, 4096, 3})
	}
}

func TestAGzippedFileMayUnpackOnlySoFar(t *testing.T) {
	edges := strings.Repeat("1, 2\n", 1<<16)
	dir := smallTU.with(tree{"T_A.txt": edges, "T_edge_labels.txt": absent}).gzipped(t).folder()
	dir.mostUnpacked = int64(len(edges))
	_, err := readFolder(dir, Options{})
	check(t, err)
	dir.mostUnpacked--
	_, err = readFolder(dir, Options{})
	wantError(t, err, "T_A.txt.gz: cannot read: it unpacks to more than 327679 bytes")
}
