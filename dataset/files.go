package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/graphfold/graphfold/table"
)

// folder is a directory on disk or inside a zip file.
type folder struct {
	ctx      context.Context // ends the reading of its files
	fsys     fs.FS
	origin   string // the path of fsys, for messages
	dir      string // within fsys
	zipBytes int64  // the size of the zip file, or 0 on disk
	// mostUnpacked bounds each member of a zip file. It follows from the outermost one, so that nesting gains nothing.
	mostUnpacked int64
}

func diskFolder(ctx context.Context, path string) folder {
	return folder{ctx: ctx, fsys: os.DirFS(path), origin: path, dir: "."}
}

func (f folder) sub(name string) folder {
	f.dir = path.Join(f.dir, name)
	return f
}

func (f folder) path() string { return filepath.Join(f.origin, filepath.FromSlash(f.dir)) }

func (f folder) stat(name string) (fs.FileInfo, error) { return fs.Stat(f.fsys, f.sub(name).dir) }

// has reports whether name may exist, so that an unreadable file fails when it
// is opened and is not taken for an absent one.
func (f folder) has(name string) bool {
	_, err := f.stat(name)
	return !errors.Is(err, fs.ErrNotExist)
}

// list returns sorted names, less hidden ones and those that macOS adds to a zip.
func (f folder) list() (folders, files []string, err error) {
	entries, err := fs.ReadDir(f.fsys, f.dir)
	if err != nil {
		return nil, nil, table.ReadError(f.path(), err)
	}
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasPrefix(name, ".") || name == "__MACOSX" {
			continue
		}
		// Unlike the entry, stat follows symbolic links.
		if info, err := f.stat(name); err == nil && info.IsDir() {
			folders = append(folders, name)
		} else {
			files = append(files, name)
		}
	}
	return folders, files, nil
}

// file may be absent. One of text may be gzipped.
type file struct {
	in      folder
	name    string
	exists  bool
	hasTwin bool // it is there both gzipped and plain
}

// file finds name or name.gz. If neither is there, messages speak of name.
func (f folder) file(name string) file {
	plain := f.has(name)
	if f.has(name + ".gz") {
		return file{in: f, name: name + ".gz", exists: true, hasTwin: plain}
	}
	return file{in: f, name: name, exists: plain}
}

// named returns the file of exactly that name.
func (f folder) named(name string) file { return file{in: f, name: name, exists: f.has(name)} }

func (f file) path() string { return f.in.sub(f.name).path() }

func (f file) gzipped() bool { return strings.HasSuffix(f.name, ".gz") }

// open returns the bytes as they are stored.
func (f file) open() (fs.File, error) {
	stored, err := f.in.fsys.Open(f.in.sub(f.name).dir)
	if err != nil {
		return nil, table.ReadError(f.path(), err)
	}
	if err := f.checkMember(stored); err != nil {
		closeInput(stored)
		return nil, fmt.Errorf("%s: %w", f.path(), err)
	}
	return stored, nil
}

// interruptible fails to read once its context has ended.
type interruptible struct {
	ctx context.Context
	r   io.Reader
}

func (i interruptible) Read(p []byte) (int, error) {
	if err := i.ctx.Err(); err != nil {
		return 0, err
	}
	return i.r.Read(p)
}

// read calls use with the file's text in UTF-8.
func (f file) read(use func(io.Reader) error) error {
	if !f.exists {
		return fmt.Errorf("%s: the file is missing, and so is %s.gz", f.path(), f.name)
	}
	if f.hasTwin {
		return fmt.Errorf("%s: %s is there too and may differ; keep only one of them", f.path(), strings.TrimSuffix(f.name, ".gz"))
	}
	stored, err := f.open()
	if err != nil {
		return err
	}
	defer closeInput(stored)
	var r io.Reader = stored
	if f.gzipped() {
		if r, err = gzip.NewReader(stored); err != nil {
			return table.ReadError(f.path(), err)
		}
		r = f.bounded(r)
	}
	if f.gzipped() || f.in.zipBytes > 0 {
		ahead := newReadAhead(r)
		defer closeInput(ahead)
		r = ahead
	}
	return use(table.Text(interruptible{f.in.ctx, r}))
}

// capacity returns how many of the claimed values to allocate before reading
// them: all, unless the file looks too small. Slices can still grow beyond it.
func (f file) capacity(claimed int) int {
	const valuesPerPackedByte = 32
	info, err := f.in.stat(f.name)
	if err != nil {
		return 0
	}
	credible := info.Size()
	if f.gzipped() {
		credible *= valuesPerPackedByte
	}
	if f.in.zipBytes > 0 {
		// The size of a zip member is itself only a claim.
		credible = min(credible, f.in.zipBytes*valuesPerPackedByte)
	}
	return int(max(0, min(int64(claimed), credible)))
}

// closeInput ignores the error, since nothing is lost if an input fails to close.
func closeInput(c io.Closer) { _ = c.Close() }
