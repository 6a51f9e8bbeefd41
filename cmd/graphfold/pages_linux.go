package main

import "golang.org/x/sys/unix"

// refuseHugePages spares each of a server's workers 4 MB of which a small batch uses little. It is only advice.
func refuseHugePages() { _ = unix.Prctl(unix.PR_SET_THP_DISABLE, 1, 0, 0, 0) }
