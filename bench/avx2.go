//go:build linux

package main

import (
	"errors"
	"os"
	"strings"
	"syscall"

	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
)

// On AMD's processors MKL ignores its setting, but multiplies with an AVX2 kernel in any case.
var onlyAVX2 = map[string]string{
	"GODEBUG": "cpu.avx512f=off", "ATEN_CPU_CAPABILITY": "avx2", "MKL_ENABLE_INSTRUCTIONS": "AVX2", "ONEDNN_MAX_CPU_ISA": "AVX2",
}

// holdToAVX2 restricts this process and its children. Go reads its setting only at the start, so it may start again.
func holdToAVX2() error {
	restarted := os.Getenv("GODEBUG") == onlyAVX2["GODEBUG"]
	for name, value := range onlyAVX2 {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	switch name := kernel.Usable()[0].Name; {
	case name == "avx2":
		return nil
	case strings.HasPrefix(name, "avx512") && !restarted:
		return syscall.Exec("/proc/self/exe", os.Args, os.Environ())
	}
	return errors.New("--avx2 needs a processor that has it")
}
