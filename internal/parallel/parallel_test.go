package parallel

import (
	"slices"
	"testing"
)

func TestEachRowIsDoneOnce(t *testing.T) {
	for _, rows := range []int{0, 1, 7, 8, 14, 100} {
		done := make([]int, rows)
		Spans(rows, 7, func(first, end int) {
			for i := first; i < end; i++ {
				done[i]++
			}
		})
		if !slices.Equal(done, slices.Repeat([]int{1}, rows)) {
			t.Errorf("of %d rows: %v", rows, done)
		}
	}
}
