// Package dense does linear algebra outside a network: what is large on a device's
// kernels, in float32, and what is small in float64.
package dense

import (
	"gonum.org/v1/gonum/mat"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/ranks"
)

// Matrix lies on a device.
type Matrix = backend.Matrix

// Space computes on one device. The matrices that it returns last until Free, or until the device is closed.
type Space struct {
	// Ranks, which is optional, is those that work on the same matrices, and may share out their rows.
	Ranks *ranks.Group

	device  backend.Backend
	wiring  backend.Wiring
	pending backend.Connections
}

// NewSpace returns a space on the device.
func NewSpace(device backend.Backend) *Space {
	return &Space{device: device, wiring: device.NewWiring()}
}

// New returns zeros. They may serve as a product's weight.
func (s *Space) New(rows, cols int) Matrix {
	return Matrix{Memory: s.device.Alloc(backend.Pad(rows) * backend.Pad(cols)), Rows: rows, Cols: cols}
}

// Free gives matrices back.
func Free(matrices ...Matrix) {
	for _, m := range matrices {
		if m.Exists() {
			m.Memory.Free()
		}
	}
}

// Set overwrites m with unpadded rows.
func (s *Space) Set(m Matrix, cells []float32) Matrix {
	s.device.Upload(m, cells)
	return m
}

// Upload returns a copy of a.
func (s *Space) Upload(a mat.Matrix) Matrix { return s.Set(s.New(a.Dims()), Cells(a)) }

// Gather returns the expression by·x. By must stay unchanged until that is computed, which must be next.
func (s *Space) Gather(by *graph.Sparse, x Matrix) backend.Rows {
	s.pending.Add(by)
	return &backend.Gather{X: x, In: by}
}

// Store computes x into dst.
func (s *Space) Store(dst Matrix, x backend.Rows) Matrix {
	if len(s.pending.Gathers) > 0 {
		s.wiring.Prepare(s.pending)
		s.device.Use(s.wiring)
		s.pending = backend.Connections{}
	}
	s.device.Store(dst, x)
	return dst
}

// Add adds x to dst. Both backends store a sum's first term first, so that one may be dst itself.
func (s *Space) Add(dst Matrix, x backend.Rows) {
	s.Store(dst, &backend.Sum{Terms: []backend.Rows{dst, x}})
}

// Compute returns x in a new matrix.
func (s *Space) Compute(x backend.Rows) Matrix { return s.Store(s.New(x.Shape()), x) }

// Read returns x's unpadded rows.
func (s *Space) Read(x backend.Rows) []float32 {
	m, stored := x.(Matrix)
	if !stored {
		m = s.Store(s.device.Arena().Matrix(x.Shape()), x)
		defer s.device.Arena().Free(m)
	}
	cells := make([]float32, m.Rows*m.Cols)
	s.device.Download(cells, m)
	return cells
}

// ReadDense returns x in float64.
func (s *Space) ReadDense(x backend.Rows) *mat.Dense {
	rows, cols := x.Shape()
	return FromCells(rows, cols, s.Read(x))
}

// Largest sets dst to rows × 2: each row's largest cell of x, and its column.
func (s *Space) Largest(dst []float32, x backend.Rows) {
	rows, _ := x.Shape()
	found := s.device.Arena().Matrix(rows, 2)
	defer s.device.Arena().Free(found)
	s.device.Largest(found, x)
	s.device.Download(dst, found)
}

// Gram returns xᵀ·x, where x holds no Gather.
func (s *Space) Gram(x backend.Rows) *mat.Dense {
	_, cols := x.Shape()
	sums := s.New(cols, cols)
	defer Free(sums)
	s.device.ProductBack(&backend.Product{X: x, Weight: sums}, x, sums, Matrix{}, backend.Sink{})
	return s.ReadDense(sums)
}

// Join returns the expression that puts parts side by side.
func Join[X backend.Rows](parts []X) backend.Rows {
	sum, width := new(backend.Sum), 0
	for _, part := range parts {
		_, cols := part.Shape()
		sum.Terms, width = append(sum.Terms, &backend.Shift{X: part, By: width}), width+cols
	}
	for _, term := range sum.Terms {
		term.(*backend.Shift).Cols = width
	}
	return sum
}
