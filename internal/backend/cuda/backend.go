package cuda

import (
	"slices"
	"sync"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cuda/driver"
)

// Backend implements backend.Backend.
type Backend struct {
	*Device
	traits         backend.Traits
	stream, copies driver.Stream // the second brings wiring, while the first computes

	arena     *backend.Arena
	borrowed  []backend.Matrix // from the arena, until the operation ends
	depth     int              // of operations within operations
	heldBytes int

	stages   [2]stage
	landings [2]landing
	wiring   *wiring

	products map[driver.Factors]*driver.Product
	resident map[occupant]int

	owning sync.Mutex // wirings come and go on other goroutines
	owned  []*resource
}

// resource is something of the driver's that must be freed.
type resource struct{ free func() }

func (b *Backend) adopt(free func()) *resource {
	b.owning.Lock()
	defer b.owning.Unlock()
	r := &resource{free}
	b.owned = append(b.owned, r)
	return r
}

// own has Close free x.
func own[T interface{ Free() }](b *Backend, x T) T {
	b.adopt(x.Free)
	return x
}

// release frees r, if it is not nil, before Close would.
func (b *Backend) release(r *resource) {
	if r == nil {
		return
	}
	b.owning.Lock()
	b.owned = slices.DeleteFunc(b.owned, func(other *resource) bool { return other == r })
	b.owning.Unlock()
	r.free()
}

// Traits implements backend.Backend.
func (b *Backend) Traits() backend.Traits { return b.traits }

// Close implements backend.Backend.
func (b *Backend) Close() {
	defer b.enter().leave()
	b.copies.Drain()
	b.stream.Drain()
	for _, r := range slices.Backward(b.owned) {
		r.free()
	}
	b.owned = nil
}

// Each operation begins with defer b.enter().leave().
func (b *Backend) enter() *Backend {
	if b.depth++; b.depth == 1 {
		b.card.Enter()
	}
	return b
}

func (b *Backend) leave() {
	if b.depth--; b.depth == 0 {
		b.giveBack(0)
		b.card.Leave()
	}
}
