// Package cache keeps what a reader made of a large input in one memory-mapped file, so that
// the input is parsed once and need not fit in memory. A small input takes the same path through
// the reader, and stays on the heap.
//
// Mapped arrays are read-only. They stay mapped until the process ends, since the garbage collector
// cannot see who still holds a slice of one; loading an entry again gives the same mapping.
package cache

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// The environment's settings.
const (
	FolderVariable = "GRAPHFOLD_CACHE"       // a folder, or "off"
	SmallVariable  = "GRAPHFOLD_CACHE_BYTES" // replaces every Source.Small
)

// Load returns the header and the arrays that build makes of the source, and calls it only if the cache lacks them.
// The header's type must suit encoding/gob. An error from build is returned as it is.
func Load[H any](ctx context.Context, source Source, build func(*Writer) (H, error)) (header H, e *Entry, err error) {
	place, err := locate(source)
	if err != nil {
		return header, nil, err
	}
	return load(ctx, place, build)
}

// load builds on the heap if there is no place.
func load[H any](ctx context.Context, place *place, build func(*Writer) (H, error)) (header H, e *Entry, err error) {
	if place == nil {
		w := &Writer{ctx: ctx}
		header, err = build(w)
		return header, w.onHeap(), err
	}
	defer place.sweep()
	if e, err = open(place.entry()); err != nil {
		e, err = place.fill(ctx, func(w *Writer) (any, error) { return build(w) })
	}
	if err != nil {
		return header, nil, err
	}
	place.markUsed()
	e.place.Store(place)
	return header, e, unseal(e.header, &header)
}

// place is where the cache keeps one state of one source.
type place struct {
	source     Source
	folder     string
	key, stamp string // hashes: of what is read, and of the state of its files and of this program
}

// The files of a source are named by its key, then by one of these.
const (
	entrySuffix   = ".cache"
	lockSuffix    = ".lock" // its time is that of the entry's last use
	memoSuffix    = ".memo"
	partialSuffix = ".partial"
)

func (p *place) entry() string { return filepath.Join(p.folder, p.key+"."+p.stamp+entrySuffix) }

func (p *place) lock(key string) string { return filepath.Join(p.folder, key+lockSuffix) }

// locate returns nil if the source is not to be cached.
func locate(source Source) (*place, error) {
	folder := os.Getenv(FolderVariable)
	named := folder != ""
	if folder == "off" || !named && testing.Testing() { // no test leaves files in a person's home
		return nil, nil
	}
	small, err := source.small()
	if err != nil {
		return nil, err
	}
	now, ok := source.look()
	if !ok || now.bytes < small || program() == "" {
		return nil, nil
	}
	if !named {
		if folder, err = os.UserCacheDir(); err != nil {
			return nil, nil
		}
		folder = filepath.Join(folder, "graphfold")
	}
	p := &place{source: source, folder: folder, key: source.key(), stamp: now.stamp()}
	if _, err := os.Stat(p.entry()); err == nil {
		return p, nil
	}
	if err := p.prepare(); err != nil && !named {
		return nil, nil // many containers have no home to write to
	} else if err != nil {
		return nil, p.describe(err)
	}
	now.settle()
	return p, nil
}

func (p *place) prepare() error {
	if err := os.MkdirAll(p.folder, 0o700); err != nil {
		return err
	}
	lock, err := os.OpenFile(p.lock(p.key), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	return lock.Close()
}

// fill builds the entry, unless another run does so first.
func (p *place) fill(ctx context.Context, build func(*Writer) (any, error)) (*Entry, error) {
	lock, err := waitForLock(ctx, p.lock(p.key))
	if err != nil {
		return nil, err
	}
	if lock != nil {
		defer lock.Close()
	}
	if e, err := open(p.entry()); err == nil {
		return e, nil
	}
	p.tidy(p.files()[p.key], p.isCurrent, lock != nil) // before building, since the disk may not hold both

	partial, err := os.MkdirTemp(p.folder, p.key+".*"+partialSuffix)
	if err != nil {
		return nil, p.describe(err)
	}
	w := &Writer{ctx: ctx, place: p, partial: partial}
	defer w.discard()
	header, err := build(w)
	if failure := w.failure(); failure != nil {
		return nil, failure // the reader's own error may only follow from it
	} else if err != nil {
		return nil, err
	}
	if now, ok := p.source.look(); !ok || now.stamp() != p.stamp {
		return nil, fmt.Errorf("%s changed while it was read; try again when nothing writes to it", p.source.Path)
	}
	if err := w.commit(header); err != nil {
		return nil, w.note(err)
	}
	e, err := open(p.entry())
	return e, p.describe(err)
}

// describe leaves out the names of the cache's own files, which mean nothing to the user.
func (p *place) describe(err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot cache %s in %s: %w; make room there, or set %s to another folder, or to off to read into memory",
		p.source.Path, p.folder, err, FolderVariable)
}
