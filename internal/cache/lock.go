package cache

import (
	"context"
	"os"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

// tryLock returns nil if another holds the lock. That ends with its process at the latest.
func tryLock(path string, flags int) (*flock.Flock, error) {
	lock := flock.New(path, flock.SetFlag(os.O_RDWR|flags)) // NFS locks only files that are open for writing
	if ok, err := lock.TryLock(); !ok {
		return nil, err
	}
	held, err := lock.Stat()
	if current, _ := os.Stat(path); err != nil || current == nil || !os.SameFile(held, current) {
		return nil, lock.Unlock() // its last holder removed the file
	}
	return lock, nil
}

// waitForLock returns nil on a file system with no locks. Each run then builds for itself, which is slow but safe.
func waitForLock(ctx context.Context, path string) (*flock.Flock, error) {
	for {
		if lock, err := tryLock(path, os.O_CREATE); lock != nil || err != nil {
			return lock, nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// removeLocked removes a file and ends its lock, which may be nil.
func removeLocked(path string, lock *flock.Flock) {
	err := os.Remove(path)
	if lock != nil {
		_ = lock.Unlock()
	}
	if err != nil && runtime.GOOS == "windows" { // which removes no open file
		_ = os.Remove(path)
	}
}
