package dataset

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/graphfold/graphfold/table"
)

// block is a run of a table's rows, of which those before the first fault are to be read.
type block struct {
	table.Block
	sound int   // rows
	fault error // of the row after them
}

// failAt must be given one of the sound rows.
func (b *block) failAt(row int, err error) { b.sound, b.fault = row, err }

// atLine says where in a table an error lies.
func atLine(r *table.Reader, line int, err error) error {
	return fmt.Errorf("%s:%d: %w", r.Name, line, err)
}

// eachBlock calls parse for first and for the rest of a table, several blocks at once. It calls the functions that parse
// returns one at a time, in the table's order. It stops at the first row that is ragged, or that either fails at.
func eachBlock(ctx context.Context, r *table.Reader, first *block, parse func(*block) (keep func())) error {
	const mostWorkers = 8 // more would only wait for the one that reads
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	var reading sync.Mutex
	last := make(chan struct{}) // closed once the block that was read last is kept
	close(last)
	next := func(spare *block) (b *block, turn, done chan struct{}) {
		reading.Lock()
		defer reading.Unlock()
		if b, first = first, nil; ctx.Err() != nil || b == nil && !r.ReadBlock(&spare.Block, 0) {
			return nil, nil, nil
		} else if b == nil {
			b = spare
		}
		turn, last = last, make(chan struct{})
		return b, turn, last
	}

	rows := 0
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0)+1, mostWorkers) {
		workers.Go(func() {
			for b, turn, done := next(new(block)); b != nil; b, turn, done = next(b) {
				b.sound, b.fault = len(b.Lines), nil
				for row, err := range b.Errs {
					if row < b.sound {
						b.failAt(row, err)
					}
				}
				keep := parse(b)
				if <-turn; ctx.Err() == nil {
					if rows+b.sound > maxCount {
						b.failAt(maxCount-rows, fmt.Errorf("more rows than the limit of %d", maxCount))
					}
					keep()
					if rows += b.sound; b.fault != nil {
						stop(atLine(r, b.Lines[b.sound], b.fault))
					}
				}
				close(done)
			}
		})
	}
	if workers.Wait(); ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return r.Err()
}
