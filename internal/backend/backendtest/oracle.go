package backendtest

import (
	"math"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
)

// dense is a matrix in float64, on which the oracle does plain arithmetic.
type dense struct {
	rows, cols int
	cells      []float64
}

func build(rows, cols int, cell func(i, j int) float64) dense {
	d := zeros(rows, cols)
	for k := range d.cells {
		d.cells[k] = cell(k/cols, k%cols)
	}
	return d
}

func (d dense) at(i, j int) float64     { return d.cells[i*d.cols+j] }
func (d dense) add(i, j int, x float64) { d.cells[i*d.cols+j] += x }

func zeros(rows, cols int) dense { return dense{rows, cols, make([]float64, rows*cols)} }

func total(n int, term func(k int) float64) (sum float64) {
	for k := range n {
		sum += term(k)
	}
	return sum
}

// slopeAt is the derivative of max(v, slope·v), and v times it is the function.
func slopeAt(v float64, slope float32) float64 {
	if v > 0 {
		return 1
	}
	return float64(slope)
}

func eachEntry(m *graph.Sparse, visit func(row, col, kind int, coef float64)) {
	for row := 0; m != nil && row < m.Rows(); row++ {
		for e := m.Start[row]; e < m.Start[row+1]; e++ {
			visit(row, int(m.Index[e]), int(m.Kind[e]), float64(m.Coef[e]))
		}
	}
}

// value computes an expression from its definition.
func (s *suite) value(x backend.Rows) dense {
	rows, cols := x.Shape()
	switch x := x.(type) {
	case *backend.Product:
		in, weight, bias := s.value(x.X), s.value(x.Weight), zeros(1, cols)
		if x.Bias.Exists() {
			bias = s.value(x.Bias)
		}
		return build(rows, cols, func(i, j int) float64 {
			return bias.at(0, j) + total(in.cols, func(k int) float64 { return in.at(i, k) * weight.at(k, j) })
		})
	case *backend.Activation:
		v, slopes := s.linearised(x)
		return build(rows, cols, func(i, j int) float64 { return v.at(i, j) * slopes.at(i, j) })
	case *backend.Shift:
		in := s.value(x.X)
		return build(rows, cols, func(i, j int) float64 {
			if j -= x.By; j < 0 || j >= in.cols {
				return 0
			}
			return in.at(i, j)
		})
	case *backend.Sum:
		out := zeros(rows, cols)
		for _, term := range x.Terms {
			for k, v := range s.value(term).cells {
				out.cells[k] += v
			}
		}
		return out
	case *backend.Gather:
		out, in := zeros(rows, cols), s.value(x.X)
		s.eachTerm(x, func(row, from, _, j int, edge, factor float64, _ bool) { out.add(row, j, factor*(in.at(from, j)+edge)) })
		return out
	}
	cells := make([]float32, rows*cols)
	s.device.Download(cells, x.(backend.Matrix))
	return build(rows, cols, func(i, j int) float64 { return float64(cells[i*cols+j]) })
}

// linearised returns an activation's input after the affine map, and the factor
// that each cell then meets. Which cells are dropped is the device's to say.
func (s *suite) linearised(a *backend.Activation) (v, slopes dense) {
	v = s.value(a.X)
	if a.Affine.Exists() {
		in, affine := v, s.value(a.Affine)
		v = build(v.rows, v.cols, func(i, j int) float64 {
			return in.at(i, j)*affine.at(backend.AffineScale, j) + affine.at(backend.AffineShift, j)
		})
	}
	mask := s.mask(v.rows, v.cols, a.Dropout)
	return v, build(v.rows, v.cols, func(i, j int) float64 { return slopeAt(v.at(i, j), a.Slope) * mask.at(i, j) })
}

func (s *suite) mask(rows, cols int, dropout backend.Dropout) dense {
	ones, mask := s.upload(build(rows, cols, func(_, _ int) float64 { return 1 })), s.fullOutput(rows, cols)
	s.device.Store(mask, &backend.Activation{X: ones, Slope: 1, Dropout: dropout})
	return s.value(mask)
}

// eachTerm lists a gather as terms factor·(X[from][j] + edge) of its cells [row][j].
func (s *suite) eachTerm(g *backend.Gather, visit func(row, from, kind, j int, edge, factor float64, self bool)) {
	in := s.value(g.X)
	var edges, eps dense
	if g.Edge.Exists() {
		edges = s.value(g.Edge)
	}
	if g.Self != nil {
		eps = s.value(g.Eps)
	}
	for j := range in.cols {
		eachEntry(g.Self, func(row, from, _ int, coef float64) { visit(row, from, 0, j, 0, coef*(1+eps.cells[0]), true) })
		eachEntry(g.In, func(row, from, kind int, coef float64) {
			edge := 0.0
			if g.Edge.Exists() {
				edge = edges.at(kind, j)
				coef *= slopeAt(in.at(from, j)+edge, g.Slope)
			}
			visit(row, from, kind, j, edge, coef, false)
		})
	}
}

// normalise is batch normalisation of x with each row repeated count times.
func normalise(x dense, count []float32, weight, bias dense) (y, mean, variance dense, nodes float64) {
	weighted := func(term func(i int) float64) float64 {
		return total(x.rows, func(i int) float64 { return float64(count[i]) * term(i) })
	}
	nodes = weighted(func(int) float64 { return 1 })
	mean = build(1, x.cols, func(_, j int) float64 { return weighted(func(i int) float64 { return x.at(i, j) }) / nodes })
	variance = build(1, x.cols, func(_, j int) float64 {
		return weighted(func(i int) float64 { return math.Pow(x.at(i, j)-mean.at(0, j), 2) }) / nodes
	})
	return build(x.rows, x.cols, func(i, j int) float64 {
		return weight.at(0, j)*(x.at(i, j)-mean.at(0, j))/math.Sqrt(variance.at(0, j)+backend.NormEpsilon) + bias.at(0, j)
	}), mean, variance, nodes
}
