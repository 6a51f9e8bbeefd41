//go:build !linux

package cache

// Other systems are left to drop mapped pages when they need the memory.

func residentFileBytes() int { return 0 }

func release([]byte) {}
