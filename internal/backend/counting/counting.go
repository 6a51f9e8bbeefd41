// Package counting is a device that has no memory and computes nothing. Its arena
// keeps the same books as any other's, so a run on it tells what a real one would hold.
package counting

import (
	"runtime"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
)

// Device implements backend.Device, at every precision.
type Device struct{}

// Check implements backend.Device.
func (Device) Check(backend.Precision) error { return nil }

// Open implements backend.Device.
func (Device) Open(_ int, p backend.Precision) (backend.Backend, error) {
	c := &counter{precision: p}
	c.arena = backend.NewArena(c)
	return c, nil
}

type counter struct {
	backend.Backend // nil: an operation that training uses needs an empty method below
	precision       backend.Precision
	arena           *backend.Arena
	floats          int
}

type memory struct {
	owner  *counter
	floats int
}

func (m *memory) Free() { m.owner.floats -= m.floats }

func (c *counter) Alloc(floats int) backend.Memory {
	c.floats += floats
	return &memory{c, floats}
}

func (c *counter) Traits() backend.Traits {
	const mostBuilders = 4 // building plans is all the work, but each builder holds one
	return backend.Traits{Name: "counting", Precision: c.precision, Builders: min(runtime.GOMAXPROCS(0), mostBuilders)}
}

func (c *counter) Arena() *backend.Arena     { return c.arena }
func (c *counter) PeakBytes() int            { return 4*c.floats - c.arena.SpareBytes() }
func (c *counter) NewWiring() backend.Wiring { return wiring{} }

type wiring struct{}

func (wiring) Prepare(backend.Connections) {}

type matrix = backend.Matrix

func (*counter) Close()                                                                   {}
func (*counter) Use(backend.Wiring)                                                       {}
func (*counter) Upload(matrix, []float32)                                                 {}
func (*counter) Download([]float32, matrix)                                               {}
func (*counter) Store(matrix, backend.Rows)                                               {}
func (*counter) StoreAndFit(matrix, backend.Rows, []float32, backend.Norm)                {}
func (*counter) Freeze(backend.Norm)                                                      {}
func (*counter) ProductBack(*backend.Product, backend.Rows, matrix, matrix, backend.Sink) {}
func (*counter) GatherBack(*backend.Gather, matrix, matrix, matrix, backend.Sink)         {}
func (*counter) WeightsBack(*backend.Gather, matrix, backend.Sink)                        {}
func (*counter) PassBack(backend.Rows, matrix, backend.Sink)                              {}
func (*counter) Softmax(matrix, backend.Rows, *graph.Sparse, float32)                     {}
func (*counter) SoftmaxBack(matrix, matrix, *graph.Sparse, float32)                       {}
func (*counter) Max(matrix, matrix, matrix, *graph.Sparse)                                {}
func (*counter) MaxBack(matrix, matrix, matrix, *graph.Sparse)                            {}
func (*counter) Loss(backend.Loss, matrix, matrix, matrix, backend.Labels, float32)       {}
func (*counter) Adam(matrix, matrix, matrix, matrix, backend.AdamStep)                    {}
