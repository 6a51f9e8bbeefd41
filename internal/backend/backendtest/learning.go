package backendtest

import (
	"math"

	"github.com/graphfold/graphfold/internal/backend"
)

// expectDerivative checks a gradient along one random direction, by central differences.
func (s *suite) expectDerivative(what string, got backend.Matrix, at dense, f func(dense) float64) {
	s.Helper()
	const step = 1e-5
	direction, grad := s.normal(at.rows, at.cols), s.value(got)
	moved := func(by float64) dense {
		return build(at.rows, at.cols, func(i, j int) float64 { return at.at(i, j) + by*direction.at(i, j) })
	}
	want := (f(moved(step)) - f(moved(-step))) / (2 * step)
	along := total(len(at.cells), func(k int) float64 { return grad.cells[k] * direction.cells[k] })
	size := math.Sqrt(total(len(at.cells), func(k int) float64 { return grad.cells[k] * grad.cells[k] }))
	if !(math.Abs(along-want) <= max(1e-4, s.rounding/2)*max(size, 1)) {
		s.Fatalf("%s gradient along a direction is %g, want %g", what, along, want)
	}
	s.expect(what+" gradient", got, grad, 0) // for its padding
}

func (s *suite) norm(cols int) backend.Norm {
	return backend.Norm{
		Weight: s.parameter(1, cols), Bias: s.parameter(1, cols), Mean: s.parameter(1, cols),
		Variance: s.upload(build(1, cols, func(_, _ int) float64 { return 2 })), Affine: s.fullOutput(backend.AffineRows, cols),
	}
}

func (s *suite) expectRunningMean(norm backend.Norm, before, mean dense, rounding float64) {
	s.Helper()
	s.expect("running mean", norm.Mean, build(1, mean.cols, func(_, j int) float64 { return 0.9*before.at(0, j) + 0.1*mean.at(0, j) }), rounding)
}

func testNormOfProduct(s *suite, rows, cols int) {
	rows += 20 // with fewer, a column may have too little variance to show anything but rounding
	p, count, norm, stored := s.product(s.random(rows, 9), cols), s.counts(rows), s.norm(cols), s.output(rows, cols)
	oldMean := s.value(norm.Mean)
	norm.Omitted = p.Bias
	s.device.StoreAndFit(stored, &backend.Product{X: p.X, Weight: p.Weight}, count, norm)
	y, mean, _, _ := normalise(s.value(p), count, s.value(norm.Weight), s.value(norm.Bias))
	s.expect("normalised", s.store(&backend.Activation{X: stored, Affine: norm.Affine, Slope: 1}), y, s.productRounding)
	s.expectRunningMean(norm, oldMean, mean, s.productRounding/4)
}

func testNorm(s *suite, rows, cols int) {
	rows++ // one row alone normalises to rounding noise
	// A mean 30 deviations from zero would show a variance taken from raw squares.
	input := s.fill(s.output(rows, cols), build(rows, cols, func(_, _ int) float64 { return 30 + s.rng.NormFloat64() }))
	count, norm := s.counts(rows), s.norm(cols)
	x, weight, bias, oldMean := s.value(input), s.value(norm.Weight), s.value(norm.Bias), s.value(norm.Mean)
	stored := s.output(rows, cols)
	output := &backend.Activation{X: stored, Affine: norm.Affine, Slope: 1}
	s.device.StoreAndFit(stored, input, count, norm)
	y, mean, variance, nodes := normalise(x, count, weight, bias)
	s.expect("normalised", s.store(output), y, s.rounding)
	s.expectRunningMean(norm, oldMean, mean, roundings[backend.F32])
	running := s.value(norm.Variance)
	for j, got := range running.cells {
		if want := 0.9*2 + 0.1*variance.at(0, j)*nodes/(nodes-1); !(math.Abs(got-want) <= 1e-6) {
			s.Fatalf("running variance %d is %g, want %g", j, got, want)
		}
	}

	reader, upstream := s.gather(output, rows, 0, false), s.random(rows, cols)
	sink := s.sinkFor(output)
	s.device.GatherBack(reader, upstream, backend.Matrix{}, backend.Matrix{}, sink)
	gradient := backend.NormGradient{Sink: sink, X: stored, Count: count, Affine: norm.Affine, Slope: 1}
	inputGrad := s.store(&gradient)
	g := s.value(sink.Grad)
	objective := func(x, weight, bias dense) float64 {
		y, _, _, _ := normalise(x, count, weight, bias)
		return total(len(y.cells), func(k int) float64 { return y.cells[k] * g.cells[k] })
	}
	s.expectDerivative("input", inputGrad, x, func(x dense) float64 { return objective(x, weight, bias) })
	s.expectDerivative("weight", sink.Weight, weight, func(weight dense) float64 { return objective(x, weight, bias) })
	s.expectDerivative("bias", sink.Bias, bias, func(bias dense) float64 { return objective(x, weight, bias) })

	gradient.X = s.random(rows, cols) // of both signs
	plain, signs := s.value(s.store(&gradient)), s.value(gradient.X)
	gradient.Slope = 0.2
	s.expect("through a slope", s.store(&gradient), build(rows, cols, func(i, j int) float64 { return plain.at(i, j) * slopeAt(signs.at(i, j), 0.2) }), s.rounding)

	s.device.Freeze(norm)
	newMean := s.value(norm.Mean)
	s.expect("frozen", s.store(output), build(rows, cols, func(i, j int) float64 {
		return weight.at(0, j)*(x.at(i, j)-newMean.at(0, j))/math.Sqrt(running.at(0, j)+backend.NormEpsilon) + bias.at(0, j)
	}), s.rounding)
}

func testLoss(s *suite, rows, cols int) {
	for kind, c := range map[backend.Loss]struct {
		labelCols, classes int
		loss               func(outputs []float64, j int, label float64) float64
	}{
		backend.SquaredError: {cols, 5, func(x []float64, j int, y float64) float64 { return (x[j] - y) * (x[j] - y) }},
		backend.BinaryCrossEntropy: {cols, 2, func(x []float64, j int, y float64) float64 {
			return math.Log(1+math.Exp(x[j])) - y*x[j]
		}},
		backend.CrossEntropy: {1, cols, func(x []float64, _ int, y float64) float64 {
			return math.Log(total(cols, func(k int) float64 { return math.Exp(x[k]) })) - x[int(y)]
		}},
	} {
		// Some logits are large enough to overflow a float32 exponential.
		outputs := s.upload(build(rows, cols, func(i, _ int) float64 { return s.rng.NormFloat64() * float64(1+i%2*60) }))
		labels := build(rows, c.labelCols, func(i, j int) float64 {
			if (i+j)%5 == 4 {
				return math.NaN()
			}
			return float64(s.rng.IntN(c.classes))
		})
		weights := build(rows, c.labelCols, func(_, _ int) float64 { return float64(s.rng.IntN(8)) / 4 })
		sides := build(rows, c.labelCols, func(_, _ int) float64 { return float64(s.rng.IntN(3) - 1) })
		for _, with := range []struct{ weights, sides bool }{{}, {true, false}, {false, true}, {true, true}} {
			const scale = 0.25
			given := backend.Labels{Values: s.upload(labels)}
			if with.weights {
				given.Weights = s.upload(weights)
			}
			if with.sides && kind == backend.SquaredError {
				given.Sides = s.upload(sides)
			}
			objective := func(x dense) float64 {
				return scale * total(len(labels.cells), func(k int) float64 {
					label := labels.cells[k]
					if math.IsNaN(label) || given.Sides.Exists() && (sides.cells[k] < 0 && x.cells[k] < label || sides.cells[k] > 0 && x.cells[k] > label) {
						return 0
					}
					loss := c.loss(x.cells[k/c.labelCols*cols:], k%c.labelCols, label)
					if with.weights {
						loss *= weights.cells[k]
					}
					return loss
				})
			}
			sum, grad := s.fullOutput(1, 1), s.output(rows, cols)
			s.device.Loss(kind, sum, grad, outputs, given, scale)
			s.expect("loss", sum, dense{1, 1, []float64{objective(s.value(outputs))}}, roundings[backend.F32])
			s.expectDerivative("loss", grad, s.value(outputs), objective)
		}
	}
}

func testAdam(s *suite, rows, cols int) {
	n := rows * cols
	weight, first, second := s.parameter(1, n), s.upload(zeros(1, n)), s.upload(zeros(1, n))
	w, m, v := s.value(weight), zeros(1, n), zeros(1, n)
	for step := 1.0; step <= 3; step++ {
		grad := s.parameter(1, n)
		s.device.Adam(weight, grad, first, second, backend.AdamStep{Number: int(step), Rate: 0.1, Beta1: 0.8, Beta2: 0.99, Epsilon: 0.01, Decay: 0.3})
		for k, g := range s.value(grad).cells {
			g += 0.3 * w.cells[k]
			m.cells[k], v.cells[k] = 0.8*m.cells[k]+0.2*g, 0.99*v.cells[k]+0.01*g*g
			w.cells[k] -= 0.1 * m.cells[k] / (1 - math.Pow(0.8, step)) / (math.Sqrt(v.cells[k]/(1-math.Pow(0.99, step))) + 0.01)
		}
	}
	s.expect("weight", weight, w, 2e-6)

	// A product must see its weight as it is after each kind of change.
	p := s.product(s.random(rows, cols), 5)
	flat := backend.Matrix{Memory: p.Weight.Memory, Rows: 1, Cols: p.Weight.Floats()}
	for _, change := range []func(){
		func() {},
		func() {
			s.device.Adam(flat, s.upload(s.value(flat)), s.upload(zeros(1, flat.Cols)), s.upload(zeros(1, flat.Cols)), backend.AdamStep{Number: 1, Rate: 1, Epsilon: 0.01})
		},
		func() { s.fill(p.Weight, s.normal(cols, 5)) },
	} {
		change()
		s.expect("product", s.store(p), s.value(p), s.productRounding)
	}
}
