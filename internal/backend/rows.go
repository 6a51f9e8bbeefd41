package backend

import "github.com/graphfold/graphfold/graph"

// Rows is a matrix, either stored or described by how to compute it. Any of its
// rows can be computed without the others, which is what lets a device fuse a
// whole expression into one pass.
type Rows interface {
	Shape() (rows, cols int)
}

// Align is the multiple of floats to which rows are padded.
const Align = 16

// Pad rounds a length up to a multiple of Align.
func Pad(cols int) int { return (cols + Align - 1) / Align * Align }

// Matrix is stored rows, Pad(Cols) cells apart. Operations read and write whole
// padded rows, and keep the padding zero.
type Matrix struct {
	Memory     Memory
	Offset     int // in floats
	Rows, Cols int
	Half       bool // the cells are bfloat16; only at the precision BF16
}

// Shape implements Rows.
func (m Matrix) Shape() (rows, cols int) { return m.Rows, m.Cols }

// Exists reports whether m is not the zero value.
func (m Matrix) Exists() bool { return m.Memory != nil }

// Floats returns the memory that m takes.
func (m Matrix) Floats() int {
	if m.Half {
		return m.Rows * Pad(m.Cols) / 2
	}
	return m.Rows * Pad(m.Cols)
}

// Row returns one of m's rows, as a matrix.
func (m Matrix) Row(i int) Matrix {
	m.Rows = 1
	m.Offset += i * m.Floats()
	return m
}

// Window returns some of m's rows, in its memory.
func (m Matrix) Window(first, rows int) Matrix {
	m = m.Row(first)
	m.Rows = rows
	return m
}

// Product is X·Weight + Bias.
type Product struct {
	X Rows
	// Weight is inputs × outputs. It and its gradient are followed by zero rows up to
	// Pad(inputs). It lies outside the arena, and only Upload and Adam change it.
	Weight Matrix
	Bias   Matrix // optional
}

// Shape implements Rows.
func (p *Product) Shape() (rows, cols int) {
	rows, _ = p.X.Shape()
	return rows, p.Weight.Cols
}

// Activation is dropout(max(v, Slope·v)), where v is X after an affine map.
type Activation struct {
	X       Rows
	Affine  Matrix  // optional; see AffineRows
	Slope   float32 // 0 is ReLU, 1 is no function
	Dropout Dropout
}

// Shape implements Rows.
func (a *Activation) Shape() (rows, cols int) { return a.X.Shape() }

// Dropout zeroes a share of the cells and scales up the rest. Which cells is a
// function of Key and of their places.
type Dropout struct {
	Rate float32
	Key  uint64
}

// Gather is (1+Eps)·Self·X plus, for each entry of In, Coef times a message. The
// message is X[Index], or with Edge, max(v, Slope·v) for v = X[Index] + Edge[Kind].
type Gather struct {
	X     Rows // see Gatherable
	In    *graph.Sparse
	Self  *graph.Sparse // optional, together with Eps
	Eps   Matrix        // one cell
	Edge  Matrix        // optional
	Slope float32
	// Weights, which is optional, has one float32 column whose row Kind replaces an entry's Coef.
	// Each entry's Kind must then be its own number, X a Matrix, and there is no Self or Edge.
	Weights Matrix
}

// Shape implements Rows.
func (g *Gather) Shape() (rows, cols int) {
	_, cols = g.X.Shape()
	return g.In.Rows(), cols
}

// Sum is the sum of its terms, of which there is at least one.
type Sum struct{ Terms []Rows }

// Shape implements Rows.
func (s *Sum) Shape() (rows, cols int) { return s.Terms[0].Shape() }

// Shift is X moved By columns to the right, in a matrix of Cols columns that is otherwise zero.
type Shift struct {
	X        Rows
	By, Cols int
}

// Shape implements Rows.
func (s *Shift) Shape() (rows, cols int) {
	rows, _ = s.X.Shape()
	return rows, s.Cols
}

// Gatherable takes apart an x whose rows are cheap to reach in any order: a
// Matrix, or an Activation of one.
func Gatherable(x Rows) (stored Matrix, act *Activation, ok bool) {
	if act, _ = x.(*Activation); act != nil {
		x = act.X
	}
	stored, ok = x.(Matrix)
	return stored, act, ok
}

// NormGradient is the gradient of X, the input of a batch normalisation, given
// what its reader left in the Sink. A folded row's gradient is the sum of its
// members', so only the terms that come through the statistics meet its Count.
type NormGradient struct {
	Sink
	X      Matrix
	Count  []float32
	Affine Matrix
	// Slope takes the gradient on back through an X = max(v, Slope·v), to v. With 1 there is no such step.
	Slope float32
}

// Shape implements Rows.
func (n *NormGradient) Shape() (rows, cols int) { return n.X.Shape() }
