package cache

import (
	"bytes"
	"os"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

var statm = sync.OnceValues(func() (*os.File, error) { return os.Open("/proc/self/statm") })

func residentFileBytes() int {
	const field = 2
	var text [128]byte
	file, _ := statm() // a nil file fails each read
	n, _ := unix.Pread(int(file.Fd()), text[:], 0)
	fields := bytes.Fields(text[:max(n, 0)])
	if len(fields) <= field {
		return 0
	}
	pages, _ := strconv.Atoi(string(fields[field]))
	return pages * os.Getpagesize()
}

func release(region []byte) { _ = unix.Madvise(region, unix.MADV_DONTNEED) }
