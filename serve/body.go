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

func charge(body []byte) int64 { return int64(max(cap(body)-smallBody, 0)) }

func (b *bodyBudget) release(body []byte) { b.held.Add(-charge(body)) }

// read returns a body that the caller must release, even with an error.
func (b *bodyBudget) read(r *http.Request) (body []byte, err error) {
	if encoding := r.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return nil, refuse(http.StatusUnsupportedMediaType, "send the body uncompressed, not as %q", encoding)
	}
	most := b.limit
	if r.ContentLength >= 0 {
		most = int(min(r.ContentLength, int64(b.limit)+1))
	}
	for err == nil {
		if err := overLimit(max(most, len(body)), "bytes", b.limit, "--max-body"); err != nil {
			return body, err
		}
		if len(body) == cap(body) {
			larger := append(make([]byte, 0, min(max(2*cap(body), smallBody), max(most, len(body))+1)), body...)
			more := charge(larger) - charge(body)
			if body = larger; more > 0 && b.held.Add(more) > largeBodies*int64(b.limit) {
				return body, refuse(http.StatusTooManyRequests, "too many large requests are in progress; try again")
			}
		}
		var n int
		n, err = r.Body.Read(body[len(body):cap(body)])
		body = body[:len(body)+n]
	}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return body, refuse(http.StatusRequestTimeout, "the body did not arrive in time (--client-timeout)")
	case errors.Is(err, io.EOF):
		return body, overLimit(len(body), "bytes", b.limit, "--max-body")
	}
	return body, err
}
