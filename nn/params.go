package nn

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/parallel"
	"github.com/graphfold/graphfold/internal/rawbytes"
	"github.com/graphfold/graphfold/internal/tape"
	"github.com/graphfold/graphfold/internal/tensorfile"
)

// Tensor is a row-major array on the host.
type Tensor = tensorfile.Tensor

// Weights holds a network's parameters and running statistics by name.
type Weights map[string]Tensor

// Finite reports whether no value is NaN or infinite.
func (w Weights) Finite() bool {
	for _, tensor := range w {
		if !AllFinite(tensor.Data) {
			return false
		}
	}
	return true
}

// CopyFrom overwrites w with other, which has the same tensors.
func (w Weights) CopyFrom(other Weights) {
	for name, tensor := range w {
		copy(tensor.Data, other[name].Data)
	}
}

// AllFinite reports whether no value is NaN or infinite.
func AllFinite(values []float32) bool {
	const span = 1 << 17
	if len(values) > span {
		var spoilt atomic.Bool
		parallel.Spans(len(values), span, func(first, end int) {
			if !AllFinite(values[first:end]) {
				spoilt.Store(true)
			}
		})
		return !spoilt.Load()
	}
	// Only an exponent of all ones carries into the sign's bit. A word holds two values, in either order.
	const exponents, ones, signs = 0x7F800000_7F800000, 0x00800000_00800000, 0x80000000_80000000
	var carries uint64
	bytes := rawbytes.Of(values)
	carry := func(pair []byte) uint64 { return binary.NativeEndian.Uint64(pair)&exponents + ones }
	for ; len(bytes) >= 32; bytes = bytes[32:] {
		carries |= carry(bytes) | carry(bytes[8:]) | carry(bytes[16:]) | carry(bytes[24:])
	}
	for _, v := range values[len(values)&^7:] {
		carries |= uint64(math.Float32bits(v))&exponents + ones
	}
	return carries&signs == 0
}

// Check reports a tensor of w that is missing, unused or of the wrong shape for c.
func (c Config) Check(w Weights) error {
	unused := maps.Clone(w)
	for _, p := range declare(c).params.all {
		tensor, ok := w[p.name]
		if !ok {
			return fmt.Errorf("tensor %s is missing", p.name)
		}
		if !slices.Equal(tensor.Shape, p.shape()) {
			return fmt.Errorf("tensor %s has shape %v, but the architecture needs %v", p.name, tensor.Shape, p.shape())
		}
		if !AllFinite(tensor.Data) {
			return fmt.Errorf("tensor %s holds NaN or infinity", p.name)
		}
		delete(unused, p.name)
	}
	if len(unused) > 0 {
		return fmt.Errorf("tensor %s is not part of the architecture", slices.Min(slices.Collect(maps.Keys(unused))))
	}
	return nil
}

// Shapes returns the tensors that c needs, with no data.
func (c Config) Shapes() Weights {
	w := Weights{}
	for _, p := range declare(c).params.all {
		w[p.name] = Tensor{Shape: p.shape()}
	}
	return w
}

// InitialWeights draws starting weights from the distributions that PyTorch and OGB use.
func (c Config) InitialWeights(seed uint64) Weights {
	rng, w := rand.New(rand.NewPCG(seed, 0)), Weights{}
	for _, p := range declare(c).params.all {
		data := make([]float32, p.rows*p.cols)
		p.initialize(data, rng)
		w[p.name] = Tensor{Shape: p.shape(), Data: data}
	}
	return w
}

type initializer func(data []float32, rng *rand.Rand)

func uniform(bound float64) initializer {
	return func(data []float32, rng *rand.Rand) {
		for i := range data {
			data[i] = float32(bound * (2*rng.Float64() - 1))
		}
	}
}

func xavier(inputs, outputs int) initializer { return uniform(math.Sqrt(6 / float64(inputs+outputs))) }

func normal(data []float32, rng *rand.Rand) {
	for i := range data {
		data[i] = float32(rng.NormFloat64())
	}
}

func constant(value float32) initializer {
	return func(data []float32, _ *rand.Rand) {
		for i := range data {
			data[i] = value
		}
	}
}

// params lays a network's parameters end to end. Weights, gradients and Adam's
// moments each take one flat matrix of that layout, so a step is one operation.
// Running statistics come last, beyond Adam's reach.
type params struct {
	all                   []*param
	floats, trainedFloats int
}

type param struct {
	tape.Param
	name           string
	rows, cols     int
	offset, floats int
	initialize     initializer
	trained        bool
}

func (p *param) shape() []int { return []int{p.rows, p.cols} }

func (p *param) in(flat backend.Matrix) backend.Matrix {
	return backend.Matrix{Memory: flat.Memory, Offset: flat.Offset + p.offset, Rows: p.rows, Cols: p.cols}
}

func (ps *params) add(name string, rows, cols int, initialize initializer) *tape.Param {
	p := &param{name: name, rows: rows, cols: cols, floats: rows * backend.Pad(cols), initialize: initialize, trained: true}
	ps.all = append(ps.all, p)
	return &p.Param
}

// addWeight adds a matrix that a product may multiply by, with the zero rows that follow one.
func (ps *params) addWeight(name string, rows, cols int, initialize initializer) *tape.Param {
	p := ps.add(name, rows, cols, initialize)
	ps.all[len(ps.all)-1].floats = backend.Pad(rows) * backend.Pad(cols)
	return p
}

func (ps *params) addStatistic(name string, cols int, start float32) *tape.Param {
	p := ps.add(name, 1, cols, constant(start))
	ps.all[len(ps.all)-1].trained = false
	return p
}

// close gives each parameter its place.
func (ps *params) close() {
	for _, trained := range []bool{true, false} {
		ps.trainedFloats = ps.floats
		for _, p := range ps.all {
			if p.trained == trained {
				p.offset, ps.floats = ps.floats, ps.floats+p.floats
			}
		}
	}
}

func (ps *params) allocate(device backend.Backend) backend.Matrix {
	return backend.Matrix{Memory: device.Alloc(ps.floats), Rows: 1, Cols: ps.floats}
}

func (ps *params) upload(device backend.Backend, flat backend.Matrix, w Weights) {
	for _, p := range ps.all {
		device.Upload(p.in(flat), w[p.name].Data)
	}
}

// download fills w, reusing the tensors that it has.
func (ps *params) download(device backend.Backend, w Weights, flat backend.Matrix) {
	for _, p := range ps.all {
		if w[p.name].Data == nil {
			w[p.name] = Tensor{Shape: p.shape(), Data: make([]float32, p.rows*p.cols)}
		}
		device.Download(w[p.name].Data, p.in(flat))
	}
}
