package cache

import (
	"cmp"
	"context"
	"io"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/edsrzf/mmap-go"
)

// Writer takes the arrays of an entry. It writes them and never maps them for writing, so a full disk is an error and no signal.
type Writer struct {
	ctx     context.Context
	place   *place // nil on the heap
	partial string // a folder with a file for each array

	mutex sync.Mutex
	all   []*spool
	named map[string]*spool
	err   error
}

// OnDisk reports whether the arrays go to a file, and not to the heap.
func (w *Writer) OnDisk() bool { return w.place != nil }

func (w *Writer) add(name string, s *spool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.all == nil {
		w.named = map[string]*spool{}
	}
	if w.all = append(w.all, s); name != "" {
		w.named[name] = s
	}
}

// note keeps the first failure and returns it, so that one array's stops the others too.
func (w *Writer) note(err error) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.err = cmp.Or(w.err, w.ctx.Err(), w.place.describe(err))
	return w.err
}

func (w *Writer) failure() error { return w.note(nil) }

func (w *Writer) onHeap() *Entry {
	e := &Entry{arrays: map[string]span{}}
	for name, s := range w.named {
		e.arrays[name] = span{s.kind, s.held()}
	}
	return e
}

// commit appends the other arrays to the largest one's file, which spares copying that one.
func (w *Writer) commit(header any) (err error) {
	// No write can give a file an earlier time, and every file system keeps even seconds.
	x := index{Arrays: map[string]extent{}, Sealed: time.Now().Add(-time.Hour).Unix() &^ 1}
	if x.Header, err = seal(header); err != nil {
		return err
	}
	kept := slices.Collect(maps.Values(w.named))
	for _, s := range w.all {
		if !slices.Contains(kept, s) {
			s.remove() // the copies need the room
		}
	}
	names := slices.SortedFunc(maps.Keys(w.named), func(a, b string) int {
		return cmp.Or(cmp.Compare(w.named[b].written, w.named[a].written), cmp.Compare(a, b))
	})
	out := new(spool)
	if len(names) > 0 {
		out = w.named[names[0]]
	}
	if err := out.create(w.partial); err != nil {
		return err
	}
	defer out.remove()
	const alignment = 64
	for _, name := range names {
		s := w.named[name]
		array := extent{s.kind, x.Size, s.written + int64(len(s.held()))}
		padding := make([]byte, -array.Bytes&(alignment-1))
		if err := w.ctx.Err(); err != nil {
			return err
		} else if err := s.moveTo(out.file, padding); err != nil {
			return err
		}
		x.Arrays[name], x.Size = array, x.Size+array.Bytes+int64(len(padding))
	}
	trailer, err := seal(x)
	if err != nil {
		return err
	}
	_, err = out.file.Write(trailer)
	if err := cmp.Or(err, out.file.Sync(), out.file.Close(), os.Chtimes(out.file.Name(), time.Time{}, time.Unix(x.Sealed, 0))); err != nil {
		return err
	}
	return os.Rename(out.file.Name(), w.place.entry())
}

func (w *Writer) discard() {
	for _, s := range w.all {
		s.remove()
	}
	_ = os.RemoveAll(w.partial)
}

// spool is the file of one array, whatever its type.
type spool struct {
	w       *Writer
	kind    string
	held    func() []byte // what follows the written bytes
	file    *os.File      // nil until the first write
	written int64
	views   []mmap.MMap
}

func (s *spool) create(folder string) (err error) {
	if s.file == nil {
		s.file, err = os.CreateTemp(folder, "")
	}
	return err
}

func (s *spool) write() error {
	if err := s.w.note(s.create(s.w.partial)); err != nil {
		return err
	}
	n, err := s.file.Write(s.held())
	s.written += int64(n)
	return s.w.note(err)
}

func (s *spool) view() ([]byte, error) {
	region, err := mapFile(s.file)
	if err == nil {
		s.views = append(s.views, region)
	}
	return region, s.w.note(err)
}

func (s *spool) moveTo(out *os.File, padding []byte) error {
	s.closeViews()
	if s.file != nil && s.file != out {
		defer s.remove()
		if _, err := s.file.Seek(0, io.SeekStart); err != nil {
			return err
		}
		if _, err := io.Copy(out, s.file); err != nil {
			return err
		}
	}
	if _, err := out.Write(s.held()); err != nil {
		return err
	}
	_, err := out.Write(padding)
	return err
}

func (s *spool) closeViews() {
	for _, region := range s.views {
		unmap(region)
	}
	s.views = nil
}

func (s *spool) remove() {
	if s.closeViews(); s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
	s.file, s.written = nil, 0
}
