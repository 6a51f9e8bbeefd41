package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
)

// size is a number of bytes, given with its unit.
type size int

func (s *size) UnmarshalText(text []byte) error {
	bytes, err := humanize.ParseBytes(string(text))
	// The library drops commas, and would read the decimal comma of 1,5GB as 15GB.
	if err != nil || bytes == 0 || bytes > math.MaxInt || slices.Contains(text, ',') {
		return fmt.Errorf("%q is not a size, such as 500MB, 1.5GB or 4GiB", text)
	}
	*s = size(bytes)
	return nil
}
