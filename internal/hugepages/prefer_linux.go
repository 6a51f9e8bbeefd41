package hugepages

import "golang.org/x/sys/unix"

// Prefer asks for huge pages under a region that starts on a page. It is only advice.
func Prefer(region []byte) { _ = unix.Madvise(region, unix.MADV_HUGEPAGE) }
