package pyg

import (
	"math"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
	"github.com/graphfold/graphfold/internal/tensorfile"
)

func TestTransposeOnAwkwardSizes(t *testing.T) {
	const fence, margin = -777, 3
	sizes := []int{1, 7, 8, 17, 64, 203}
	for _, rows := range sizes {
		for _, cols := range sizes {
			src := kernel.Block{Data: make([]float32, rows*cols), Stride: cols}
			dst := kernel.Block{Data: slices.Repeat([]float32{fence}, (cols+margin)*(rows+margin)), Stride: rows + margin}
			want := slices.Clone(dst.Data)
			for i := range src.Data {
				src.Data[i], want[i%cols*dst.Stride+i/cols] = float32(i), float32(i)
			}
			if transpose(dst, src, rows, cols); !slices.Equal(dst.Data, want) {
				t.Errorf("%d × %d differs", rows, cols)
			}
		}
	}
}

func TestAnImportHasNoNegativeZeros(t *testing.T) {
	pruned := tensor([]float32{float32(math.Copysign(0, -1)), 1}, 2, 1)
	m := imported(t, tensorfile.File{Tensors: stateDict{"lin.weight": pruned}}, Options{})
	if got := m.Weights["layers.0.linear.weight"].Data[0]; math.Float32bits(got) != 0 {
		t.Errorf("got %g", got)
	}
}
