package main

import (
	"context"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/graphfold/graphfold/internal/atomicfile"
)

// interrupts ends the work at Ctrl-C or SIGTERM, even where that waits on a pipe or a terminal and heeds no context.
type interrupts struct {
	ctx   context.Context
	grace atomic.Int64 // a time.Duration
}

func watchInterrupts() *interrupts {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	i := &interrupts{ctx: ctx}
	i.allow(500 * time.Millisecond)
	return i
}

// allow sets how long the work has to end by itself after a signal.
func (i *interrupts) allow(grace time.Duration) { i.grace.Store(int64(grace)) }

// cutShort returns the work's error, or leaves it running once its grace is over. The process must then exit.
func (i *interrupts) cutShort(work func(context.Context) error) error {
	ended := make(chan error, 1)
	go func() { ended <- work(i.ctx) }()
	select {
	case err := <-ended:
		return err
	case <-i.ctx.Done():
	}
	select {
	case err := <-ended:
		return err
	case <-time.After(time.Duration(i.grace.Load())):
		atomicfile.Abandon()
		return i.ctx.Err()
	}
}
