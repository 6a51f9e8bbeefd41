package serve

import (
	"errors"
	"io"
	"net/http"
	"os"
	"sync/atomic"
)

const (
	smallBody   = 8 << 10 // so much of each body is free, and large ones cannot crowd out small ones
	largeBodies = 8       // the budget holds so many of the largest size
)

// bodyBudget bounds the memory of all requests' bodies. One is charged as it arrives, not for what it announces.
type bodyBudget struct {
	limit int // of one body
	held  atomic.Int64
}

// heldBody is charged for its room, the bytes that may be read into it. The pool rounds that up to a power of two.
type heldBody struct {
	text []byte
	room int
}

func charge(room int) int64 { return int64(max(room-smallBody, 0)) }

func (b *bodyBudget) release(body heldBody) {
	b.held.Add(-charge(body.room))
	spareBytes.put(body.text)
}

// read returns a body that the caller must release, even with an error.
func (b *bodyBudget) read(r *http.Request) (body heldBody, err error) {
	if encoding := r.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return body, refuse(http.StatusUnsupportedMediaType, "send the body uncompressed, not as %q", encoding)
	}
	most := b.limit
	if r.ContentLength >= 0 {
		most = int(min(r.ContentLength, int64(b.limit)+1))
	}
	for err == nil {
		if err := overLimit(max(most, len(body.text)), "bytes", b.limit, "--max-body"); err != nil {
			return body, err
		}
		if read := len(body.text); read == body.room {
			body.room = min(max(2*read, smallBody), max(most, read)+1)
			body.text = spareBytes.grow(body.text, body.room-read)
			if more := charge(body.room) - charge(read); more > 0 && b.held.Add(more) > largeBodies*int64(b.limit) {
				return body, refuse(http.StatusTooManyRequests, "too many large requests are in progress; try again")
			}
		}
		var n int
		n, err = r.Body.Read(body.text[len(body.text):body.room])
		body.text = body.text[:len(body.text)+n]
	}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return body, refuse(http.StatusRequestTimeout, "the body did not arrive in time (--client-timeout)")
	case errors.Is(err, io.EOF):
		return body, overLimit(len(body.text), "bytes", b.limit, "--max-body")
	}
	return body, err
}
