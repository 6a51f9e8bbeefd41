//go:build unix

package cache

import (
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// identity returns what cp -p and tar cannot carry over to a new content. The device's number differs between machines.
func identity(path string, info fs.FileInfo) (inode uint64, changed time.Time) {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return 0, info.ModTime()
	}
	return stat.Ino, time.Unix(stat.Ctim.Unix())
}
