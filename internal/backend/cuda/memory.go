package cuda

import (
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cuda/driver"
	"github.com/graphfold/graphfold/internal/backend/cuda/kernel"
)

type memory struct {
	owner    *Backend
	resource *resource
	address  driver.Address
	floats   int

	// Weights have a twin in bfloat16 for the products, which Adam keeps current.
	rounded *memory
	stale   bool
}

// Alloc implements backend.Backend.
func (b *Backend) Alloc(floats int) backend.Memory {
	defer b.enter().leave()
	m := b.allocate(floats)
	b.stream.Clear(m.address, m.floats)
	return m
}

func (b *Backend) allocate(floats int) *memory {
	m := &memory{owner: b, floats: backend.Pad(max(floats, 1))}
	m.address = driver.Alloc(4 * m.floats)
	m.resource = b.adopt(m.address.Free)
	b.heldBytes += 4 * m.floats
	return m
}

func (m *memory) Free() {
	b := m.owner
	defer b.enter().leave()
	b.stream.Wait()
	b.release(m.resource)
	b.heldBytes -= 4 * m.floats
	if m.rounded != nil {
		m.rounded.Free()
	}
}

// Arena implements backend.Backend.
func (b *Backend) Arena() *backend.Arena { return b.arena }

// PeakBytes implements backend.Backend.
func (b *Backend) PeakBytes() int { return b.heldBytes - b.arena.SpareBytes() }

// borrow returns scratch for this operation. The stream's order makes it safe to reuse at once.
func (b *Backend) borrow(x backend.Rows, half bool) backend.Matrix {
	rows, cols := x.Shape()
	m := b.arena.Like(backend.Matrix{Rows: rows, Cols: cols, Half: half})
	b.borrowed = append(b.borrowed, m)
	return m
}

// giveBack returns all that was borrowed after the first so many.
func (b *Backend) giveBack(kept int) {
	b.arena.Free(b.borrowed[kept:]...)
	b.borrowed = b.borrowed[:kept]
}

func (b *Backend) borrowFloats(rows, cols int) kernel.Floats {
	return floats(b.borrow(backend.Matrix{Rows: rows, Cols: cols}, false))
}

// twin returns where m lies in its memory's bfloat16 twin, if that has one.
func twin(m backend.Matrix) backend.Matrix {
	if rounded := m.Memory.(*memory).rounded; rounded != nil {
		return backend.Matrix{Memory: rounded, Offset: m.Offset / 2, Rows: m.Rows, Cols: m.Cols, Half: true}
	}
	return backend.Matrix{}
}

// rounded returns a product's weight in bfloat16.
func (b *Backend) rounded(weight backend.Matrix) backend.Matrix {
	m := weight.Memory.(*memory)
	if m.rounded == nil {
		m.rounded, m.stale = b.allocate(m.floats/2), true
	}
	if m.stale {
		whole := backend.Matrix{Memory: m, Rows: m.floats / backend.Align, Cols: backend.Align}
		b.store(twin(whole), whole)
		m.stale = false
	}
	return twin(weight)
}

// address is 0 for a matrix that does not exist.
func address(m backend.Matrix) driver.Address {
	if !m.Exists() {
		return 0
	}
	return m.Memory.(*memory).address + driver.Address(4*m.Offset)
}

func floats(m backend.Matrix) kernel.Floats { return kernel.Floats(address(m)) }

func matrix(m backend.Matrix) kernel.Matrix {
	return kernel.Matrix{Data: kernel.Cells(address(m)), RowBytes: uint32(4 * m.Row(0).Floats()), Half: flag(m.Half)}
}

func flag(set bool) int32 {
	if set {
		return 1
	}
	return 0
}

func size(x backend.Rows) kernel.Size {
	rows, cols := x.Shape()
	return kernel.Size{Rows: int32(rows), Cols: int32(backend.Pad(cols))}
}
