package dataset

import "io"

// readAhead reads on a goroutine of its own, so that one core inflates a file while another parses it.
type readAhead struct {
	filled, free chan []byte
	buffer, rest []byte
	err          error // set before filled is closed
}

func newReadAhead(r io.Reader) *readAhead {
	const buffers, bufferBytes = 3, 128 << 10
	a := &readAhead{filled: make(chan []byte, buffers), free: make(chan []byte, buffers)}
	for range buffers {
		a.free <- make([]byte, 0, bufferBytes)
	}
	go func() {
		defer close(a.filled)
		for b := range a.free {
			for b = b[:0]; len(b) < cap(b) && a.err == nil; {
				var n int
				n, a.err = r.Read(b[len(b):cap(b)])
				b = b[:len(b)+n]
			}
			if a.filled <- b; a.err != nil {
				return
			}
		}
	}()
	return a
}

func (a *readAhead) Read(p []byte) (int, error) {
	for len(a.rest) == 0 {
		if a.buffer != nil {
			a.free <- a.buffer
		}
		if a.buffer = <-a.filled; a.buffer == nil {
			return 0, a.err
		}
		a.rest = a.buffer
	}
	n := copy(p, a.rest)
	a.rest = a.rest[n:]
	return n, nil
}

// Close returns once nothing reads from the source, which it leaves open.
func (a *readAhead) Close() error {
	close(a.free)
	for range a.filled {
	}
	return nil
}
