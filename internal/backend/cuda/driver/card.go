package driver

import (
	"fmt"
	"runtime"
	"unsafe"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/native"
)

// Card is one GPU. Its context lasts as long as the process, and any goroutine may enter it.
type Card struct {
	Name            string
	Capability      int // 90 for compute capability 9.0
	Multiprocessors int
	SharedBytes     int // the most shared memory for a block
	context         uintptr
}

// Cards returns how many GPUs the driver lists, which is an error if it is none.
func Cards() (_ int, err error) {
	if err := loadDriver(); err != nil {
		return 0, err
	}
	defer backend.Recover(&err)
	var count int32
	if cu.deviceGetCount.must(uintptr(unsafe.Pointer(&count))); count == 0 {
		return 0, errNoGPU
	}
	return int(count), nil
}

// OpenCard starts the GPU that the driver lists at an index.
func OpenCard(index int) (c *Card, err error) {
	count, err := Cards()
	if err != nil {
		return nil, err
	} else if index < 0 || index >= count {
		return nil, fmt.Errorf("there is no GPU %d; the driver lists %d, numbered from 0", index, count)
	}
	defer backend.Recover(&err)
	var device int32
	cu.deviceGet.must(uintptr(unsafe.Pointer(&device)), uintptr(index))
	attribute := func(number uintptr) int {
		var value int32
		cu.deviceGetAttribute.must(uintptr(unsafe.Pointer(&value)), number, uintptr(device))
		return int(value)
	}
	const multiprocessors, major, minor, sharedOnRequest = 16, 75, 76, 97
	var name [256]byte
	cu.deviceGetName.must(uintptr(unsafe.Pointer(&name)), uintptr(len(name)), uintptr(device))
	c = &Card{
		Name: goString(name[:]), Capability: 10*attribute(major) + attribute(minor),
		Multiprocessors: attribute(multiprocessors), SharedBytes: attribute(sharedOnRequest),
	}
	cu.primaryCtxRetain.must(uintptr(unsafe.Pointer(&c.context)), uintptr(device))
	return c, nil
}

// Enter lets this goroutine use the card until Leave. The driver keeps its context
// by thread, so the goroutine must stay on one meanwhile.
func (c *Card) Enter() {
	runtime.LockOSThread()
	cu.ctxSetCurrent.Call(c.context) // if it fails, so does the next call
}

// Leave ends an Enter.
func (c *Card) Leave() { runtime.UnlockOSThread() }

// Module is compiled kernels.
type Module uintptr

// Compile turns PTX into the card's own code. The driver caches the result on disk.
func Compile(ptx string) (m Module) {
	result := cu.moduleLoadData.Call(uintptr(unsafe.Pointer(&m)), uintptr(unsafe.Pointer(native.CString(ptx))))
	if result == unsupportedPTX {
		fail(fmt.Errorf("NVIDIA's driver is too old; %s", installDriver))
	}
	cu.moduleLoadData.check(result)
	return m
}

// Kernel is a function of a Module, with one argument.
type Kernel uintptr

// Kernel looks a name up, and lets it use so much shared memory.
func (m Module) Kernel(name string, sharedBytes int) (k Kernel) {
	const maxDynamicShared = 8
	cu.moduleGetFunction.must(uintptr(unsafe.Pointer(&k)), uintptr(m), uintptr(unsafe.Pointer(native.CString(name))))
	cu.funcSetAttribute.must(uintptr(k), maxDynamicShared, uintptr(sharedBytes))
	return k
}

// Resident returns how many of the kernel's blocks a multiprocessor runs at once.
func (k Kernel) Resident(threads, sharedBytes int) int {
	var blocks int32
	cu.occupancy.must(uintptr(unsafe.Pointer(&blocks)), uintptr(k), uintptr(threads), uintptr(sharedBytes))
	return int(blocks)
}
