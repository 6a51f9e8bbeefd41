package pyg

import (
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
	"github.com/graphfold/graphfold/internal/parallel"
	"github.com/graphfold/graphfold/nn"
)

// placement says that each of our tensors in a link holds rows × cols cells, from its cell first, and that PyTorch's
// holds their transposes, a gap apart and with a stride between rows. Cells that keep their order are one column.
type placement struct{ first, rows, cols, gap, stride int }

func (k link) blocks(part int, w nn.Weights, theirs []float32) (our, their kernel.Block) {
	return kernel.Block{Data: w[k.ours[part]].Data[k.first:][:k.rows*k.cols], Stride: k.cols}, kernel.Block{Data: theirs[part*k.gap:][:(k.cols-1)*k.stride+k.rows], Stride: k.stride}
}

// toOurs sets the link's cells of w from PyTorch's tensor.
func (k link) toOurs(w nn.Weights, theirs []float32) {
	for part := range k.ours {
		our, their := k.blocks(part, w, theirs)
		transpose(our, their, k.cols, k.rows)
	}
}

// toTheirs is the reverse of toOurs.
func (k link) toTheirs(theirs []float32, w nn.Weights) {
	for part := range k.ours {
		our, their := k.blocks(part, w, theirs)
		transpose(their, our, k.rows, k.cols)
	}
}

// transpose shares the columns of src, which is rows × cols, among the cores.
func transpose(dst, src kernel.Block, rows, cols int) {
	const strip = 64
	set := kernel.Usable()[0]
	parallel.Spans(cols, strip, func(left, right int) { set.TransposeAny(dst.At(left, 0), src.At(0, left), rows, right-left) })
}
