// Package driver is a thin binding of the parts of NVIDIA's driver and of cuBLASLt
// that the backend uses. A call that fails panics with a backend.Failure.
package driver

import (
	"bytes"
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/native"
)

var cu struct {
	init, getErrorName, deviceGetCount, deviceGet, deviceGetName, deviceGetAttribute function
	primaryCtxRetain, ctxSetCurrent                                                  function
	moduleLoadData, moduleGetFunction, funcSetAttribute, occupancy, launchKernel     function
	memGetInfo, memAlloc, memFree, memAllocHost, memFreeHost, memset, copyToDevice   function
	streamCreate, streamDestroy, streamSynchronize, streamWaitEvent                  function
	eventCreate, eventDestroy, eventRecord, eventSynchronize                         function
}

// The driver's results that call for advice of their own.
const (
	outOfMemory    = 2
	stubLibrary    = 34
	noDevice       = 100
	unsupportedPTX = 222
)

const installDriver = "install NVIDIA's driver, version 525 or later, until nvidia-smi lists the GPU (a container needs --gpus all), or give --device cpu"

var errNoGPU = errors.New("NVIDIA's driver finds no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES, or give --device cpu")

var loadDriver = sync.OnceValue(func() error {
	library, err := native.Load("libcuda.so.1")
	if errors.Is(err, native.ErrUnsupported) {
		return fmt.Errorf("no GPU can be used: %w", err)
	} else if err != nil {
		return fmt.Errorf("NVIDIA's driver is missing (%w); %s", err, installDriver)
	}
	for name, f := range map[string]*function{
		"cuInit": &cu.init, "cuGetErrorName": &cu.getErrorName,
		"cuDeviceGetCount": &cu.deviceGetCount, "cuDeviceGet": &cu.deviceGet,
		"cuDeviceGetName": &cu.deviceGetName, "cuDeviceGetAttribute": &cu.deviceGetAttribute,
		"cuDevicePrimaryCtxRetain": &cu.primaryCtxRetain, "cuCtxSetCurrent": &cu.ctxSetCurrent,
		"cuModuleLoadData": &cu.moduleLoadData, "cuModuleGetFunction": &cu.moduleGetFunction,
		"cuFuncSetAttribute": &cu.funcSetAttribute, "cuLaunchKernel": &cu.launchKernel,
		"cuOccupancyMaxActiveBlocksPerMultiprocessor": &cu.occupancy,

		"cuMemGetInfo_v2": &cu.memGetInfo, "cuMemAlloc_v2": &cu.memAlloc, "cuMemFree_v2": &cu.memFree,
		"cuMemAllocHost_v2": &cu.memAllocHost, "cuMemFreeHost": &cu.memFreeHost,
		"cuMemsetD32Async": &cu.memset, "cuMemcpyHtoDAsync_v2": &cu.copyToDevice,
		"cuStreamCreate": &cu.streamCreate, "cuStreamDestroy_v2": &cu.streamDestroy,
		"cuStreamSynchronize": &cu.streamSynchronize, "cuStreamWaitEvent": &cu.streamWaitEvent,
		"cuEventCreate": &cu.eventCreate, "cuEventDestroy_v2": &cu.eventDestroy,
		"cuEventRecord": &cu.eventRecord, "cuEventSynchronize": &cu.eventSynchronize,
	} {
		*f = function{library.Function(name), describeDriver}
	}
	if err := library.Missing(); err != nil {
		return fmt.Errorf("NVIDIA's driver is too old (%w); %s", err, installDriver)
	}
	switch result := cu.init.Call(0); result {
	case 0:
		return nil
	case noDevice:
		return errNoGPU
	case stubLibrary:
		return fmt.Errorf("libcuda.so.1 is the CUDA toolkit's stub; take its folder out of LD_LIBRARY_PATH, or %s", installDriver)
	default:
		return fmt.Errorf("NVIDIA's driver does not start (%s); %s", describeDriver(result), installDriver)
	}
})

// function returns 0, or a result that describe can name.
type function struct {
	native.Function
	describe func(result int) string
}

//go:uintptrescapes
func (f *function) must(args ...uintptr) { f.check(f.Call(args...)) }

func (f *function) check(result int) {
	if result != 0 {
		fail(fmt.Errorf("the GPU failed in %s: %s", f.Name, f.describe(result)))
	}
}

func fail(err error) { panic(backend.Failure{Err: err}) }

func describeDriver(result int) string {
	var name *byte
	if cu.getErrorName.Call(uintptr(result), uintptr(unsafe.Pointer(&name))) != 0 {
		return fmt.Sprint("error ", result)
	}
	length := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(name), length)) != 0 {
		length++
	}
	if result == outOfMemory {
		return "its memory is full; see nvidia-smi for what else is using it"
	}
	return string(unsafe.Slice(name, length))
}

func goString(text []byte) string {
	text, _, _ = bytes.Cut(text, []byte{0})
	return string(text)
}
