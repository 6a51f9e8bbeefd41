package main

import (
	"fmt"
	"runtime"
)

// threadsFlag is shared by the commands that compute.
type threadsFlag struct {
	Threads int `help:"Threads to use (default: all cores). Results do not depend on it." placeholder:"N"`
}

const maxThreads = 1024

// AfterApply holds the whole process, readers and plan builder too, to the threads asked for.
func (f threadsFlag) AfterApply() error {
	if f.Threads < 0 || f.Threads > maxThreads {
		return fmt.Errorf("--threads must be from 1 to %d, not %d", maxThreads, f.Threads)
	}
	runtime.GOMAXPROCS(f.Threads) // 0 changes nothing
	return nil
}
