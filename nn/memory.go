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

// ScratchBytes bounds what the CPU's operations take for themselves on a batch.
func (n *Network) ScratchBytes(set *graph.Set, graphs []int32) int {
	nodes, edges := set.Size(graphs)
	width := n.config.Width
	// Partial sums of a weight's gradient and its packed copies; each thread's blocks; each block's shares; attention's coefficients.
	floats := min(16*width*width, 1<<22) + 4*width*width + runtime.GOMAXPROCS(0)*2048*width + nodes*width/4 + edges
	if set.EdgeFeatures.Kinds > 31 && n.config.Form != COS { // the gradient of many kinds of edge stores the nodes
		floats += nodes * width
	}
	return 4 * floats
}
