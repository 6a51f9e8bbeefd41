package cache

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"

	"github.com/graphfold/graphfold/internal/rawbytes"
)

// Entry is the named arrays that were made of one source.
type Entry struct {
	arrays  map[string]span
	header  []byte
	content []byte       // the whole file
	file    os.FileInfo  // nil on the heap
	inUse   *flock.Flock // held for good, since on NFS a file that another machine removes is gone from its mappings
	place   atomic.Pointer[place]
}

type span struct {
	kind  string
	bytes []byte
}

// Get returns an array, or nil if it is absent or empty. Nothing may write to it.
func Get[T rawbytes.Number](e *Entry, name string) []T {
	array, ok := e.arrays[name]
	if ok && array.kind != kindOf[T]() {
		panic(fmt.Sprintf("cache: %s holds %s, not %s", name, array.kind, kindOf[T]()))
	}
	return rawbytes.As[T](array.bytes)
}

func kindOf[T rawbytes.Number]() string { return fmt.Sprintf("%T", T(0)) }

// index follows the arrays in a file.
type index struct {
	Arrays map[string]extent
	Size   int64 // of the arrays together
	Header []byte
	// Sealed is the time that the file was given. Any later write changes that, which shows damage without a pass over gigabytes.
	Sealed int64
}

type extent struct {
	Kind          string
	Offset, Bytes int64
}

var opened struct {
	sync.Mutex
	entries []*Entry
}

func open(path string) (*Entry, error) {
	opened.Lock()
	defer opened.Unlock()
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	for _, e := range opened.entries {
		if os.SameFile(e.file, info) && e.file.ModTime().Equal(info.ModTime()) && e.file.Size() == info.Size() {
			return e, nil
		}
	}
	content, err := mapFile(file)
	if err != nil {
		return nil, err
	}
	var x index
	if unseal(content, &x) != nil || x.Size != info.Size()-sealedBytes(content) || x.Sealed != info.ModTime().Unix() {
		unmap(content)
		return nil, errDamaged
	}
	e := &Entry{arrays: map[string]span{}, header: x.Header, content: content, file: info, inUse: flock.New(path, flock.SetFlag(os.O_RDONLY))}
	_, _ = e.inUse.TryRLock() // not every file system has locks
	for name, array := range x.Arrays {
		e.arrays[name] = span{array.Kind, content[array.Offset:][:array.Bytes]}
	}
	opened.entries = append(opened.entries, e)
	return e, nil
}
