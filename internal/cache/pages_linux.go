package cache

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

func residentFileBytes() int {
	var size, resident, shared int
	text, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(text), &size, &resident, &shared)
	return shared * os.Getpagesize()
}

func release(region []byte) { _ = unix.Madvise(region, unix.MADV_DONTNEED) }
