package main

import "github.com/KimMachineGun/automemlimit/memlimit"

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
