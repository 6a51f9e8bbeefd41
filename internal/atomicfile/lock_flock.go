//go:build linux || darwin || freebsd || netbsd || openbsd || dragonfly

package atomicfile

import (
	"os"
	"syscall"
)

// lock takes a lock on path that ends with the process at the latest.
// Calling unlock is safe even when ok is false.
func lock(path string, wait bool) (unlock func(), ok bool) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0) // NFS locks only files that are open for writing
	if err != nil {
		return func() {}, false
	}
	how := syscall.LOCK_EX
	if !wait {
		how |= syscall.LOCK_NB
	}
	if syscall.Flock(int(file.Fd()), how) != nil {
		_ = file.Close()
		return func() {}, false
	}
	return func() { _ = file.Close() }, true
}
