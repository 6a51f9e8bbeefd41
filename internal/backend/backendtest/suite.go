// Package backendtest is the one suite that every backend must pass. It compares
// each operation with plain float64 arithmetic.
package backendtest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
)

// Run tests the device on sizes that fall on and beside its likely tiles and blocks.
func Run(t *testing.T, device backend.Backend) {
	sizes := [][2]int{{1, 1}, {7, 17}, {50, 64}, {193, 70}, {1700, 21}}
	if testing.Short() {
		sizes = [][2]int{{7, 17}, {401, 21}}
	}
	arena := backend.NewArena(device)
	for name, test := range map[string]func(s *suite, rows, cols int){
		"Store": testStore, "ProductBack": testProductBack, "GatherBack": testGatherBack,
		"Norm": testNorm, "Loss": testLoss, "Adam": testAdam, "Dropout": testDropout,
	} {
		for _, size := range sizes {
			t.Run(fmt.Sprintf("%s/%dx%d", name, size[0], size[1]), func(t *testing.T) {
				arena.Reset()
				test(&suite{t, device, arena, rand.New(rand.NewPCG(uint64(size[0]), 0))}, size[0], size[1])
			})
		}
	}
}

type suite struct {
	*testing.T
	device backend.Backend
	arena  *backend.Arena
	rng    *rand.Rand
}

// output returns a matrix that is NaN all through, its padding too.
func (s *suite) output(rows, cols int) backend.Matrix {
	m := s.arena.Matrix(rows, backend.Pad(cols))
	s.device.Upload(m, slices.Repeat([]float32{float32(math.NaN())}, m.Floats()))
	m.Cols = cols
	return m
}

func (s *suite) upload(d dense) backend.Matrix {
	m, cells := s.output(d.rows, d.cols), make([]float32, len(d.cells))
	for i, x := range d.cells {
		cells[i] = float32(x)
	}
	s.device.Upload(m, cells)
	return m
}

func (s *suite) random(rows, cols int) backend.Matrix {
	return s.upload(build(rows, cols, func(_, _ int) float64 { return s.rng.NormFloat64() }))
}

func (s *suite) store(x backend.Rows) backend.Matrix {
	m := s.output(x.Shape())
	s.device.Store(m, x)
	return m
}

func (s *suite) activation(x backend.Rows) *backend.Activation {
	_, cols := x.Shape()
	return &backend.Activation{X: x, Affine: s.random(backend.AffineRows, cols), Slope: 0.2, Dropout: backend.Dropout{Rate: 0.3, Key: s.rng.Uint64()}}
}

func (s *suite) product(x backend.Rows, outputs int) *backend.Product {
	_, cols := x.Shape()
	return &backend.Product{X: x, Weight: s.random(cols, outputs), Bias: s.random(1, outputs)}
}

func (s *suite) sparse(rows, cols, kinds int) *graph.Sparse {
	m := new(graph.Sparse)
	m.Reset(cols)
	for range rows {
		for range s.rng.IntN(4) {
			m.AddEdge(s.rng.Int32N(int32(cols)), s.rng.Int32N(int32(max(kinds, 1))), s.rng.Float32())
		}
		m.EndRow()
	}
	return m
}

// gather has edges if it has kinds.
func (s *suite) gather(x backend.Rows, rows, kinds int, self bool) *backend.Gather {
	sources, cols := x.Shape()
	g := &backend.Gather{X: x, In: s.sparse(rows, sources, kinds), Slope: 0.1}
	if kinds > 0 {
		g.Edge = s.random(kinds, cols)
	}
	if self {
		g.Self, g.Eps = s.sparse(rows, sources, 0), s.random(1, 1)
	}
	return g
}

// rounding bounds an error as a share of a matrix's largest value. It is about
// √terms · 2⁻²³ for the longest sums here, with a margin of four.
const rounding = 2e-5

// expect compares a matrix, and checks that its padding is zero.
func (s *suite) expect(what string, got backend.Matrix, want dense, share float64) {
	s.Helper()
	got.Cols = backend.Pad(got.Cols)
	padded, largest := s.value(got), 1.0
	for _, x := range want.cells {
		largest = max(largest, math.Abs(x))
	}
	for k, x := range padded.cells {
		i, j, wanted, tolerance := k/padded.cols, k%padded.cols, 0.0, 0.0
		if j < want.cols {
			wanted, tolerance = want.at(i, j), share*largest
		}
		if !(math.Abs(x-wanted) <= tolerance) {
			s.Fatalf("%s[%d][%d] is %g, want %g", what, i, j, x, wanted)
		}
	}
}
