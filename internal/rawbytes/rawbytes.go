// Package rawbytes views numbers as the bytes that hold them, and back, with no copy.
package rawbytes

import "unsafe"

// Number has no pointers and no padding, so its memory is all of it.
type Number interface {
	~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~int | ~float32 | ~float64
}

// Of returns the memory of the values.
func Of[T Number](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(T(0))))
}

// As returns the values in memory that is aligned for them, or nil if it is empty.
func As[T Number](b []byte) []T {
	if len(b) == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&b[0])), len(b)/int(unsafe.Sizeof(T(0))))
}
