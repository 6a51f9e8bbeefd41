package cpu

import (
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/backendtest"
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
)

func TestConformance(t *testing.T) {
	for _, kernels := range kernel.Usable() {
		for _, threads := range []int{1, 3} {
			t.Run(fmt.Sprintf("%s/%d", kernels.Name, threads), func(t *testing.T) {
				device := NewWithKernels(threads, kernels)
				defer device.Close()
				backendtest.Run(t, device)
			})
		}
	}
}

func TestTeamRunsEachTaskOnceAndEachWorkerAlone(t *testing.T) {
	team := newTeam(4)
	defer team.stop()
	var busy [4]atomic.Bool
	for tasks := range 200 {
		if tasks%50 == 0 {
			time.Sleep(4 * spinTime) // so that helpers are woken from sleep too
		}
		runs := make([]int, tasks)
		team.each(tasks, func(worker, task int) {
			if busy[worker].Swap(true) {
				t.Errorf("worker %d runs two tasks at once", worker)
			}
			runs[task]++
			busy[worker].Store(false)
		})
		for task, n := range runs {
			if n != 1 {
				t.Fatalf("task %d of %d ran %d times", task, tasks, n)
			}
		}
	}
}

func TestTooMuchMemoryIsAnError(t *testing.T) {
	device := New(1)
	defer device.Close()
	err := func() (err error) {
		defer backend.Recover(&err)
		device.Alloc(1 << 58)
		return nil
	}()
	if !errors.As(err, new(backend.OutOfMemory)) {
		t.Errorf("got %v, want OutOfMemory", err)
	}
}
