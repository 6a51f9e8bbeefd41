// Package parallel shares a loop over rows among the cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Spans calls do for runs of at most so many rows, in any order and several at once. One run starts no goroutine.
func Spans(rows, most int, do func(first, end int)) { SpansOn(runtime.GOMAXPROCS(0), rows, most, do) }

// SpansOn is Spans on at most so many goroutines.
func SpansOn(goroutines, rows, most int, do func(first, end int)) {
	if rows <= most {
		do(0, rows)
		return
	}
	var taken atomic.Int64
	take := func() int { return int(taken.Add(1)-1) * most }
	var workers sync.WaitGroup
	for range min(goroutines, rows/most+1) {
		workers.Go(func() {
			for first := take(); first < rows; first = take() {
				do(first, min(first+most, rows))
			}
		})
	}
	workers.Wait()
}
