package ranks

import (
	"fmt"
	"strconv"
	"strings"
)

// Shard is one of Count nearly equal runs of rows, counted from 0. The zero value is all of them.
type Shard struct{ Index, Count int }

// Span returns the shard's first row, and the one after its last.
func (s Shard) Span(rows int) (first, end int) {
	count := max(s.Count, 1)
	return s.Index * rows / count, (s.Index + 1) * rows / count
}

// Cut returns the shard's items.
func Cut[T any](s Shard, items []T) []T {
	first, end := s.Span(len(items))
	return items[first:end]
}

// Validate reports an index that is not among the shards.
func (s Shard) Validate() error {
	if s != (Shard{}) && (s.Index < 0 || s.Index >= s.Count) {
		return fmt.Errorf("there is no shard %d/%d; N shards are numbered from 0 to N-1", s.Index, s.Count)
	}
	return nil
}

// UnmarshalText reads "I/N".
func (s *Shard) UnmarshalText(text []byte) error {
	before, after, _ := strings.Cut(string(text), "/")
	index, badIndex := strconv.ParseUint(before, 10, 20)
	count, badCount := strconv.ParseUint(after, 10, 20)
	if badIndex != nil || badCount != nil || count == 0 {
		return fmt.Errorf("a shard is I/N, such as 0/8, with N up to a million, and not %q", text)
	}
	*s = Shard{int(index), int(count)}
	return s.Validate()
}
