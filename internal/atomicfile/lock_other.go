//go:build !(linux || darwin || freebsd || netbsd || openbsd || dragonfly)

package atomicfile

// lock always fails here, so abandoned temporary files are left alone.
func lock(string, bool) (unlock func(), ok bool) { return func() {}, false }
