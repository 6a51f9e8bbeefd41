package backendtest

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
)

func testStore(s *suite, rows, cols int) {
	x := s.random(rows, cols)
	unbiased := &backend.Product{X: x, Weight: s.weight(cols, cols)}
	sum := func(terms ...backend.Rows) backend.Rows { return &backend.Sum{Terms: terms} }
	for i, expression := range []backend.Rows{
		x,
		s.product(x, 5),
		s.gather(x, rows+3, 0, false),
		s.activation(s.product(s.activation(s.product(s.gather(s.activation(x), rows, 4, true), 2*cols)), cols)),
		s.activation(sum(s.product(x, cols), unbiased, s.gather(x, rows, 0, false))),
		sum(s.activation(x), x, sum(s.product(x, cols), x), s.activation(unbiased), s.activation(x)),
		sum(&backend.Shift{X: x, By: 3, Cols: cols + 5}, &backend.Shift{X: s.product(x, 2*cols+9), By: -cols, Cols: cols + 5}),
	} {
		s.expect(fmt.Sprint("expression ", i), s.store(expression), s.value(expression), s.productRounding)
	}
}

func (s *suite) sinkFor(x backend.Rows) backend.Sink {
	rows, cols := x.Shape()
	return backend.Sink{Grad: s.output(rows, cols), Weight: s.fullOutput(1, cols), Bias: s.fullOutput(1, cols)}
}

// expectSink takes the gradient of x itself.
func (s *suite) expectSink(got backend.Sink, x backend.Rows, grad dense, rounding float64) {
	s.Helper()
	a, ok := x.(*backend.Activation)
	if !ok {
		s.expect("input gradient", got.Grad, grad, rounding)
		return
	}
	_, slopes := s.linearised(a)
	carried := build(grad.rows, grad.cols, func(i, j int) float64 { return grad.at(i, j) * slopes.at(i, j) })
	s.expect("carried gradient", got.Grad, carried, rounding)
	in, affine := s.value(a.X), s.value(a.Affine)
	s.expect("norm's bias gradient", got.Bias, build(1, grad.cols, func(_, j int) float64 {
		return total(grad.rows, func(i int) float64 { return carried.at(i, j) })
	}), rounding)
	s.expect("norm's weight gradient", got.Weight, build(1, grad.cols, func(_, j int) float64 {
		return affine.at(backend.AffineInverseDeviation, j) *
			total(grad.rows, func(i int) float64 { return carried.at(i, j) * (in.at(i, j) - affine.at(backend.AffineMean, j)) })
	}), rounding)
}

func testProductBack(s *suite, rows, cols int) {
	stored, outputs := s.random(rows, cols), cols/2+3
	for _, x := range []backend.Rows{stored, s.activation(stored), s.gather(stored, rows, 3, true)} {
		p, grad := s.product(x, outputs), s.random(rows, outputs)
		weight, bias, sink := s.weight(cols, outputs), s.fullOutput(1, outputs), s.sinkFor(x)
		s.device.ProductBack(p, grad, weight, bias, sink)

		in, g, w := s.value(x), s.value(grad), s.value(p.Weight)
		s.expect("weight gradient", weight, build(cols, outputs, func(k, j int) float64 {
			return total(rows, func(i int) float64 { return in.at(i, k) * g.at(i, j) })
		}), s.productRounding)
		s.expect("bias gradient", bias, build(1, outputs, func(_, j int) float64 {
			return total(rows, func(i int) float64 { return g.at(i, j) })
		}), s.productRounding)
		s.expectSink(sink, x, build(rows, cols, func(i, k int) float64 {
			return total(outputs, func(j int) float64 { return g.at(i, j) * w.at(k, j) })
		}), s.productRounding)
	}
}

func testGatherBack(s *suite, rows, cols int) {
	stored, gathered := s.random(rows, cols), rows+5
	for _, g := range []*backend.Gather{
		s.gather(stored, gathered, 0, false), s.gather(s.activation(stored), gathered, 0, true),
		s.gather(s.activation(stored), gathered, 3, true), s.gather(stored, gathered, 20, true),
		s.gather(s.activation(stored), gathered, 100, false),
	} {
		grad, sink := s.random(gathered, cols), s.sinkFor(g.X)
		var edge, eps backend.Matrix
		if g.Edge.Exists() {
			edge = s.output(g.Edge.Rows, cols)
		}
		if g.Self != nil {
			eps = s.fullOutput(1, 1)
		}
		s.device.GatherBack(g, grad, edge, eps, sink)

		upstream, in, wantX, wantEdge, selfTerms := s.value(grad), s.value(g.X), zeros(rows, cols), zeros(max(edge.Rows, 1), cols), 0.0
		s.eachTerm(g, func(row, from, kind, j int, _, factor float64, self bool) {
			term := factor * upstream.at(row, j)
			wantX.add(from, j, term)
			if self {
				selfTerms += term * in.at(from, j)
			} else {
				wantEdge.add(kind, j, term)
			}
		})
		s.expectSink(sink, g.X, wantX, s.rounding)
		if edge.Exists() {
			s.expect("edge gradient", edge, wantEdge, s.rounding)
		}
		if eps.Exists() {
			want := dense{1, 1, []float64{selfTerms / (1 + s.value(g.Eps).cells[0])}}
			s.expect("eps gradient", eps, want, 10*roundings[backend.F32]) // one value, whose terms may cancel
		}
	}
}

// Each kind of reader adds its gradient to those of the readers before it.
func testSharedInput(s *suite, rows, cols int) {
	x, grad := s.random(rows, cols), s.random(rows, cols)
	p, plain, full := s.product(x, cols), s.gather(x, rows, 0, false), s.gather(x, rows, 3, true)
	shared, want := s.sinkFor(x), zeros(rows, cols)
	for _, read := range []func(backend.Sink){
		func(to backend.Sink) { s.device.PassBack(x, grad, to) },
		func(to backend.Sink) { s.device.ProductBack(p, grad, s.weight(cols, cols), backend.Matrix{}, to) },
		func(to backend.Sink) { s.device.GatherBack(plain, grad, backend.Matrix{}, backend.Matrix{}, to) },
		func(to backend.Sink) { s.device.GatherBack(full, grad, s.output(3, cols), s.fullOutput(1, 1), to) },
		func(to backend.Sink) { s.device.PassBack(x, grad, to) },
	} {
		alone := s.sinkFor(x)
		read(alone)
		read(shared)
		shared.Add = true
		for k, g := range s.value(alone.Grad).cells {
			want.cells[k] += g
		}
		s.expect("the gradients so far", shared.Grad, want, s.productRounding)
	}
	for _, x := range []backend.Rows{x, s.activation(x)} {
		to := s.sinkFor(x)
		s.device.PassBack(x, grad, to)
		s.expectSink(to, x, s.value(grad), s.rounding)
	}
}

func testMax(s *suite, rows, cols int) {
	x, in := s.random(rows, cols), new(graph.Sparse)
	in.Reset(rows)
	for range rows/3 + 1 {
		for from := int32(s.rng.IntN(min(rows, 2))); from < int32(rows); from += 1 + s.rng.Int32N(int32(rows)) {
			in.Add(from, 0.5)
		}
		in.EndRow()
	}
	s.connections.Gathers = append(s.connections.Gathers, backend.Links{In: in, Segments: true})
	s.rewire()
	dst, winners, grad, xGrad := s.output(in.Rows(), cols), s.fullOutput(in.Rows(), cols), s.random(in.Rows(), cols), s.output(rows, cols)
	s.device.Max(dst, winners, x, in)
	s.device.MaxBack(xGrad, grad, winners, in)

	values, upstream, wantGrad := s.value(x), s.value(grad), zeros(rows, cols)
	s.expect("largest", dst, build(in.Rows(), cols, func(i, j int) float64 {
		first := int(slices.MaxFunc(in.Index[in.Start[i]:in.Start[i+1]], func(a, b int32) int { return cmp.Compare(values.at(int(a), j), values.at(int(b), j)) }))
		wantGrad.add(first, j, upstream.at(i, j))
		return values.at(first, j)
	}), 0)
	s.expect("gradient", xGrad, wantGrad, s.rounding)
}

// All cells are negative, so that the padding's zeros would win if they were read.
func testLargest(s *suite, rows, cols int) {
	x := s.fill(s.output(rows, cols), build(rows, cols, func(_, _ int) float64 { return -1 - 100*s.rng.Float64() }))
	dst, values := s.fullOutput(rows, 2), s.value(x)
	s.device.Largest(dst, x)
	found := s.value(dst)
	s.expect("largest", dst, build(rows, 2, func(i, j int) float64 {
		top := slices.Max(values.cells[i*cols:][:cols])
		if j == 0 {
			return top
		} else if values.at(i, int(found.at(i, 1))) != top {
			return -1
		}
		return found.at(i, 1)
	}), 0)
}

// A batch with no edges has no kinds of edge, and the sums over them are zero.
func testNoRows(s *suite, rows, cols int) {
	none := s.activation(s.random(0, cols))
	weight, bias, sink := s.weight(cols, 3), s.fullOutput(1, 3), s.sinkFor(none)
	s.device.ProductBack(s.product(none, 3), s.store(s.product(none, 3)), weight, bias, sink)
	s.expect("weight gradient", weight, zeros(cols, 3), 0)
	s.expect("bias gradient", bias, zeros(1, 3), 0)
	s.expectSink(sink, none, zeros(0, cols), 0)

	s.expect("gathered from nothing", s.store(s.gather(none, rows, 0, false)), zeros(rows, cols), 0)
	unread := s.gather(s.random(rows, cols), 0, 0, false)
	sink = s.sinkFor(unread.X)
	s.device.GatherBack(unread, s.store(unread), backend.Matrix{}, backend.Matrix{}, sink)
	s.expectSink(sink, unread.X, zeros(rows, cols), 0)
}

func testDropout(s *suite, rows, cols int) {
	const rate = 0.3
	mask, other := s.mask(rows, cols, backend.Dropout{Rate: rate, Key: 1}), s.mask(rows, cols, backend.Dropout{Rate: rate, Key: 2})
	dropped := func(m dense, i, j int) bool { return m.at(i, j) == 0 }
	for what, c := range map[string]struct {
		chance float64
		event  func(i, j int) bool
	}{
		"dropped":                    {rate, func(i, j int) bool { return dropped(mask, i, j) }},
		"scaled up":                  {1 - rate, func(i, j int) bool { return math.Abs(mask.at(i, j)-1/(1-rate)) < 1e-6 }},
		"dropped with the one below": {rate * rate, func(i, j int) bool { return dropped(mask, i, j) && dropped(mask, (i+1)%rows, j) }},
		"dropped with the next":      {rate * rate, func(i, j int) bool { return dropped(mask, i, j) && dropped(mask, i, (j+1)%cols) }},
		"dropped under both keys":    {rate * rate, func(i, j int) bool { return dropped(mask, i, j) && dropped(other, i, j) }},
	} {
		cells, seen := float64(rows*cols), 0.0
		for k := range rows * cols {
			if c.event(k/cols, k%cols) {
				seen++
			}
		}
		if !(math.Abs(seen-c.chance*cells) <= 5*math.Sqrt(cells*c.chance*(1-c.chance))) {
			s.Errorf("%g of %g cells are %s, want about %g", seen, cells, what, c.chance*cells)
		}
	}
}
