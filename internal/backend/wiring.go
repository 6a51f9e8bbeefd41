package backend

import (
	"slices"

	"github.com/graphfold/graphfold/graph"
)

// Wiring holds one batch's sparse matrices and counts in the form that its
// backend reads. It may be filled on any goroutine, while the backend works on another.
type Wiring interface {
	// Prepare replaces the contents. What it is given must stay unchanged while the wiring is in use.
	Prepare(Connections)
}

// Connections lists what a pass over a batch will read.
type Connections struct {
	Gathers  []Links
	Counts   [][]float32
	Backward bool
}

// Add lists gathers that have only an In. It passes over nil, and any that is listed already.
func (c *Connections) Add(plain ...*graph.Sparse) {
	for _, in := range plain {
		if in != nil && !slices.Contains(c.Gathers, Links{In: in}) {
			c.Gathers = append(c.Gathers, Links{In: in})
		}
	}
}

// Links is the sparse side of a Gather.
type Links struct {
	In, Self *graph.Sparse
	Kinds    int  // the rows of its Edge
	Segments bool // it has Weights, or In is for Softmax or Max
}

// Links returns what must have been prepared for g.
func (g *Gather) Links() Links { return Links{g.In, g.Self, g.Edge.Rows, g.Weights.Exists()} }
