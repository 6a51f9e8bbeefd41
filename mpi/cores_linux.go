package mpi

import "golang.org/x/sys/unix"

func yieldCore() { _, _, _ = unix.Syscall(unix.SYS_SCHED_YIELD, 0, 0, 0) }

// allowedCores lists those that the launcher has bound this process to.
func allowedCores() (cores []int) {
	var set unix.CPUSet
	_ = unix.SchedGetaffinity(0, &set) // with none, the rank shares no core
	for core := 0; len(cores) < set.Count(); core++ {
		if set.IsSet(core) {
			cores = append(cores, core)
		}
	}
	return cores
}
