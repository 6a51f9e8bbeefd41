package cpu

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/backendtest"
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
)

// eachBackend runs a test on every set of kernels at a precision.
func eachBackend(t *testing.T, p backend.Precision, threads int, test func(*testing.T, *Backend)) {
	sets := kernel.Usable()
	if p == backend.BF16 { // so that every processor tests the products on pairs
		paired := kernel.Reference
		paired.Name, paired.FastPairs = "go-pairs", true
		sets = append(sets, &paired)
	}
	for _, kernels := range sets {
		t.Run(fmt.Sprintf("%s/%v/%d", kernels.Name, p, threads), func(t *testing.T) {
			device := NewWithPrecision(threads, kernels, p)
			defer device.Close()
			test(t, device)
		})
	}
}

func TestConformance(t *testing.T) {
	for _, p := range []backend.Precision{backend.F32, backend.BF16} {
		for _, threads := range []int{1, 3} {
			eachBackend(t, p, threads, func(t *testing.T, device *Backend) { backendtest.Run(t, device) })
		}
	}
}

// The suite's sizes are too narrow for the copies that AVX2 and NEON make.
func TestAWideWeightsGradient(t *testing.T) {
	const rows, inputs, outputs = 397, 300, 140
	for _, threads := range []int{1, 3} {
		eachBackend(t, backend.F32, threads, func(t *testing.T, device *Backend) {
			rng := rand.New(rand.NewPCG(1, 2))
			small := func(rows, cols int) (backend.Matrix, []float32) { // so that sums are exact
				m, cells := device.Arena().Matrix(rows, cols), make([]float32, rows*cols)
				for i := range cells {
					cells[i] = float32(rng.IntN(9) - 4)
				}
				device.Upload(m, cells)
				return m, cells
			}
			x, xs := small(rows, inputs)
			grad, grads := small(rows, outputs)
			weight, got := small(inputs, outputs)
			device.ProductBack(&backend.Product{X: x, Weight: weight}, grad, weight, backend.Matrix{}, backend.Sink{})
			device.Download(got, weight)
			for cell := range got {
				var want float32
				for i := range rows {
					want += xs[i*inputs+cell/outputs] * grads[i*outputs+cell%outputs]
				}
				if got[cell] != want {
					t.Fatalf("cell %d is %g, want %g", cell, got[cell], want)
				}
			}
		})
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
