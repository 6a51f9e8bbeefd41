package cache

import (
	"slices"
	"unsafe"

	"github.com/graphfold/graphfold/internal/rawbytes"
)

const bufferBytes = 4 << 20

// Array is an array that is being built. Different arrays may be built by different goroutines.
type Array[T rawbytes.Number] struct {
	*spool
	values []T // all of them on the heap, or else those not yet written
	full   int // how many are written at once
}

// NewArray starts an array, in place of any other of that name. One with no name is scratch, and is not kept.
func NewArray[T rawbytes.Number](w *Writer, name string) *Array[T] {
	a := &Array[T]{spool: &spool{w: w, kind: kindOf[T]()}, full: bufferBytes / int(unsafe.Sizeof(T(0)))}
	a.held = func() []byte { return rawbytes.Of(a.values) }
	w.add(name, a.spool)
	return a
}

// Put adds a whole array, which nothing may change afterwards.
func Put[T rawbytes.Number](w *Writer, name string, values []T) {
	NewArray[T](w, name).values = slices.Clip(values)
}

// Expect makes room for n more values if they are to stay on the heap, where growing takes twice the memory.
func (a *Array[T]) Expect(n int) {
	if !a.w.OnDisk() { // unlike slices.Grow, make need not clear memory that is fresh from the system
		a.values = append(make([]T, 0, len(a.values)+n), a.values...)
	}
}

// Append adds values. Load reports any failure too, so a reader needs the error only to stop early.
func (a *Array[T]) Append(values ...T) error {
	if a.values = append(a.values, values...); len(a.values) < a.full {
		return nil
	}
	return a.flush()
}

func (a *Array[T]) flush() error {
	if !a.w.OnDisk() {
		a.full = len(a.values) + bufferBytes
		return a.w.ctx.Err()
	}
	err := a.write()
	a.values = a.values[:0]
	return err
}

// Len returns the number of values so far.
func (a *Array[T]) Len() int { return int(a.written/int64(unsafe.Sizeof(T(0)))) + len(a.values) }

// Values returns the values so far, for another pass. They are read-only, and valid until Drop or until the build ends.
func (a *Array[T]) Values() ([]T, error) {
	if a.file == nil {
		return slices.Clip(a.values), nil
	}
	if err := a.flush(); err != nil {
		return nil, err
	}
	content, err := a.view()
	return rawbytes.As[T](content), err
}

// Drop frees the array's memory and disk. It is then empty.
func (a *Array[T]) Drop() {
	a.remove()
	a.values = nil
}
