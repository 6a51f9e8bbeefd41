package cpu

import (
	"slices"

	"github.com/edsrzf/mmap-go"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/hugepages"
	"github.com/graphfold/graphfold/internal/rawbytes"
)

// memory lies outside Go's heap. Inside it, the collector would let as much
// garbage pile up as the arena is large, and could not give it back at once.
type memory struct {
	owner  *Backend
	region mmap.MMap
	floats []float32
}

// Alloc implements backend.Backend.
func (b *Backend) Alloc(floats int) backend.Memory {
	bytes := 4 * max(floats, 1)
	region, err := mmap.MapRegion(nil, bytes, mmap.COPY, mmap.ANON, 0)
	if err != nil {
		panic(backend.Failure{Err: backend.OutOfMemory{Bytes: bytes, Cause: err}})
	}
	hugepages.Prefer(region)
	m := &memory{b, region, rawbytes.As[float32](region)[:floats:floats]}
	b.memories = append(b.memories, m)
	return m
}

// Arena implements backend.Backend.
func (b *Backend) Arena() *backend.Arena { return b.arena }

// PeakBytes implements backend.Backend.
func (b *Backend) PeakBytes() (bytes int) {
	for _, m := range b.memories {
		bytes += len(m.region)
	}
	return bytes - b.arena.SpareBytes() - b.scratch.SpareBytes()
}

func (m *memory) Free() {
	m.owner.memories = slices.DeleteFunc(m.owner.memories, func(other *memory) bool { return other == m })
	m.floats = nil
	_ = m.region.Unmap() // fails only for a region that is not mapped
}
