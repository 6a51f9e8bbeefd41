package tape

import (
	"fmt"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
)

// Linear returns x·weight + bias. The bias may be nil.
func (t *Tape) Linear(x *Value, weight, bias *Param) *Value {
	if bias == nil {
		bias = new(Param)
	}
	product := &backend.Product{X: x.rows, Weight: weight.Value, Bias: bias.Value}
	return t.derive(product, func(out *Value) {
		biasGrad := bias.Grad
		if !product.Bias.Exists() {
			biasGrad = backend.Matrix{} // a normalisation has taken the bias away, so this stays at its true value of zero
		}
		t.device.ProductBack(product, out.grad, weight.Grad, biasGrad, t.sinkFor(x))
	}, x)
}

// Norm is the parameters of a batch normalisation.
type Norm struct{ Weight, Bias, Mean, Variance *Param }

// The slopes of an activation on negative inputs.
const (
	ReLU     = 0
	Identity = 1
)

// Around is what goes with a batch normalisation: dropout(After(norm(Before(x)))), where Before and After are slopes.
type Around struct {
	Before, After, Dropout float32
	// Forget drops x's rows at the next Normalize, which must store all that is
	// made from them. The backward pass computes them again.
	Forget bool
}

// Normalize returns the batch normalisation of x, whose row i stands for count[i] rows.
func (t *Tape) Normalize(x *Value, count []float32, p Norm, around Around) *Value {
	if around.Before != Identity {
		x.rows = &backend.Activation{X: x.rows, Slope: around.Before}
	}
	_, cols := x.rows.Shape()
	norm := backend.Norm{
		Weight: p.Weight.Value, Bias: p.Bias.Value, Mean: p.Mean.Value, Variance: p.Variance.Value,
		Affine: t.full(backend.AffineRows, cols), // small, and kept to the end, since Mean may move its use
	}
	source := x.rows
	var pooled backend.Matrix
	if t.training {
		if p, ok := x.rows.(*backend.Product); ok {
			norm.Omitted, p.Bias = p.Bias, backend.Matrix{}
		}
		stored := t.hold(x)
		if t.ranks == nil {
			t.device.StoreAndFit(stored, x.rows, count, norm)
		} else {
			t.fitPooled(stored, x.rows, count, norm)
			pooled = t.full(2, cols)
		}
		x.rows = stored
		t.forget()
	} else {
		t.device.Freeze(norm)
	}
	act := &backend.Activation{X: x.rows, Affine: norm.Affine, Slope: around.After, Dropout: t.mask(around.Dropout)}
	if t.training && around.Forget {
		t.forgettable = &forgettable{x, source, act}
	}
	out := t.derive(act, func(out *Value) {
		sink := out.sink
		if pooled.Exists() {
			sink = t.pooledSink(sink, pooled)
		}
		passBack(x, out, &backend.NormGradient{Sink: sink, X: act.X.(backend.Matrix), Count: count, Affine: norm.Affine, Slope: around.Before})
	}, x)
	out.sink.Weight, out.sink.Bias = p.Weight.Grad, p.Bias.Grad
	return out
}

// forgettable is stored rows, what they were made from, and their one reader.
type forgettable struct {
	value  *Value
	source backend.Rows
	reader *backend.Activation
}

func (t *Tape) forget() {
	f := t.forgettable
	if f == nil {
		return
	}
	last := len(f.value.held) - 1
	t.arena.Free(f.value.held[last])
	t.forgettable, f.value.held = nil, f.value.held[:last]
	t.steps = append(t.steps, func() {
		again := t.hold(f.value)
		t.device.Store(again, f.source)
		f.reader.X = again
	})
}

// Dropout returns x with a share of its cells dropped, when training.
func (t *Tape) Dropout(x *Value, rate float32) *Value {
	if !t.training || rate == 0 {
		return x
	}
	return t.Activate(x, Identity, rate)
}

// Activate returns dropout(max(x, slope·x)).
func (t *Tape) Activate(x *Value, slope, dropout float32) *Value {
	if t.training { // the backward pass reads it
		t.store(x)
	}
	return t.derive(&backend.Activation{X: x.rows, Slope: slope, Dropout: t.mask(dropout)}, func(out *Value) {
		passBack(x, out, out.grad)
	}, x)
}

func (t *Tape) mask(rate float32) backend.Dropout {
	if !t.training {
		return backend.Dropout{}
	}
	return backend.Dropout{Rate: rate, Key: t.masks.Uint64()}
}

// Messages describes an aggregation; see backend.Gather.
type Messages struct {
	In      *graph.Sparse
	Self    *graph.Sparse // optional, together with Eps
	Eps     *Param
	Edge    *Value // optional
	Slope   float32
	Weights *Value // optional; from Softmax
	// Once, where there is only In, says that nothing else reads x, which is not yet stored; see Release.
	Once bool
	// Widens says that the result is far larger than x, and will be stored.
	Widens bool
}

// Aggregate returns, for each row of m.In, the sum of its messages from x.
func (t *Tape) Aggregate(x *Value, m Messages) *Value {
	if m.Once && t.training {
		// The sum and its normalisation's map get the earlier place, so that x's leaves no hole when it is released.
		t.storeAfter(x, m.In.Rows()+4*backend.AffineRows)
	} else if m.Widens && !t.training && len(x.held) == 0 {
		// Otherwise x would take the start of the room that the last layer's result has left.
		t.storeAfter(x, m.In.Rows())
	} else if _, _, ok := backend.Gatherable(x.rows); !ok {
		t.store(x)
	}
	if m.Eps == nil {
		m.Eps = new(Param)
	}
	gather := &backend.Gather{X: x.rows, In: m.In, Self: m.Self, Eps: m.Eps.Value, Slope: m.Slope}
	gather.Edge, gather.Weights = t.storeAny(m.Edge), t.storeAny(m.Weights)
	if x.constant && m.Edge == nil && m.Weights == nil && m.Self == nil {
		out := t.derive(gather, func(*Value) {}, x)
		out.constant = true
		return out
	}
	return t.derive(gather, func(out *Value) {
		grad := t.storedGrad(out)
		if m.Weights != nil {
			t.device.WeightsBack(gather, grad, t.sinkFor(m.Weights))
		}
		if m.Once {
			t.Release(x)
		}
		edge, sink := t.sinkFor(m.Edge).Grad, t.sinkFor(x)
		if x.constant { // the device always writes a gradient
			sink.Grad = t.hold(&Value{rows: x.rows})
			out.held = append(out.held, sink.Grad)
		}
		t.device.GatherBack(gather, grad, edge, m.Eps.Grad, sink)
	}, x, m.Edge, m.Weights)
}

// storeAfter stores x, and leaves the arena's first room for so many rows like its own free.
func (t *Tape) storeAfter(x *Value, rows int) {
	_, cols := x.Shape()
	place := t.arena.Like(backend.Matrix{Rows: rows, Cols: cols, Half: t.half})
	t.store(x)
	t.arena.Free(place)
}

// Softmax turns a score for each of in's entries, after an activation with a slope, into shared weights; see backend.Backend.
func (t *Tape) Softmax(scores *Value, in *graph.Sparse, slope, scale float32) *Value {
	if scores.full = true; slope != Identity {
		scores = t.Sum(t.Activate(scores, slope, 0))
	}
	weights := t.full(scores.Shape())
	t.device.Softmax(weights, scores.rows, in, scale)
	out := t.derive(weights, func(out *Value) {
		t.device.SoftmaxBack(out.sink.Grad, weights, in, scale)
		passBack(scores, out, out.sink.Grad)
	}, scores)
	out.held, out.full = append(out.held, weights), true
	return t.share(out)
}

// Max returns, for each row of in, the largest cells among its rows of x.
func (t *Tape) Max(x *Value, in *graph.Sparse) *Value {
	if in.Cols > backend.MaxRows {
		panic(backend.Failure{Err: fmt.Errorf("max pooling takes at most %d rows in a batch, not %d; try a smaller batch", backend.MaxRows, in.Cols)})
	}
	x = t.Sum(x)
	stored := t.store(x)
	largest := t.arena.Like(backend.Matrix{Rows: in.Rows(), Cols: stored.Cols, Half: stored.Half})
	winners := t.full(largest.Shape())
	t.device.Max(largest, winners, stored, in)
	out := t.derive(largest, func(out *Value) { t.device.MaxBack(t.sinkFor(x).Grad, t.storedGrad(out), winners, in) }, x)
	out.held = append(out.held, largest, winners)
	return out
}

// Mean returns means·x, where each row of means sums to 1. An affine map
// commutes with a mean, so in inference those at the end of x move behind it,
// where there are fewer rows.
func (t *Tape) Mean(x *Value, means *graph.Sparse) *Value {
	var input *backend.Rows
	switch last := x.rows.(type) {
	case *backend.Product:
		input = &last.X
	case *backend.Activation:
		if last.Slope == Identity {
			input = &last.X
		}
	}
	if t.training || input == nil {
		return t.Aggregate(x, Messages{In: means})
	}
	last := x.rows
	x.rows = *input
	out := t.Mean(x, means)
	*input, out.rows = out.rows, last
	return out
}

// Labels is backend.Labels as constants, of which the optional ones may be nil.
type Labels struct{ Values, Weights, Sides *Value }

// Loss sets the one cell of total to scale times the summed loss of outputs against the labels that are not NaN.
func (t *Tape) Loss(kind backend.Loss, total backend.Matrix, outputs *Value, labels Labels, scale float32) {
	outputs.full = true
	stored := t.store(outputs)
	outputs.constant, outputs.full = false, false // the device always writes a gradient
	wanted := backend.Labels{Values: t.store(labels.Values), Weights: t.storeAny(labels.Weights), Sides: t.storeAny(labels.Sides)}
	t.device.Loss(kind, total, t.sinkFor(outputs).Grad, stored, wanted, scale)
}
