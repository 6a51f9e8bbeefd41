package dataset

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/graphfold/graphfold/internal/cache"
	"github.com/graphfold/graphfold/internal/testenv"
)

// tripwire calls trip once a MiB of its files has been read.
type tripwire struct {
	fs.FS
	trip  func()
	bytes atomic.Int64
}

type wiredFile struct {
	fs.File
	wire *tripwire
}

func (w *tripwire) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(w.FS, name) }

func (w *tripwire) Open(name string) (fs.File, error) {
	f, err := w.FS.Open(name)
	return wiredFile{f, w}, err
}

func (f wiredFile) Read(p []byte) (int, error) {
	n, err := f.File.Read(p)
	if f.wire.bytes.Add(int64(n)) > 1<<20 {
		f.wire.trip()
	}
	return n, err
}

func TestAnEndedContextStopsEachReader(t *testing.T) {
	const edges = 1 << 20
	graphs := func(top folder) error { _, err := readFolder(top, Options{}); return err }
	nodes := func(top folder) error { _, err := readNodeFolder(top, NodeOptions{}); return err }
	ogb := tree{"raw/num-node-list.csv": "2", "raw/num-edge-list.csv": "1048576", "raw/edge.csv": strings.Repeat("0,1\n", edges)}
	arrays := tree{"x.npy": integers(1, 1), "edges.npy": integers(2, make([]int32, edges)...)}
	for name, c := range map[string]struct {
		files tree
		read  func(folder) error
	}{
		"graphs": {ogb, graphs},
		"nodes":  {ogb, nodes},
		"tables": {smallTables.with(tree{"edges.csv": strings.Repeat("a,b\n", edges)}), nodes},
		"arrays": {arrays, nodes},
		"npz":    {tree{"graph.npz": arrays.zipped(t) + strings.Repeat(" ", 4*edges)}, nodes},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.CacheAll(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			top := diskFolder(ctx, c.files.save(t))
			wire := &tripwire{FS: top.fsys, trip: cancel}
			top.fsys = wire
			if err := c.read(top); !errors.Is(err, context.Canceled) || wire.bytes.Load() > 2<<20 {
				t.Errorf("got %v after %d bytes", err, wire.bytes.Load())
			}
			left, _ := filepath.Glob(filepath.Join(os.Getenv(cache.FolderVariable), "*"))
			equal(t, "the cache's files", left, nil)
		})
	}
}

func TestAnEndedContextIsNoFaultOfAFile(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Read(ctx, smallOGB.save(t), Options{})
	equal(t, "graphs", err, context.Canceled)
	_, err = ReadNodes(ctx, smallTables.save(t), NodeOptions{})
	equal(t, "nodes", err, context.Canceled)
}
