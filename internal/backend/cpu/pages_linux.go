package cpu

import "golang.org/x/sys/unix"

// preferHugePages saves page faults and TLB misses. It is only advice.
func preferHugePages(region []byte) { _ = unix.Madvise(region, unix.MADV_HUGEPAGE) }
