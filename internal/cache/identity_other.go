//go:build !unix

package cache

import (
	"io/fs"
	"time"
)

func identity(_ string, info fs.FileInfo) (inode uint64, changed time.Time) { return 0, info.ModTime() }
