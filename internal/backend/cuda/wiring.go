package cuda

import (
	"fmt"
	"unsafe"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cuda/driver"
	"github.com/graphfold/graphfold/internal/backend/cuda/kernel"
)

// wiring is packed into pinned memory by a builder, so that using it takes one copy
// and none of the launching goroutine's time.
type wiring struct {
	owner    *Backend
	memory   driver.Pinned // its length is the part in use
	resource *resource
	copied   driver.Event

	// Addresses are counted from the start of the memory.
	matrices map[arrangement]kernel.Wiring
	counts   map[*float32]kernel.Floats
	segments map[*graph.Sparse]kernel.Segments

	runs, hubs             []kernel.Task
	next, inRows, selfRows []int32
}

// arrangement is a gather's entries in one order.
type arrangement struct {
	links backend.Links
	order order
}

type order int

const (
	byRow order = iota
	byColumn
	byKind
)

// NewWiring implements backend.Backend.
func (b *Backend) NewWiring() backend.Wiring {
	defer b.enter().leave()
	return &wiring{
		owner: b, copied: own(b, driver.NewEvent()), matrices: map[arrangement]kernel.Wiring{}, counts: map[*float32]kernel.Floats{},
		segments: map[*graph.Sparse]kernel.Segments{},
	}
}

// Prepare implements backend.Wiring.
func (w *wiring) Prepare(c backend.Connections) {
	w.owner.card.Enter()
	defer w.owner.card.Leave()
	w.copied.Wait()
	clear(w.matrices)
	clear(w.counts)
	clear(w.segments)
	w.reserve(c)
	for _, links := range c.Gathers {
		w.packLinks(links, c.Backward)
	}
	for _, count := range c.Counts {
		w.counts[unsafe.SliceData(count)] = kernel.Floats(put(w, count))
	}
}

// reserve empties the memory, and makes it large enough for c. Pinning is slow and
// holds up the launches, so it leaves room for the next batches too.
func (w *wiring) reserve(c backend.Connections) {
	bytes := 0
	for _, links := range c.Gathers {
		entries := len(links.In.Index)
		if links.Self != nil {
			entries += len(links.Self.Index)
		}
		bytes += mostPackedBytes(links.In.Rows(), entries)
		if links.Segments {
			bytes += 4 * (len(links.In.Start) + 3*entries)
		}
		if c.Backward {
			bytes += mostPackedBytes(links.In.Cols, entries)
		}
		if c.Backward && links.Kinds > w.owner.fewKinds() {
			bytes += mostPackedBytes(links.Kinds, entries)
		}
	}
	for _, count := range c.Counts {
		bytes += 4 * len(count)
	}
	if bytes > cap(w.memory) {
		w.owner.release(w.resource)
		w.memory, w.resource = nil, nil
		w.memory = driver.Pin(bytes + bytes/4)
		w.resource = w.owner.adopt(w.memory.Free)
	}
	w.memory = w.memory[:0]
}

// put appends values, all of whose fields take four bytes, and returns their place.
func put[T any](w *wiring, values []T) uint64 {
	at := len(w.memory)
	w.memory = w.memory[:at+len(values)*int(unsafe.Sizeof(*new(T)))]
	copy(view[T](w.memory[at:], len(values)), values)
	return uint64(at)
}

// landing is where a wiring lies on the card. The next is copied to the other while this one is read.
type landing struct {
	memory *memory
	read   driver.Event // marked when it was last left
}

// Use implements backend.Backend.
func (b *Backend) Use(next backend.Wiring) {
	defer b.enter().leave()
	b.stream.Mark(b.landings[0].read)
	b.landings[0], b.landings[1] = b.landings[1], b.landings[0]
	w, l := next.(*wiring), &b.landings[0]
	if needed := len(w.memory) / 4; l.memory == nil || needed > l.memory.floats {
		if l.memory != nil {
			l.memory.Free()
			l.memory = nil
		}
		l.memory = b.allocate(needed + needed/16)
	}
	b.copies.After(l.read)
	b.copies.Copy(l.memory.address, w.memory)
	b.copies.Mark(w.copied)
	b.stream.After(w.copied)
	b.wiring = w
}

// find returns what was prepared under a key, and where the wiring now lies.
func find[K comparable, V any](b *Backend, prepared map[K]V, key K) (V, uint64) {
	value, ok := prepared[key]
	if !ok {
		panic(fmt.Sprintf("cuda: a %T is not in the wiring", value))
	}
	return value, uint64(b.landings[0].memory.address)
}

func (b *Backend) sparse(links backend.Links, o order) kernel.Wiring {
	w, base := find(b, b.wiring.matrices, arrangement{links, o})
	w.Entries, w.Runs, w.Hubs = w.Entries+kernel.Entries(base), w.Runs+kernel.Tasks(base), w.Hubs+kernel.Tasks(base)
	return w
}

func (b *Backend) segments(in *graph.Sparse) kernel.Segments {
	s, base := find(b, b.wiring.segments, in)
	s.Start, s.Row, s.Index, s.Coef = s.Start+kernel.Ints(base), s.Row+kernel.Ints(base), s.Index+kernel.Ints(base), s.Coef+kernel.Floats(base)
	return s
}

func (b *Backend) count(count []float32) kernel.Floats {
	at, base := find(b, b.wiring.counts, unsafe.SliceData(count))
	return at + kernel.Floats(base)
}
