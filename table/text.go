package table

import (
	"bufio"
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// asUTF8 drops a byte order mark, and turns UTF-16 that has one into UTF-8.
func asUTF8(in io.Reader) io.Reader {
	return transform.NewReader(in, unicode.BOMOverride(transform.Nop))
}

// Text prepares a file for a reader of lines. It heeds a byte order mark, and if the
// lines of the first 64 KiB end in CR alone, it gives LF in place of every CR.
func Text(in io.Reader) io.Reader {
	text := bufio.NewReaderSize(asUTF8(in), 64<<10)
	top, _ := text.Peek(text.Size()) // asUTF8 gives any error again
	if bytes.ContainsRune(top, '\r') && !bytes.ContainsRune(top, '\n') {
		return crAsLF{text}
	}
	return text
}

type crAsLF struct{ in io.Reader }

func (c crAsLF) Read(p []byte) (int, error) {
	n, err := c.in.Read(p)
	for i, b := range p[:n] {
		if b == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}
