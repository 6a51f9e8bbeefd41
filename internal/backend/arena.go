package backend

import "slices"

// Arena hands out matrices from device memory that it reuses at every step. It
// grows by segments, and Reset joins them, so after the first steps it asks the
// device for nothing more.
type Arena struct {
	device     Backend
	segments   []segment
	live, peak int // floats
}

type segment struct {
	memory Memory
	size   int
	taken  []span // by offset
}

type span struct{ offset, size int }

const (
	smallestSegment = 1 << 24 // 64 MB, of which a system commits only the pages that are used
	startAlign      = 64      // 256 bytes, which cuBLAS asks of its workspace
)

// NewArena returns an empty arena. Its memory is freed when the device is closed.
func NewArena(device Backend) *Arena { return &Arena{device: device} }

// Matrix returns a float32 matrix with undefined contents.
func (a *Arena) Matrix(rows, cols int) Matrix { return a.Like(Matrix{Rows: rows, Cols: cols}) }

// Like returns a matrix of m's shape and type, with undefined contents.
func (a *Arena) Like(m Matrix) Matrix {
	size := max(m.Floats(), Align) // an empty matrix still needs an offset of its own
	a.live += size
	a.peak = max(a.peak, a.live)
	for i := 0; ; i++ {
		if i == len(a.segments) {
			a.grow(max(size, a.capacity()/8))
		}
		if offset, ok := a.segments[i].take(size); ok {
			m.Memory, m.Offset = a.segments[i].memory, offset
			return m
		}
	}
}

// take claims the first gap that is large enough.
func (s *segment) take(size int) (offset int, ok bool) {
	i := 0
	for ; i < len(s.taken) && s.taken[i].offset-offset < size; i++ {
		offset = (s.taken[i].offset + s.taken[i].size + startAlign - 1) / startAlign * startAlign
	}
	if offset+size > s.size {
		return 0, false
	}
	s.taken = slices.Insert(s.taken, i, span{offset, size})
	return offset, true
}

// Free gives back the matrices that exist among those given.
func (a *Arena) Free(matrices ...Matrix) {
	for _, m := range matrices {
		if m.Exists() {
			s := &a.segments[slices.IndexFunc(a.segments, func(s segment) bool { return s.memory == m.Memory })]
			i := slices.IndexFunc(s.taken, func(t span) bool { return t.offset == m.Offset })
			a.live -= s.taken[i].size
			s.taken = slices.Delete(s.taken, i, i+1)
		}
	}
}

// Reset gives back every matrix.
func (a *Arena) Reset() {
	a.live = 0
	if len(a.segments) > 1 {
		size, parts := a.capacity(), a.segments
		a.segments = nil
		for _, s := range parts {
			s.memory.Free()
		}
		a.grow(size)
	}
	for i := range a.segments {
		a.segments[i].taken = a.segments[i].taken[:0]
	}
}

// Release gives back every matrix, and returns the arena's memory to the device.
func (a *Arena) Release() {
	for _, s := range a.segments {
		s.memory.Free()
	}
	*a = Arena{device: a.device}
}

// Reserve gives an arena that is still empty one segment of so many bytes. Its first pass then
// lays matrices out as the later ones will, and takes no more memory than they.
func (a *Arena) Reserve(bytes int) {
	if len(a.segments) == 0 {
		a.grow(bytes / 4)
	}
}

// LiveBytes returns the memory that is handed out now.
func (a *Arena) LiveBytes() int { return 4 * a.live }

// SpareBytes returns the memory that the arena holds beyond the most that it has handed out at once.
func (a *Arena) SpareBytes() int { return 4 * (a.capacity() - a.peak) }

func (a *Arena) grow(size int) {
	size = max(Pad(size), smallestSegment)
	a.segments = append(a.segments, segment{memory: a.device.Alloc(size), size: size})
}

func (a *Arena) capacity() (floats int) {
	for _, s := range a.segments {
		floats += s.size
	}
	return floats
}
