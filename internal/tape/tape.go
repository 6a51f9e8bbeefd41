// Package tape finds gradients by recording a model's operations and playing them backward.
//
// A Value is an expression until something needs it stored: a normalisation's
// statistics, a gather, or the loss. Only what was stored is kept for the backward
// pass, which computes the rest again, a block at a time. A Value feeds one operation,
// unless it is shared.
package tape

import (
	"math/rand/v2"
	"slices"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/ranks"
)

// Tape runs passes on one device, out of one arena.
type Tape struct {
	device      backend.Backend
	arena       arena
	half        bool // activations and their gradients are stored in bfloat16
	training    bool
	unwinding   bool // the backward pass has begun
	masks       rand.PCG
	steps       []func()
	shared      []*Value
	forgettable *forgettable
	ranks       *ranks.Group
	idle        bool
}

// arena is the device's, or a budget.
type arena interface {
	Like(backend.Matrix) backend.Matrix
	Free(...backend.Matrix)
	Reset()
	LiveBytes() int
}

// New returns a tape for the device.
func New(device backend.Backend) *Tape {
	return &Tape{device: device, arena: device.Arena(), half: device.Traits().Precision == backend.BF16}
}

// BeginTraining starts a recorded pass, with batch statistics and with dropout
// masks that follow from the seed. It ends the lives of all earlier values.
func (t *Tape) BeginTraining(seed uint64) {
	t.BeginInference()
	t.training = true
	t.masks.Seed(seed, 0)
}

// BeginInference starts a pass that records nothing, and frees each matrix as
// soon as it has been read. It ends the lives of all earlier values.
func (t *Tape) BeginInference() {
	t.arena.Reset()
	clear(t.steps)
	clear(t.shared)
	t.forgettable, t.ranks = nil, nil
	t.training, t.unwinding, t.steps, t.shared = false, false, t.steps[:0], t.shared[:0]
}

// Backward sets the gradient of every Param that the loss depends on.
func (t *Tape) Backward() {
	t.unwinding = true
	for _, step := range slices.Backward(t.steps) {
		step()
	}
}

// OnReturn has the backward pass make a call when it is back at this point.
func (t *Tape) OnReturn(call func()) { t.steps = append(t.steps, call) }

// LiveBytes returns the memory that the pass holds now.
func (t *Tape) LiveBytes() int { return t.arena.LiveBytes() }

// Param is a trained matrix. Grad exists only where it is being trained.
type Param struct{ Value, Grad backend.Matrix }

// Value is the result of an operation.
type Value struct {
	rows     backend.Rows
	held     []backend.Matrix // arena memory that is freed when the value is done with
	read     bool
	shared   bool
	constant bool
	full     bool         // it is to be stored in float32 at any precision
	sink     backend.Sink // where its reader puts its gradient
	grad     backend.Rows
	step     int    // of its backward pass, on the tape
	heir     *Value // the last to read grad: itself, or a term of it
}

// Shape returns v's rows and columns.
func (v *Value) Shape() (rows, cols int) { return v.rows.Shape() }

// Constant uploads rows that need no gradient, and that must stay unchanged until the pass ends.
func (t *Tape) Constant(rows, cols int, cells []float32) *Value {
	return t.Filled(rows, cols, func(m backend.Matrix) { t.device.Upload(m, cells) })
}

// Filled is Constant for a caller that uploads the rows itself.
func (t *Tape) Filled(rows, cols int, fill func(backend.Matrix)) *Value {
	m := t.full(rows, cols)
	fill(m)
	return &Value{rows: m, held: []backend.Matrix{m}, constant: true}
}

// Fixed presents stored rows as a value that needs no gradient, and that any number of operations may read.
func (t *Tape) Fixed(m backend.Matrix) *Value { return &Value{rows: m, constant: true, shared: true} }

// Table presents a parameter as a value, from which any number of operations may gather.
func (t *Tape) Table(p *Param) *Value {
	return &Value{rows: p.Value, sink: backend.Sink{Grad: p.Grad}, shared: true}
}

// Download computes v and copies it to the host.
func (t *Tape) Download(dst []float32, v *Value) {
	v.full = true
	t.device.Download(dst, t.store(v))
}

// CopyTo copies v to dst, in inference.
func (t *Tape) CopyTo(dst backend.Matrix, v *Value) { t.device.Store(dst, t.store(v)) }

// Release frees the stored rows of a value that was aggregated Once, as soon as
// the result has been stored: the backward pass reads only their shape. It is not for use under a Limit.
func (t *Tape) Release(v *Value) {
	if t.training {
		t.release(v, v.rows.(backend.Matrix))
	}
}

func (t *Tape) release(v *Value, m backend.Matrix) {
	if i := slices.Index(v.held, m); i >= 0 {
		t.arena.Free(m)
		v.held = slices.Delete(v.held, i, i+1)
	}
}

func (t *Tape) full(rows, cols int) backend.Matrix {
	return t.arena.Like(backend.Matrix{Rows: rows, Cols: cols})
}

// hold finds room for v's rows, or for their gradient.
func (t *Tape) hold(v *Value) backend.Matrix {
	rows, cols := v.rows.Shape()
	m := t.arena.Like(backend.Matrix{Rows: rows, Cols: cols, Half: t.half && !v.full})
	v.held = append(v.held, m)
	return m
}

// store makes v a matrix.
func (t *Tape) store(v *Value) backend.Matrix {
	if m, ok := v.rows.(backend.Matrix); ok {
		return m
	}
	if _, ok := v.rows.(*backend.Activation); ok && t.training {
		panic("tape: a stored activation would hide its derivative from its reader")
	}
	inputs := len(v.held)
	m := t.hold(v)
	t.device.Store(m, v.rows)
	v.rows = m
	if !t.training {
		t.arena.Free(v.held[:inputs]...)
		v.held = v.held[inputs:]
	}
	return m
}

// storeAny is store for an optional value.
func (t *Tape) storeAny(v *Value) backend.Matrix {
	if v == nil {
		return backend.Matrix{}
	}
	return t.store(v)
}

// derive returns the value that an operation makes from its inputs, and records
// its backward step, after which the value's memory is freed.
func (t *Tape) derive(rows backend.Rows, backward func(out *Value), inputs ...*Value) *Value {
	out := &Value{rows: rows, step: len(t.steps)}
	out.heir = out
	for _, in := range inputs {
		if in == nil || in.shared {
			continue
		}
		if in.read {
			panic("tape: a value feeds two operations")
		}
		in.read = true
		if !t.training {
			out.held = append(out.held, in.held...)
		}
	}
	if t.training {
		t.steps = append(t.steps, func() {
			backward(out)
			t.arena.Free(out.held...)
		})
	}
	return out
}

// sinkFor finds room for v's gradient.
func (t *Tape) sinkFor(v *Value) backend.Sink {
	if v == nil || v.constant {
		return backend.Sink{}
	}
	v.sink.Add = v.grad != nil
	if !v.sink.Grad.Exists() {
		v.sink.Grad = t.hold(v)
	}
	v.grad = v.sink.Grad
	return v.sink
}

// storedGrad makes v's gradient a matrix.
func (t *Tape) storedGrad(v *Value) backend.Matrix {
	grad, ok := v.grad.(backend.Matrix)
	if !ok {
		norm := v.grad.(*backend.NormGradient)
		grad = norm.Grad
		t.device.Store(grad, norm)
		t.release(v, norm.X)
	}
	return grad
}

// passBack makes grad, which lives in out's memory, the gradient of in.
func passBack(in, out *Value, grad backend.Rows) {
	in.grad, in.held, out.held = grad, append(in.held, out.held...), nil
}
