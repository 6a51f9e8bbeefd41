package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// inputs hands out seeded buffers and remembers them. Each has a margin at both
// ends and between its rows, so comparing whole buffers also catches stray writes.
type inputs struct {
	*rand.Rand
	buffers []Block
}

func newInputs(rows, cols int) *inputs {
	return &inputs{Rand: rand.New(rand.NewPCG(uint64(rows), uint64(cols)))}
}

func (in *inputs) floats(n int) []float32 {
	const margin = 35
	buffer := make([]float32, n+2*margin)
	for i := range buffer {
		buffer[i] = 2*in.Float32() - 1
	}
	in.buffers = append(in.buffers, Block{Data: buffer})
	return buffer[margin : margin+n]
}

func (in *inputs) block(rows, cols int) Block {
	stride := cols + in.IntN(20)
	return Block{Data: in.floats(rows * stride), Stride: stride}
}

// pairs returns floats whose places each hold two bfloat16.
func (in *inputs) pairs(n int) []float32 {
	floats := in.floats(n)
	whole := &in.buffers[len(in.buffers)-1]
	whole.Half = true
	for i := range 2 * len(whole.Data) {
		whole.SetCell(0, i, 2*in.Float32()-1)
	}
	return floats
}

// either returns a block that is Half as often as not.
func (in *inputs) either(rows, cols int) Block {
	if in.IntN(2) == 0 {
		return in.block(rows, cols)
	}
	stride := cols/2 + in.IntN(20)
	return Block{Data: in.pairs(rows * stride), Stride: stride, Half: true}
}

func (in *inputs) choose(values ...float32) float32 { return values[in.IntN(len(values))] }

func (in *inputs) activation(cols int) Activation {
	act := Activation{Scale: in.floats(cols), Shift: in.floats(cols), Slope: in.choose(0, 0.2, 1)}
	if in.IntN(2) == 0 {
		act.Threshold, act.Boost = int32(in.Uint32()), 1.5
		for range cols {
			act.ColumnKeys = append(act.ColumnKeys, in.Uint32())
		}
	}
	return act
}

const sources, kinds = 11, 3

func (in *inputs) entries(rows int) Entries {
	e := Entries{Start: []int32{2}}
	for i := range rows {
		e.Start = append(e.Start, e.Start[i]+in.Int32N(5))
	}
	for range e.Start[rows] {
		e.Index, e.Kind = append(e.Index, in.Int32N(sources)), append(e.Kind, in.Int32N(kinds))
	}
	e.Coef = in.floats(len(e.Index))
	return e
}

// multiply takes its factors' cells from fill.
func (in *inputs) multiply(gemm func(Gemm), panel int, fill func(n int) []float32, rows, cols int) {
	depth, stride := 1+in.IntN(40), cols+in.IntN(20)
	a := Gemm{A: fill(rows * depth), ARow: depth, AStep: 1, Rows: rows, Depth: depth}
	if in.IntN(2) == 0 {
		a.ARow, a.AStep = 1, rows
	}
	dst, b, init := in.either(rows+1, cols), Block{Data: fill(depth * stride), Stride: stride}, Block{Data: in.floats(cols)}
	if !dst.Half && in.IntN(2) == 0 {
		init = dst
	}
	for col := 0; col < cols; col += panel {
		a.Dst, a.Init, a.B, a.Cols = dst.At(0, col), init.At(0, col), b.At(0, col), min(panel, cols-col)
		gemm(a)
	}
}

var calls = map[string]func(s *Set, in *inputs, rows, cols int){
	"Gemm":      func(s *Set, in *inputs, rows, cols int) { in.multiply(s.Gemm, s.Panel, in.floats, rows, cols) },
	"GemmPairs": func(s *Set, in *inputs, rows, cols int) { in.multiply(s.GemmPairs, s.Panel, in.pairs, rows, cols) },
	"PairRows": func(s *Set, in *inputs, rows, cols int) {
		s.PairRows(PairRows{Dst: Block{Data: in.pairs(rows * (cols + 3)), Stride: cols + 3}, Src: in.either(rows, cols), Rows: rows, Cols: cols})
	},
	"Copy": func(s *Set, in *inputs, rows, cols int) {
		s.Copy(Copy{Dst: in.either(rows, cols), Src: in.either(rows, cols), Rows: rows, Cols: cols})
	},
	"Transpose": func(s *Set, in *inputs, rows, cols int) {
		s.Transpose(Transpose{Dst: in.block(cols, 8*rows), Src: in.block(8*rows, cols), Rows: 8 * rows, Cols: cols})
	},
	"Activate": func(s *Set, in *inputs, rows, cols int) {
		s.Activate(Activate{
			Dst: in.either(rows, cols), Src: in.either(rows, cols), Rows: rows, Cols: cols,
			FirstRow: in.IntN(1e6), Act: in.activation(cols),
		})
	},
	"ActivateBack": func(s *Set, in *inputs, rows, cols int) {
		s.ActivateBack(ActivateBack{
			Grad: in.either(rows, cols), Src: in.either(rows, cols), Rows: rows, Cols: cols,
			FirstRow: in.IntN(1e6), Act: in.activation(cols),
			Mean: in.floats(cols), Sum: in.floats(cols), Cross: in.floats(cols),
		})
	},
	"NormBack": func(s *Set, in *inputs, rows, cols int) {
		s.NormBack(NormBack{
			Dst: in.either(rows, cols), Grad: in.either(rows, cols), Src: in.either(rows, cols), Rows: rows, Cols: cols,
			Count: in.floats(rows), Scale: in.floats(cols), Mean: in.floats(cols), Offset: in.floats(cols), Tilt: in.floats(cols),
		})
	},
	"Moments": func(s *Set, in *inputs, rows, cols int) {
		s.Moments(Moments{
			Sum: in.floats(cols), Cross: in.floats(cols), Pivot: in.floats(cols),
			X: in.either(rows, cols), Y: in.either(rows, cols), Weight: in.floats(rows), Rows: rows, Cols: cols,
		})
	},
	"Gather": func(s *Set, in *inputs, rows, cols int) {
		a := Gather{
			Dst: in.block(rows, cols), Src: in.either(sources, cols), Rows: rows, Cols: cols,
			Keep: in.choose(0, 1, -1.3), Entries: in.entries(rows),
		}
		if in.IntN(3) > 0 {
			a.Act = in.activation(cols)
		}
		if in.IntN(3) > 0 {
			a.Edge, a.EdgeSlope = in.either(kinds, cols), in.choose(0, 0.2, 1)
		}
		if rows%2 == 1 {
			a.Entries.Ahead = a.Entries.Index
		}
		s.Gather(a)
	},
	"GatherBack": func(s *Set, in *inputs, rows, cols int) {
		a := GatherBack{
			Dst: in.block(rows, cols), Grad: in.either(sources, cols), Own: in.either(rows, cols), Other: in.either(kinds, cols),
			Rows: rows, Cols: cols, Keep: in.choose(0, 1, -1.3), Entries: in.entries(rows), Slope: in.choose(0, 0.2, 1),
		}
		if in.IntN(3) > 0 {
			a.OtherGrad = in.block(kinds, cols)
		}
		s.GatherBack(a)
	},
	"Max": func(s *Set, in *inputs, rows, cols int) {
		e := Entries{Start: []int32{0}}
		for range rows {
			for range 1 + in.IntN(5) {
				e.Index = append(e.Index, in.Int32N(sources))
			}
			e.Start = append(e.Start, int32(len(e.Index)))
		}
		s.Max(Max{Dst: in.either(rows, cols), Winners: in.block(rows, cols), Src: in.either(sources, cols), Rows: rows, Cols: cols, Entries: e})
	},
	"Dots": func(s *Set, in *inputs, rows, cols int) {
		s.Dots(Dots{Dst: in.block(kinds, Lanes), Own: in.either(rows, cols), Other: in.either(sources, cols), Rows: rows, Cols: cols, Entries: in.entries(rows)})
	},
	"Adam": func(s *Set, in *inputs, rows, cols int) {
		n := rows * cols
		second := in.floats(n)
		for i, x := range second {
			second[i] = x * x
		}
		s.Adam(Adam{
			Weight: in.floats(n), Grad: in.floats(n), First: in.floats(n), Second: second, Cols: n,
			FirstGain: 0.1, SecondGain: 0.001, Rate: 0.01, RootScale: 1.7, Epsilon: 1e-3, Decay: 0.3,
		})
	},
}

func TestEverySetMatchesTheReference(t *testing.T) {
	if len(vectorSets()) == 0 {
		t.Skip("this processor has no vector kernels")
	}
	for _, set := range vectorSets() {
		for name, call := range calls {
			if strings.Contains(name, "Pair") && !set.FastPairs {
				continue
			}
			t.Run(set.Name+"/"+name, func(t *testing.T) {
				for _, rows := range []int{0, 1, 2, 3, 5, 6, 7, 11, 25} {
					for _, cols := range []int{16, 32, 48, 64, 112, 128, 304} {
						got, want := newInputs(rows, cols), newInputs(rows, cols)
						call(set, got, rows, cols)
						call(&Reference, want, rows, cols)
						compareBuffers(t, fmt.Sprint(rows, "×", cols), got, want)
					}
				}
			})
		}
	}
}

func compareBuffers(t *testing.T, size string, got, want *inputs) {
	t.Helper()
	const tolerance = 40 * 4 * 0x1p-23 // sums of at most 40 terms, each under 4
	for b, buffer := range want.buffers {
		cells, lastPlace := len(buffer.Data), 0.0
		if buffer.Half { // a sum that differs at all may round the other way
			cells, lastPlace = 2*cells, 0x1p-7
		}
		for i := range cells {
			if x, y := buffer.Cell(0, i), got.buffers[b].Cell(0, i); !(math.Abs(float64(x-y)) <= tolerance+lastPlace*math.Abs(float64(x))) {
				t.Fatalf("%s: buffer %d, cell %d is %g, want %g", size, b, i, y, x)
			}
		}
	}
}

func TestRoundingIsToTheNearestEvenAndKeepsNaN(t *testing.T) {
	const nan = 0x7FC00000
	for bits, rounded := range map[uint32]uint32{
		0x3F807FFF: 0x3F800000, 0x3F808001: 0x3F810000, 0xBFFFFFFF: 0xC0000000,
		0x3F808000: 0x3F800000, 0x3F818000: 0x3F820000, 0xBF818000: 0xBF820000, // ties
		0: 0, 0x80000000: 0x80000000, 0x7F7FFFFF: 0x7F800000, 0x7F800000: 0x7F800000, 0xFF800000: 0xFF800000,
		nan: nan, 0x7F800001: nan, 0x7FFFFFFF: nan, 0xFFFFFFFF: nan,
	} {
		const cols = 3 * Lanes
		x, want := math.Float32frombits(bits), math.Float32frombits(rounded)
		src := Block{Data: slices.Repeat([]float32{x}, cols)}
		for _, set := range Usable() {
			dst := Block{Data: make([]float32, 3*cols/2), Half: true}
			set.Copy(Copy{Dst: dst, Src: src, Rows: 1, Cols: cols})
			cells := cols
			if set.PairRows != nil {
				set.PairRows(PairRows{Dst: Block{Data: dst.Data[cols/2:]}, Src: src, Rows: 2, Cols: cols})
				cells += 2 * cols
			}
			for j := range cells {
				if got := dst.Cell(0, j); math.Float32bits(got) != rounded && (rounded != nan || !math.IsNaN(float64(got))) {
					t.Fatalf("%s rounded %#x to %g in cell %d, want %g", set.Name, bits, got, j, want)
				}
			}
		}
	}
}

func TestNaNSurvivesReLU(t *testing.T) {
	for _, set := range Usable() {
		in := newInputs(1, Lanes)
		x := in.block(1, Lanes)
		x.Data[3] = float32(math.NaN())
		set.Activate(Activate{Dst: x, Src: x, Rows: 1, Cols: Lanes, Act: Activation{Scale: in.floats(Lanes), Shift: in.floats(Lanes)}})
		if !math.IsNaN(float64(x.Data[3])) {
			t.Errorf("%s turned NaN into %g", set.Name, x.Data[3])
		}
	}
}

func TestGatherIgnoresAnUnkeptDestination(t *testing.T) {
	for _, set := range Usable() {
		in := newInputs(1, Lanes)
		dst := in.block(1, Lanes)
		dst.Data[3] = float32(math.NaN())
		set.Gather(Gather{Dst: dst, Rows: 1, Cols: Lanes, Entries: Entries{Start: []int32{0, 0}}})
		if dst.Data[3] != 0 {
			t.Errorf("%s left %g in an empty row", set.Name, dst.Data[3])
		}
	}
}

func TestAHubsSumKeepsItsDigits(t *testing.T) {
	const n = 20_001
	hub := Entries{Start: []int32{0, n}, Index: make([]int32, n), Kind: make([]int32, n), Coef: slices.Repeat([]float32{0.1}, n)}
	ones := func() Block { return Block{Data: slices.Repeat([]float32{1}, Lanes)} }
	for _, set := range Usable() {
		forward, backward := ones(), ones()
		set.Gather(Gather{Dst: forward, Src: ones(), Rows: 1, Cols: Lanes, Keep: 2, Entries: hub})
		set.GatherBack(GatherBack{Dst: backward, Grad: ones(), Own: ones(), Other: ones(), Rows: 1, Cols: Lanes, Keep: 2, Entries: hub})
		for _, got := range slices.Concat(forward.Data, backward.Data) {
			if !(math.Abs(float64(got)-2002.1) <= 0.02) { // one running sum is 0.4 off
				t.Fatalf("%s: got %g, want 2002.1", set.Name, got)
			}
		}
	}
}
