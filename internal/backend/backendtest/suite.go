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
	sizes := [][2]int{{1, 1}, {7, 17}, {50, 64}, {193, 70}, {1700, 21}, {67, 140}}
	if testing.Short() {
		sizes = [][2]int{{7, 17}, {401, 21}}
	}
	precision, wiring := device.Traits().Precision, device.NewWiring()
	storages := []bool{false}
	if precision == backend.BF16 {
		storages = append(storages, true)
	}
	for name, test := range map[string]func(s *suite, rows, cols int){
		"Store": testStore, "ProductBack": testProductBack, "GatherBack": testGatherBack,
		"Norm": testNorm, "NormOfProduct": testNormOfProduct, "NoRows": testNoRows,
		"SharedInput": testSharedInput, "Attention": testAttention, "Max": testMax, "Largest": testLargest,
		"Loss": testLoss, "Adam": testAdam, "Dropout": testDropout,
	} {
		for _, size := range sizes {
			for _, half := range storages {
				t.Run(fmt.Sprintf("%s/%dx%d/half=%t", name, size[0], size[1], half), func(t *testing.T) {
					device.Arena().Reset()
					s := &suite{T: t, device: device, half: half, wiring: wiring, rng: rand.New(rand.NewPCG(uint64(size[0]), 0))}
					s.rounding, s.productRounding = roundings[backend.F32], roundings[precision]
					if half {
						s.rounding = roundings[backend.BF16]
					}
					test(s, size[0], size[1])
				})
			}
		}
	}
}

// roundings bound an error as a share of a matrix's largest value. In float32 that is
// about √terms · 2⁻²³ for the longest sums here, and in the others a unit in the last
// place for each of an expression's steps. All have a margin of two to four.
var roundings = map[backend.Precision]float64{backend.F32: 2e-5, backend.TF32: 3e-3, backend.BF16: 2e-2}

type suite struct {
	*testing.T
	device backend.Backend
	rng    *rand.Rand
	half   bool // activations are bfloat16

	rounding, productRounding float64

	wiring      backend.Wiring
	connections backend.Connections
}

// poisoned returns a matrix that is NaN all through, its padding too.
func (s *suite) poisoned(rows, cols int, half bool) backend.Matrix {
	m := s.device.Arena().Like(backend.Matrix{Rows: rows, Cols: backend.Pad(cols), Half: half})
	s.device.Upload(m, slices.Repeat([]float32{float32(math.NaN())}, rows*m.Cols))
	m.Cols = cols
	return m
}

// output is room for activations, and fullOutput for what is always float32.
func (s *suite) output(rows, cols int) backend.Matrix     { return s.poisoned(rows, cols, s.half) }
func (s *suite) fullOutput(rows, cols int) backend.Matrix { return s.poisoned(rows, cols, false) }

func (s *suite) fill(m backend.Matrix, d dense) backend.Matrix {
	cells := make([]float32, len(d.cells))
	for i, x := range d.cells {
		cells[i] = float32(x)
	}
	s.device.Upload(m, cells)
	return m
}

func (s *suite) upload(d dense) backend.Matrix { return s.fill(s.fullOutput(d.rows, d.cols), d) }

func (s *suite) normal(rows, cols int) dense {
	return build(rows, cols, func(_, _ int) float64 { return s.rng.NormFloat64() })
}

func (s *suite) random(rows, cols int) backend.Matrix {
	return s.fill(s.output(rows, cols), s.normal(rows, cols))
}

func (s *suite) parameter(rows, cols int) backend.Matrix { return s.upload(s.normal(rows, cols)) }

// weight lies outside the arena, and is followed by zero rows.
func (s *suite) weight(rows, cols int) backend.Matrix {
	m := backend.Matrix{Memory: s.device.Alloc(backend.Pad(rows) * backend.Pad(cols)), Rows: rows, Cols: cols}
	s.Cleanup(m.Memory.Free)
	return s.fill(m, s.normal(rows, cols))
}

func (s *suite) store(x backend.Rows) backend.Matrix {
	m := s.output(x.Shape())
	s.device.Store(m, x)
	return m
}

// rewire has the device use all connections so far.
func (s *suite) rewire() {
	s.connections.Backward = true
	s.wiring.Prepare(s.connections)
	s.device.Use(s.wiring)
}

func (s *suite) counts(rows int) []float32 {
	count := make([]float32, rows)
	for i := range count {
		count[i] = float32(1 + s.rng.IntN(9))
	}
	s.connections.Counts = append(s.connections.Counts, count)
	s.rewire()
	return count
}

func (s *suite) activation(x backend.Rows) *backend.Activation {
	_, cols := x.Shape()
	return &backend.Activation{X: x, Affine: s.parameter(backend.AffineRows, cols), Slope: 0.2, Dropout: backend.Dropout{Rate: 0.3, Key: s.rng.Uint64()}}
}

func (s *suite) product(x backend.Rows, outputs int) *backend.Product {
	_, cols := x.Shape()
	return &backend.Product{X: x, Weight: s.weight(cols, outputs), Bias: s.parameter(1, outputs)}
}

// sparse has empty rows, a few long rows, and a long first column.
func (s *suite) sparse(rows, cols, kinds int) *graph.Sparse {
	m := new(graph.Sparse)
	m.Reset(cols)
	for row := range rows {
		entries := s.rng.IntN(4)
		if row%61 == 40 {
			entries = s.rng.IntN(200)
		}
		for range min(entries, cols*entries) {
			m.AddEdge(s.rng.Int32N(int32(cols))*min(s.rng.Int32N(4), 1), s.rng.Int32N(int32(max(kinds, 1))), s.rng.Float32())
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
		g.Self, g.Eps = s.sparse(rows, sources, 0), s.parameter(1, 1)
	}
	s.connections.Gathers = append(s.connections.Gathers, g.Links())
	s.rewire()
	return g
}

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
