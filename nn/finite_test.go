package nn

import (
	"math"
	"slices"
	"testing"
)

func TestAllFiniteLooksAtEveryValue(t *testing.T) {
	for _, n := range []int{0, 1, 8, 19, 1<<18 + 3} {
		values := slices.Repeat([]float32{-math.MaxFloat32}, n+1)[1:] // which is not aligned for words
		if !AllFinite(values) {
			t.Errorf("%d finite values were refused", n)
		}
		for at := max(n-19, 0); at < n; at++ {
			for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
				if values[at] = float32(bad); AllFinite(values) {
					t.Errorf("%g at %d of %d was missed", bad, at, n)
				}
			}
			values[at] = math.MaxFloat32
		}
	}
}
