package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"unsafe"

	"github.com/graphfold/graphfold/internal/backend/cuda/kernel"
	"github.com/graphfold/graphfold/internal/native"
)

// The PTX of NVRTC 12.0 loads on every driver from 525 on; a later one's would not.
const wantMajor, wantMinor = 12, 0

func compile(path string) ([]byte, error) {
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	library, err := native.Load(filepath.Join(os.Getenv("GRAPHFOLD_NVRTC"), "libnvrtc.so.12"))
	if err != nil {
		return nil, fmt.Errorf("%w; export GRAPHFOLD_NVRTC=$(bash .ci/nvrtc-env)", err)
	}
	version, create, build := library.Function("nvrtcVersion"), library.Function("nvrtcCreateProgram"), library.Function("nvrtcCompileProgram")
	logSize, getLog := library.Function("nvrtcGetProgramLogSize"), library.Function("nvrtcGetProgramLog")
	ptxSize, getPTX := library.Function("nvrtcGetPTXSize"), library.Function("nvrtcGetPTX")
	if err := library.Missing(); err != nil {
		return nil, err
	}
	var major, minor int32
	version.Call(uintptr(unsafe.Pointer(&major)), uintptr(unsafe.Pointer(&minor)))
	if major != wantMajor || minor != wantMinor {
		return nil, fmt.Errorf("NVRTC is %d.%d, not %d.%d", major, minor, wantMajor, wantMinor)
	}

	var program uintptr
	if result := create.Call(uintptr(unsafe.Pointer(&program)), uintptr(unsafe.Pointer(native.CString(string(source)))), uintptr(unsafe.Pointer(native.CString(path))), 0, 0, 0); result != 0 {
		return nil, fmt.Errorf("nvrtcCreateProgram: error %d", result)
	}
	fetch := func(size, get native.Function) []byte {
		var length uintptr
		size.Call(program, uintptr(unsafe.Pointer(&length)))
		text := make([]byte, length+1)
		get.Call(program, uintptr(unsafe.Pointer(&text[0])))
		return bytes.TrimRight(text, "\x00")
	}
	options := []*byte{
		native.CString(fmt.Sprint("--gpu-architecture=compute_", kernel.MinCapability)), native.CString("--std=c++17"),
		native.CString("--device-as-default-execution-space"), native.CString("--include-path=."),
	}
	result := build.Call(program, uintptr(len(options)), uintptr(unsafe.Pointer(&options[0])))
	runtime.KeepAlive(options)
	if messages := fetch(logSize, getLog); result != 0 || len(messages) > 0 { // a warning is an error too
		return nil, fmt.Errorf("%s does not compile cleanly:\n%s", path, messages)
	}
	return fetch(ptxSize, getPTX), nil
}
