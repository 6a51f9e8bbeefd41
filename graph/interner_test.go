package graph

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestInternerAgreesWithAMap(t *testing.T) {
	type row struct {
		codes  [2]int32
		floats [1]float32
	}
	rng := rand.New(rand.NewPCG(1, 2))
	interner, want := NewInterner(2, 1), map[row]int32{}
	for range 20000 {
		r := row{[2]int32{rng.Int32N(20) - 10, rng.Int32N(20)}, [1]float32{float32(rng.IntN(20)) / 4}}
		if _, seen := want[r]; !seen {
			want[r] = int32(len(want))
		}
		if got := interner.Kind(r.codes[:], r.floats[:]); got != want[r] {
			t.Fatalf("%v has kind %d, want %d", r, got, want[r])
		}
	}
	table := interner.Features()
	if table.Kinds != len(want) || len(table.Codes) != 2*len(want) || len(table.Floats) != len(want) {
		t.Fatalf("got %d kinds, %d codes and %d floats for %d rows", table.Kinds, len(table.Codes), len(table.Floats), len(want))
	}
	for r, kind := range want {
		codes, floats := table.Row(int(kind))
		if !slices.Equal(codes, r.codes[:]) || !slices.Equal(floats, r.floats[:]) ||
			table.At(int(kind), 1) != float64(r.codes[1]) || table.At(int(kind), 2) != float64(r.floats[0]) {
			t.Fatalf("kind %d is %v %v, want %v", kind, codes, floats, r)
		}
	}
}

func TestInternerIsExactExceptForTheSignOfZero(t *testing.T) {
	interner := NewInterner(0, 1)
	var kinds []int32
	for _, x := range []float32{float32(math.Copysign(0, -1)), 0, 1, math.Nextafter32(1, 2)} {
		kinds = append(kinds, interner.Kind(nil, []float32{x}))
	}
	if want := []int32{0, 0, 1, 2}; !slices.Equal(kinds, want) {
		t.Errorf("got kinds %v, want %v", kinds, want)
	}
	if math.Signbit(float64(interner.Features().Floats[0])) {
		t.Error("the table holds -0")
	}
}

func TestInternerWithNoColumnsHasOneKind(t *testing.T) {
	interner := NewInterner(0, 0)
	first, second := interner.Kind(nil, nil), interner.Kind(nil, nil)
	if kinds := interner.Features().Kinds; first != 0 || second != 0 || kinds != 1 {
		t.Errorf("got kinds %d and %d of %d", first, second, kinds)
	}
}
