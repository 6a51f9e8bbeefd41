package cuda

import (
	"unsafe"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cuda/driver"
	"github.com/graphfold/graphfold/internal/backend/cuda/kernel"
)

// stage is pinned memory through which matrices pass. The host fills one while the card may still read the other.
type stage struct {
	memory driver.Pinned
	used   int          // floats
	read   driver.Event // marked when it was last left
}

const stageBytes = 2 << 20

// staged returns pinned room for at most so many floats, and at least one.
func (b *Backend) staged(most int) ([]float32, kernel.Floats) {
	s := &b.stages[0]
	if 4*s.used == stageBytes {
		b.stream.Mark(s.read)
		b.stages[0], b.stages[1] = b.stages[1], b.stages[0]
		s.read.Wait()
		s.used = 0
	}
	room, n := s.memory[4*s.used:], min(most, stageBytes/4-s.used)
	s.used += backend.Pad(n)
	return view[float32](room, n), kernel.Floats(room.Address())
}

// view returns the start of memory as n values.
func view[T any](memory []byte, n int) []T {
	var value T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory[:n*int(unsafe.Sizeof(value))]))), n)
}

// Upload implements backend.Backend.
func (b *Backend) Upload(dst backend.Matrix, src []float32) {
	defer b.enter().leave()
	dst.Memory.(*memory).stale = true
	for first, cells := 0, dst.Rows*dst.Cols; first < cells; {
		room, at := b.staged(cells - first)
		n := copy(room, src[first:cells])
		launch(b, flat(n), kernel.Import{Dst: matrix(dst), Src: at, First: int64(first), Count: int32(n), Cols: int32(dst.Cols)})
		first += n
	}
}

// Download implements backend.Backend.
func (b *Backend) Download(dst []float32, src backend.Matrix) {
	defer b.enter().leave()
	for first, cells := 0, src.Rows*src.Cols; first < cells; {
		room, at := b.staged(cells - first)
		launch(b, flat(len(room)), kernel.Export{Dst: at, Src: matrix(src), First: int64(first), Count: int32(len(room)), Cols: int32(src.Cols)})
		b.stream.Wait()
		first += copy(dst[first:cells], room)
	}
}
