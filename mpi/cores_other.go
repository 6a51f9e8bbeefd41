//go:build !linux

package mpi

// MPI is loaded only on Linux.

func yieldCore()          {}
func allowedCores() []int { return nil }
