package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// containerLimit fails where there is no limit. Threads need nothing here: Go's default follows the container.
var containerLimit memlimit.Provider = memlimit.FromCgroup

// followContainer holds Go's heap to nine tenths of the container. Matrices lie outside
// the heap, so training, whose matrices are large, lowers that where it must.
func followContainer() { _, _ = memlimit.Set(memlimit.WithProvider(containerLimit)) }

// containerBytes returns 0 if there is no limit.
func containerBytes() int {
	bytes, _ := containerLimit()
	return int(bytes)
}

// allowGarbage sets how far the heap may outgrow its live data, in percent. It is a few large arrays with no
// pointers, so collecting often costs next to nothing, and keeps the process near the size of its data.
func allowGarbage(percent int) {
	usualGarbage.Do(func() {})
	setGarbage(percent)
}

// usualGarbage sets the share after the first collection, unless a command has chosen its own.
var usualGarbage sync.Once

// startCollectingLate puts the first collection off to a heap of 12 MB, which a short run never reaches.
func startCollectingLate() {
	setGarbage(300)
	runtime.AddCleanup(new(*int), func(percent int) { usualGarbage.Do(func() { setGarbage(percent) }) }, 25)
}

func setGarbage(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
