package model

import (
	"github.com/graphfold/graphfold/chem"
	"github.com/graphfold/graphfold/graph"
)

// Import records a model that was trained in PyTorch. Its Training holds no history, and names no data.
type Import struct {
	File string `json:"file"` // the name of the state_dict's
	// Modules has PyTorch's name for each of ours, such as "conv1" for "layers.0", so that an export fits the same class.
	Modules map[string]string `json:"modules"`
	// Absent lists the biases that PyTorch's layers were made without.
	Absent []string `json:"absent,omitempty"`
	// Unnamed says that its one target was given no name, so that it is scored on whichever column is plainly the label.
	Unnamed bool `json:"unnamed,omitempty"`
	// EdgeWeights says that the model was given the weights of edges.
	EdgeWeights bool `json:"edge_weights,omitempty"`
}

// EdgesRead returns the edges of one large graph as the model reads them: an imported one may never have seen a weight.
func (m *Model) EdgesRead(edges graph.EdgeList) graph.EdgeList {
	if m.Imported != nil && !m.Imported.EdgeWeights {
		edges.Weight = nil
	}
	return edges
}

// OldOGBAtomSizes counts the categories of atoms before OGB 1.3.6, which added the last chiral tag.
// A model with those tables gives no answer for a molecule that has it.
func OldOGBAtomSizes() []int {
	sizes := chem.OGB.AtomSizes()
	sizes[1]--
	return sizes
}
