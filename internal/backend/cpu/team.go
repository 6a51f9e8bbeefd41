package cpu

import (
	"runtime"
	"sync/atomic"
	"time"
)

// team shares tasks among the caller and a few helper goroutines. Jobs follow
// one another within microseconds, less than it takes to wake a thread, so an
// idle helper spins for a while before it sleeps.
type team struct {
	size    int
	current atomic.Pointer[job]
	wake    []chan struct{}
}

type job struct {
	run        func(worker, task int)
	tasks      int64
	next, done atomic.Int64
}

const spinTime = 300 * time.Microsecond

func newTeam(size int) *team {
	t := &team{size: size}
	for worker := 1; worker < size; worker++ {
		wake := make(chan struct{}, 1)
		t.wake = append(t.wake, wake)
		go t.help(worker, wake)
	}
	return t
}

func (t *team) stop() {
	for _, wake := range t.wake {
		close(wake)
	}
	t.wake = nil
}

// each calls run for every task, and returns when all have ended. Calls with one
// worker number never overlap.
func (t *team) each(tasks int, run func(worker, task int)) {
	j := &job{run: run, tasks: int64(tasks)}
	if tasks > 1 {
		t.current.Store(j)
		for _, wake := range t.wake[:min(tasks-1, len(t.wake))] {
			select {
			case wake <- struct{}{}:
			default:
			}
		}
	}
	j.work(0)
	for !spin(func() bool { return j.done.Load() == j.tasks }) {
	}
}

func (j *job) work(worker int) {
	for task := j.next.Add(1) - 1; task < j.tasks; task = j.next.Add(1) - 1 {
		j.run(worker, int(task))
		j.done.Add(1)
	}
}

func (t *team) help(worker int, wake <-chan struct{}) {
	var last *job
	for range wake {
		for spin(func() bool { return t.current.Load() != last }) {
			last = t.current.Load()
			last.work(worker)
		}
	}
}

// spin waits up to spinTime for ready. It yields now and then, which is when
// other goroutines, such as the plan builder, get a core.
func spin(ready func() bool) bool {
	if ready() {
		return true
	}
	for start := time.Now(); time.Since(start) < spinTime; runtime.Gosched() {
		for range 1000 {
			if ready() {
				return true
			}
		}
	}
	return false
}
