package backend

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// ledger is a device that only counts its memory.
type ledger struct {
	Backend
	allocations, floats int
}

type entry struct {
	ledger *ledger
	floats int
}

func (l *ledger) Alloc(floats int) Memory {
	l.allocations, l.floats = l.allocations+1, l.floats+floats
	return &entry{l, floats}
}

func (e *entry) Free() { e.ledger.floats -= e.floats }

func TestArenaNeverOverlapsAndStopsGrowing(t *testing.T) {
	device := new(ledger)
	arena, settled, peak := NewArena(device), 0, 0
	for step := range 10 {
		arena.Reset()
		rng, floats := rand.New(rand.NewPCG(1, 1)), 0
		var live []Matrix
		for range 300 {
			if len(live) > 0 && rng.IntN(5) < 2 {
				i := rng.IntN(len(live))
				arena.Free(live[i], Matrix{})
				floats, live = floats-live[i].Floats(), slices.Delete(live, i, i+1)
				continue
			}
			m := arena.Matrix(1+rng.IntN(100_000), 1+rng.IntN(100))
			if m.Offset%Align != 0 || m.Offset+m.Floats() > m.Memory.(*entry).floats {
				t.Fatalf("%+v is unaligned or outside its memory", m)
			}
			for _, other := range live {
				if other.Memory == m.Memory && other.Offset < m.Offset+m.Floats() && m.Offset < other.Offset+other.Floats() {
					t.Fatalf("%+v overlaps %+v", m, other)
				}
			}
			floats, live = floats+m.Floats(), append(live, m)
			peak = max(peak, floats)
			if arena.LiveBytes() != 4*floats {
				t.Fatalf("%d bytes are live, want %d", arena.LiveBytes(), 4*floats)
			}
		}
		if step == 2 {
			settled = device.allocations
		}
	}
	if device.allocations != settled || device.floats > 2*peak {
		t.Errorf("%d allocations after the third step; %d floats held for a peak of %d", device.allocations-settled, device.floats, peak)
	}
}
