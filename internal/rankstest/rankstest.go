// Package rankstest runs a job's ranks as goroutines, for tests that need no MPI.
package rankstest

import (
	"slices"
	"sync"

	"github.com/graphfold/graphfold/internal/ranks"
	"github.com/graphfold/graphfold/internal/rawbytes"
)

// Run calls work once for each rank, all at once, and returns what each gave.
func Run[T any](size int, work func(*ranks.Group) T) []T {
	wires := make([]chan []byte, size*size)
	for i := range wires {
		wires[i] = make(chan []byte)
	}
	results := make([]T, size)
	var running sync.WaitGroup
	for rank := range size {
		running.Go(func() {
			results[rank] = work(ranks.New(&link{rank: rank, size: size, wires: wires}, rank, size, "here"))
		})
	}
	running.Wait()
	return results
}

type link struct {
	rank, size int
	wires      []chan []byte // senders × receivers
	started    [][]float32
}

func (l *link) Send(to int, data []byte) { l.wires[l.rank*l.size+to] <- slices.Clone(data) }

func (l *link) Receive(from int, data []byte) {
	message := <-l.wires[from*l.size+l.rank]
	if len(message) != len(data) {
		panic("rankstest: the ranks are out of step")
	}
	copy(data, message)
}

func (l *link) Broadcast(from int, data []byte) {
	if l.rank != from {
		l.Receive(from, data)
		return
	}
	for to := range l.size {
		if to != from {
			l.Send(to, data)
		}
	}
}

func (l *link) Sum(values []float64) { sum(l, values) }

func (l *link) StartSum(values []float32) { l.started = append(l.started, values) }

func (l *link) FinishSums() {
	for _, values := range l.started {
		sum(l, values)
	}
	l.started = nil
}

func sum[T float32 | float64](l *link, values []T) {
	own, term := slices.Clone(values), make([]T, len(values))
	clear(values)
	for from := range l.size {
		copy(term, own)
		l.Broadcast(from, rawbytes.Of(term))
		for i, x := range term {
			values[i] += x
		}
	}
}
