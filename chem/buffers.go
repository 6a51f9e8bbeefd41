package chem

import "slices"

// resized returns n elements of any value, in s's memory if they fit.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func filled[T any](s []T, n int, value T) []T {
	s = resized(s, n)
	for i := range s {
		s[i] = value
	}
	return s
}

func zeroed[T any](s []T, n int) []T {
	s = resized(s, n)
	clear(s)
	return s
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
