// Package gputest gives tests a GPU, or skips them.
package gputest

import (
	"os"
	"testing"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cuda"
)

// Variable is set to "real", or to "simulated" where LD_LIBRARY_PATH leads to the stand-in from .ci/simulator.
const Variable = "GRAPHFOLD_GPU"

// Device returns the first GPU.
func Device(tb testing.TB) backend.Device {
	tb.Helper()
	if os.Getenv(Variable) == "" {
		tb.Skipf("set %s=real to run this on a GPU", Variable)
	}
	device, err := cuda.Find(0)
	if err != nil {
		tb.Fatal(err)
	}
	return device
}

// Open returns a backend on it, which the caller must close.
func Open(tb testing.TB, p backend.Precision) backend.Backend {
	tb.Helper()
	device := Device(tb)
	if err := device.Check(p); err != nil {
		tb.Skip(err)
	}
	b, err := device.Open(0, p)
	if err != nil {
		tb.Fatal(err)
	}
	return b
}

// NeedReal skips a test that is too large for the simulator.
func NeedReal(tb testing.TB) {
	tb.Helper()
	if os.Getenv(Variable) != "real" {
		tb.Skipf("set %s=real to run this on a GPU", Variable)
	}
}
