package cuda_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/backendtest"
	"github.com/graphfold/graphfold/internal/gputest"
)

func TestConformance(t *testing.T) {
	for _, precision := range []backend.Precision{backend.F32, backend.TF32, backend.BF16} {
		t.Run(precision.String(), func(t *testing.T) {
			t.Parallel()
			device := gputest.Open(t, precision)
			defer device.Close()
			backendtest.Run(t, device)
		})
	}
}

func TestTooMuchMemoryIsAnErrorThatSaysWhatIsFree(t *testing.T) {
	device := gputest.Open(t, backend.F32)
	defer device.Close()
	err := func() (err error) {
		defer backend.Recover(&err)
		device.Alloc(1 << 40)
		return nil
	}()
	if !errors.As(err, new(backend.OutOfMemory)) || !strings.Contains(err.Error(), "MB free, of") {
		t.Errorf("got %v", err)
	}
}

// Uploads that no Download waits for go round the pinned memory several times.
func TestQueuedUploadsKeepTheirValues(t *testing.T) {
	device := gputest.Open(t, backend.F32)
	defer device.Close()
	const rows, cols = 3001, 101
	cells, matrices := make([]float32, rows*cols), make([]backend.Matrix, 6)
	for m := range matrices {
		for i := range cells {
			cells[i] = float32(m*len(cells) + i)
		}
		matrices[m] = device.Arena().Matrix(rows, cols)
		device.Upload(matrices[m], cells)
	}
	for m := range matrices {
		device.Download(cells, matrices[m])
		for i, got := range cells {
			if want := float32(m*len(cells) + i); got != want {
				t.Fatalf("cell %d of matrix %d is %g, want %g", i, m, got, want)
			}
		}
	}
}
