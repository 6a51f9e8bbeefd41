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
	instead func(tasks int, run func(worker, task int)) // takes all jobs, when their tasks are being timed
}

// job gives each worker a run of tasks, so that it meets the same rows from one
// operation to the next and knows which come next. A worker that has ended its
// own run helps with the others'.
type job struct {
	run    func(worker, task int)
	shares []share
	done   atomic.Int64
}

type share struct {
	next atomic.Int64
	end  int64
	_    [48]byte // a cache line each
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
	if t.instead != nil {
		t.instead(tasks, run)
		return
	}
	if tasks <= 1 || t.size == 1 {
		for task := range tasks {
			run(0, task)
		}
		return
	}
	j := &job{run: run, shares: make([]share, t.size)}
	for i := range j.shares {
		j.shares[i].next.Store(int64(ceilDiv(i*tasks, t.size)))
		j.shares[i].end = int64(ceilDiv((i+1)*tasks, t.size))
	}
	t.current.Store(j)
	for _, wake := range t.wake[:min(tasks-1, len(t.wake))] {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
	j.work(0)
	for !spin(func() bool { return j.done.Load() == int64(tasks) }) {
	}
}

func (j *job) work(worker int) {
	var done int64
	for i := range j.shares {
		s := &j.shares[(worker+i)%len(j.shares)]
		for task := s.next.Add(1) - 1; task < s.end; task = s.next.Add(1) - 1 {
			j.run(worker, int(task))
			done++
		}
	}
	j.done.Add(done)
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
