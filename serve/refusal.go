package serve

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/graphfold/graphfold/internal/backend"
)

// refusal is an error whose status is not 400.
type refusal struct {
	status int
	error
}

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Errorf(format, args...)}
}

func overLimit(count int, what string, limit int, flag string) error {
	if count <= limit {
		return nil
	}
	return refuse(http.StatusRequestEntityTooLarge, "the request has more than the limit of %d %s (%s)", limit, what, flag)
}

// statusClientGone is nginx's code for a request that its client gave up. Only logs and metrics see it.
const statusClientGone = 499

func statusOf(err error) int {
	if r, ok := errors.AsType[refusal](err); ok {
		return r.status
	}
	switch {
	case errors.Is(err, context.Canceled):
		return statusClientGone
	case errors.Is(err, context.DeadlineExceeded), errors.As(err, new(backend.OutOfMemory)):
		return http.StatusServiceUnavailable
	}
	return http.StatusBadRequest
}

// messageOf shortens an error, which may quote any amount of the request.
func messageOf(err error) string {
	const end = 250
	text := err.Error()
	if len(text) > 2*end {
		return text[:end] + "…" + text[len(text)-end:]
	}
	return text
}
