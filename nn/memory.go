package nn

import (
	"runtime"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/tape"
)

// ErrOverBudget is the failure of a pass that does not fit in its Limit.
var ErrOverBudget = tape.ErrOverBudget

// Limit keeps activations and their gradients within so many bytes, by computing some
// again, but no more than mostRepeats times over. No result changes.
func (n *Network) Limit(bytes int, mostRepeats float64) { n.tape.Limit(bytes, mostRepeats) }

// ScratchFloats bounds what the CPU's operations take for themselves on any batch: partial
// sums of a weight's gradient and its packed copies, and each thread's blocks.
func (n *Network) ScratchFloats() int {
	width := n.config.Width
	widest := max(width, n.config.shapeOf(0).inputs)
	return min(16*widest*width, 1<<22) + 4*widest*width + runtime.GOMAXPROCS(0)*2048*widest
}

// ScratchBytes bounds what the CPU's operations take for themselves on a batch.
func (n *Network) ScratchBytes(set *graph.Set, graphs []int32) int {
	nodes, edges := set.Size(graphs)
	width := n.config.Width
	floats := n.ScratchFloats() + nodes*width/4 + edges      // each block's shares, and attention's coefficients
	if set.EdgeFeatures.Kinds > 31 && n.config.Form != COS { // the gradient of many kinds of edge stores the nodes
		floats += nodes * width
	}
	return 4 * floats
}
