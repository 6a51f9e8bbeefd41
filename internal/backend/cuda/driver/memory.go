package driver

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/graphfold/graphfold/internal/backend"
)

// Address is a place that kernels can reach.
type Address uint64

// CardBytes returns how much of the card's memory is free, and all of it.
func CardBytes() (free, total int) {
	cu.memGetInfo.must(uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	return free, total
}

// Alloc returns memory on the card, with undefined contents.
func Alloc(bytes int) (a Address) {
	result := cu.memAlloc.Call(uintptr(unsafe.Pointer(&a)), uintptr(bytes))
	if result == outOfMemory {
		free, total := CardBytes()
		fail(backend.OutOfMemory{Bytes: bytes, Cause: fmt.Errorf("the GPU has %d MB free, of %d", free/1e6, total/1e6)})
	}
	cu.memAlloc.check(result)
	return a
}

// Free gives back what Alloc returned. Like all that frees, it cannot fail in a way that a caller could act on.
func (a Address) Free() { cu.memFree.Call(uintptr(a)) }

// Pinned is host memory that the card can read and write.
type Pinned []byte

// Pin returns such memory, with undefined contents.
func Pin(bytes int) Pinned {
	var first *byte
	result := cu.memAllocHost.Call(uintptr(unsafe.Pointer(&first)), uintptr(bytes))
	if result == outOfMemory {
		fail(backend.OutOfMemory{Bytes: bytes, Cause: errors.New("the system will not pin it for the GPU")})
	}
	cu.memAllocHost.check(result)
	return unsafe.Slice(first, bytes)
}

// Address returns where kernels find p.
func (p Pinned) Address() Address { return Address(uintptr(unsafe.Pointer(unsafe.SliceData(p)))) }

// Free gives back what Pin returned.
func (p Pinned) Free() { cu.memFreeHost.Call(uintptr(p.Address())) }
