// Package unpack bounds what comes of compressed input, so that a small file cannot fill the memory or the disk.
package unpack

import (
	"fmt"
	"io"
)

// Limit returns the most that so many packed bytes may unpack to. Zeros shrink 1,030 times
// in gzip; a bag of words, written out as floats, a few hundred times.
func Limit(packed int64) int64 { return 1<<30 + 256*packed }

// Counter counts the bytes that are read.
type Counter struct {
	R     io.Reader
	Bytes int64
}

func (c *Counter) Read(p []byte) (int, error) {
	n, err := c.R.Read(p)
	c.Bytes += int64(n)
	return n, err
}

// Bounded fails once it has given more than the limit, which may grow as it reads.
func Bounded(plain io.Reader, limit func() int64) io.Reader {
	return &bounded{Counter{R: plain}, limit}
}

type bounded struct {
	plain Counter
	limit func() int64
}

func (b *bounded) Read(p []byte) (int, error) {
	n, err := b.plain.Read(p)
	if most := b.limit(); b.plain.Bytes > most {
		return 0, fmt.Errorf("it unpacks to more than %d bytes, the limit for so small a file; if it is sound, unpack it", most)
	}
	return n, err
}
