package tape

import (
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
)

// Limit keeps the tape's passes within so many bytes, by computing matrices again when the
// backward pass needs them. No result changes by a bit. A pass fails with ErrOverBudget if it
// does not fit, or would repeat more than mostRepeats times the floats that it writes.
func (t *Tape) Limit(bytes int, mostRepeats float64) {
	t.BeginInference() // which lets go of the last pass
	device := t.device
	if f, ok := device.(frugal); ok {
		device = f.Backend
		f.memory.Free()
	}
	b := &budget{device: device, memory: device.Alloc(bytes / 4), size: bytes / 4, mostRepeats: mostRepeats}
	t.device, t.arena = frugal{device, b, t}, b
}

// frugal stands between a tape and its device, and turns a budget's promises into real matrices.
type frugal struct {
	backend.Backend
	*budget
	tape *Tape
}

type matrix = backend.Matrix

func realRows[X backend.Rows](f frugal, x X) X { return backend.Rewrite(x, f.real).(X) }

func (f frugal) realSink(s backend.Sink) backend.Sink {
	s.Grad = f.real(s.Grad)
	return s
}

// remember keeps how dst was made. Only in a recorded forward pass do all of a matrix's inputs outlive it unchanged.
func (f frugal) remember(dst matrix, input backend.Rows, recipe func()) {
	if p, ok := dst.Memory.(*promise); ok && f.tape.training && !f.tape.unwinding {
		p.input, p.recipe = input, recipe
	}
}

func (f frugal) Upload(dst matrix, src []float32) {
	upload := func() { f.Backend.Upload(f.real(dst), src) }
	f.with(upload, dst)
	f.remember(dst, matrix{}, upload)
}

func (f frugal) Download(dst []float32, src matrix) {
	f.with(func() { f.Backend.Download(dst, f.real(src)) }, src)
}

func (f frugal) storing(dst matrix, x backend.Rows) func() {
	return func() { f.Backend.Store(f.real(dst), realRows(f, x)) }
}

func (f frugal) Store(dst matrix, x backend.Rows) {
	f.with(f.storing(dst, x), x, dst)
	f.remember(dst, x, f.storing(dst, x))
}

func (f frugal) StoreAndFit(dst matrix, x backend.Rows, count []float32, norm backend.Norm) {
	f.with(func() { f.Backend.StoreAndFit(f.real(dst), realRows(f, x), count, norm) }, x, dst)
	f.remember(dst, x, f.storing(dst, x))
}

func (f frugal) ProductBack(p *backend.Product, grad backend.Rows, weight, bias matrix, x backend.Sink) {
	f.with(func() { f.Backend.ProductBack(realRows(f, p), realRows(f, grad), weight, bias, f.realSink(x)) }, p, grad, x.Grad)
}

func (f frugal) GatherBack(g *backend.Gather, grad, edge, eps matrix, x backend.Sink) {
	f.with(func() { f.Backend.GatherBack(realRows(f, g), f.real(grad), f.real(edge), eps, f.realSink(x)) }, g, grad, edge, x.Grad)
}

func (f frugal) WeightsBack(g *backend.Gather, grad matrix, weights backend.Sink) {
	f.with(func() { f.Backend.WeightsBack(realRows(f, g), f.real(grad), f.realSink(weights)) }, g, grad, weights.Grad)
}

func (f frugal) PassBack(x backend.Rows, grad matrix, to backend.Sink) {
	if m, plain := x.(matrix); plain { // only its shape is read
		m.Memory = nil
		x = m
	}
	f.with(func() { f.Backend.PassBack(realRows(f, x), f.real(grad), f.realSink(to)) }, x, grad, to.Grad)
}

func (f frugal) Softmax(weights matrix, scores backend.Rows, in *graph.Sparse, scale float32) {
	softmax := func() { f.Backend.Softmax(f.real(weights), realRows(f, scores), in, scale) }
	f.with(softmax, scores, weights)
	f.remember(weights, scores, softmax)
}

func (f frugal) SoftmaxBack(grad, weights matrix, in *graph.Sparse, scale float32) {
	f.with(func() { f.Backend.SoftmaxBack(f.real(grad), f.real(weights), in, scale) }, weights, grad)
}

func (f frugal) Max(dst, winners, x matrix, in *graph.Sparse) {
	f.with(func() { f.Backend.Max(f.real(dst), f.real(winners), f.real(x), in) }, x, dst, winners)
}

func (f frugal) MaxBack(x, grad, winners matrix, in *graph.Sparse) {
	f.with(func() { f.Backend.MaxBack(f.real(x), f.real(grad), f.real(winners), in) }, x, grad, winners)
}

func (f frugal) Loss(kind backend.Loss, total, grad, outputs matrix, l backend.Labels, scale float32) {
	f.with(func() {
		labels := backend.Labels{Values: f.real(l.Values), Weights: f.real(l.Weights), Sides: f.real(l.Sides)}
		f.Backend.Loss(kind, total, f.real(grad), f.real(outputs), labels, scale)
	}, outputs, l.Values, l.Weights, l.Sides, grad)
}
