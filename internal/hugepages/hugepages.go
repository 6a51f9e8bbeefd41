// Package hugepages spares large arrays most of their page faults and TLB misses.
package hugepages

import "github.com/graphfold/graphfold/internal/rawbytes"

// Bytes is the usual size of a huge page.
const Bytes = 2 << 20

// Make returns zeros on Go's heap, for a caller that will write them all. Neighbours
// share a huge page only if both are made before either is written.
func Make[T rawbytes.Number](count int) []T {
	values := make([]T, count)
	if memory := rawbytes.Of(values); len(memory) >= Bytes {
		Prefer(memory)
	}
	return values
}
