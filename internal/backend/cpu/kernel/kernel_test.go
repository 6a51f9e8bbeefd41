package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// inputs hands out seeded buffers and remembers them. Each has a margin at both
// ends and between its rows, so comparing whole buffers also catches stray writes.
type inputs struct {
	*rand.Rand
	buffers [][]float32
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
	in.buffers = append(in.buffers, buffer)
	return buffer[margin : margin+n]
}

func (in *inputs) block(rows, cols int) Block {
	stride := cols + in.IntN(20)
	return Block{in.floats(rows * stride), stride}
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

var calls = map[string]func(s *Set, in *inputs, rows, cols int){
	"Gemm": func(s *Set, in *inputs, rows, cols int) {
		depth := 1 + in.IntN(40)
		a := Gemm{A: in.floats(rows * depth), ARow: depth, AStep: 1, Rows: rows, Depth: depth}
		if in.IntN(2) == 0 {
			a.ARow, a.AStep = 1, rows
		}
		dst, b := in.block(rows+1, cols), in.block(depth, cols)
		init := []Block{dst, {Data: in.floats(cols)}}[in.IntN(2)]
		for col := 0; col < cols; col += s.Panel {
			a.Dst, a.Init, a.B, a.Cols = dst.At(0, col), init.At(0, col), b.At(0, col), min(s.Panel, cols-col)
			s.Gemm(a)
		}
	},
	"Transpose": func(s *Set, in *inputs, rows, cols int) {
		s.Transpose(Transpose{Dst: in.block(cols, 8*rows), Src: in.block(8*rows, cols), Rows: 8 * rows, Cols: cols})
	},
	"Activate": func(s *Set, in *inputs, rows, cols int) {
		s.Activate(Activate{
			Dst: in.block(rows, cols), Src: in.block(rows, cols), Rows: rows, Cols: cols,
			FirstRow: in.IntN(1e6), Act: in.activation(cols),
		})
	},
	"ActivateBack": func(s *Set, in *inputs, rows, cols int) {
		s.ActivateBack(ActivateBack{
			Grad: in.block(rows, cols), Src: in.block(rows, cols), Rows: rows, Cols: cols,
			FirstRow: in.IntN(1e6), Act: in.activation(cols),
			Mean: in.floats(cols), Sum: in.floats(cols), Cross: in.floats(cols),
		})
	},
	"NormBack": func(s *Set, in *inputs, rows, cols int) {
		s.NormBack(NormBack{
			Dst: in.block(rows, cols), Grad: in.block(rows, cols), Src: in.block(rows, cols), Rows: rows, Cols: cols,
			Count: in.floats(rows), Scale: in.floats(cols), Mean: in.floats(cols), Offset: in.floats(cols), Tilt: in.floats(cols),
		})
	},
	"Moments": func(s *Set, in *inputs, rows, cols int) {
		s.Moments(Moments{
			Sum: in.floats(cols), Cross: in.floats(cols), Pivot: in.floats(cols),
			X: in.block(rows, cols), Y: in.block(rows, cols), Weight: in.floats(rows), Rows: rows, Cols: cols,
		})
	},
	"Gather": func(s *Set, in *inputs, rows, cols int) {
		a := Gather{
			Dst: in.block(rows, cols), Src: in.block(sources, cols), Rows: rows, Cols: cols,
			Keep: in.choose(0, 1, -1.3), Entries: in.entries(rows),
		}
		if in.IntN(3) > 0 {
			a.Act = in.activation(cols)
		}
		if in.IntN(3) > 0 {
			a.Edge, a.EdgeSlope = in.block(kinds, cols), in.choose(0, 0.2, 1)
		}
		s.Gather(a)
	},
	"GatherBack": func(s *Set, in *inputs, rows, cols int) {
		a := GatherBack{
			Dst: in.block(rows, cols), Grad: in.block(sources, cols), Own: in.block(rows, cols), Other: in.block(kinds, cols),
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
		s.Max(Max{Dst: in.block(rows, cols), Winners: in.block(rows, cols), Src: in.block(sources, cols), Rows: rows, Cols: cols, Entries: e})
	},
	"Dots": func(s *Set, in *inputs, rows, cols int) {
		s.Dots(Dots{Dst: in.block(kinds, Lanes), Own: in.block(rows, cols), Other: in.block(sources, cols), Rows: rows, Cols: cols, Entries: in.entries(rows)})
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
		for i, x := range buffer {
			if y := got.buffers[b][i]; !(math.Abs(float64(x-y)) <= tolerance) {
				t.Fatalf("%s: buffer %d, cell %d is %g, want %g", size, b, i, y, x)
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
