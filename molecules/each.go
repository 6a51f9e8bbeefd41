package molecules

import (
	"context"
	"sync"
)

// slot is a chunk on its way, with the state that its work reuses.
type slot[State any] struct {
	Chunk
	state State
	done  chan error
}

// Each reads the rest of the source, and closes it. It calls work for several chunks at once, and then
// use for each in the file's order. Memory stays flat, since a few chunks and States serve again and again.
func Each[State any](ctx context.Context, s *Source, workers int, work, use func(*State, *Chunk) error) error {
	ctx, cancel := context.WithCancel(ctx)
	var working sync.WaitGroup
	defer working.Wait()
	defer cancel()

	free, filled := make(chan *slot[State], workers+2), make(chan *slot[State], workers+2)
	for range cap(free) {
		free <- &slot[State]{done: make(chan error, 1)}
	}
	// Nothing waits for the reader, which a silent pipe may hold for ever. So it is the one to close the file.
	var readErr error
	closers := s.closers
	s.closers = nil
	go func() {
		defer close(filled)
		defer closeAll(closers)
		for more := true; more; {
			select {
			case next := <-free:
				if more, readErr = s.fill(&next.Chunk); len(next.Lines) > 0 {
					filled <- next
				} else {
					free <- next
				}
			case <-ctx.Done():
				readErr, more = ctx.Err(), false
			}
		}
	}()

	var started []*slot[State]
	for incoming := filled; incoming != nil || len(started) > 0; {
		var oldest chan error
		if len(started) > 0 {
			oldest = started[0].done
		}
		select {
		case next, open := <-incoming:
			if !open {
				incoming = nil
				continue
			}
			started = append(started, next)
			working.Go(func() { next.done <- work(&next.state, &next.Chunk) })
		case err := <-oldest:
			if err == nil {
				err = use(&started[0].state, &started[0].Chunk)
			}
			if err != nil {
				return err
			}
			free <- started[0]
			started = started[1:]
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return readErr
}
