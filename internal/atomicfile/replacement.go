package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

const (
	temporaryPrefix = ".graphfold-"
	temporarySuffix = ".partial"
)

// replacement is a temporary file beside its destination. It is locked while in
// use, which tells it from one whose writer was killed.
type replacement struct {
	*os.File
	dest   destination
	unlock func()
}

// unfinished has a key for the name of each of this process's replacements.
var unfinished sync.Map

// Abandon removes the temporary files of the writes under way, for a process that exits without waiting for them.
func Abandon() {
	for name := range unfinished.Range {
		_ = os.Remove(name.(string))
	}
}

func newReplacement(dest destination) (*replacement, error) {
	permissions := fs.FileMode(0o666)
	if dest.existing != nil {
		// Private content must not be readable on its way either. The lock needs the owner's write bit.
		permissions = dest.existing.Mode().Perm() | 0o600
	}
	for {
		name := filepath.Join(filepath.Dir(dest.path), temporaryPrefix+rand.Text()+temporarySuffix)
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
		if err != nil {
			return nil, err
		}
		unfinished.Store(name, nil)
		// Where locks do not work, nobody can lock the file to remove it either.
		unlock, _ := lock(name, true)
		r := &replacement{File: file, dest: dest, unlock: unlock}
		if _, err := os.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
			return r, nil
		}
		r.release() // another writer took it for abandoned just before we locked it
	}
}

func (r *replacement) commit() error {
	if r.dest.existing != nil {
		// Some file systems have no permissions, which is no reason to lose the content.
		_ = r.Chmod(r.dest.existing.Mode().Perm())
	}
	if err := r.Sync(); err != nil {
		return err
	}
	if err := r.Close(); err != nil {
		return err
	}
	if err := os.Rename(r.Name(), r.dest.path); err != nil {
		return err
	}
	// This makes the rename survive a power cut, on the systems that can sync a folder.
	if folder, err := os.Open(filepath.Dir(r.dest.path)); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
	return nil
}

func (r *replacement) release() {
	_ = r.Close()
	_ = os.Remove(r.Name())
	unfinished.Delete(r.Name())
	r.unlock()
}

// removeAbandoned deletes the temporary files that killed writers left in folder.
func removeAbandoned(folder string) {
	entries, _ := os.ReadDir(folder) // a folder may be writable yet unlistable
	for _, entry := range entries {
		name := entry.Name()
		if !entry.Type().IsRegular() || !strings.HasPrefix(name, temporaryPrefix) || !strings.HasSuffix(name, temporarySuffix) {
			continue
		}
		path := filepath.Join(folder, name)
		if unlock, ok := lock(path, false); ok {
			_ = os.Remove(path)
			unlock()
		}
	}
}
