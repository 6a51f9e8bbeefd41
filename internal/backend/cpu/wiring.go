package cpu

import "github.com/graphfold/graphfold/internal/backend"

// wiring holds nothing, since the kernels read sparse matrices as they are.
type wiring struct{}

// NewWiring implements backend.Backend.
func (b *Backend) NewWiring() backend.Wiring { return wiring{} }

// Use implements backend.Backend.
func (b *Backend) Use(backend.Wiring) {}

// Prepare does ahead of time what a backward pass would otherwise wait for.
func (wiring) Prepare(c backend.Connections) {
	if !c.Backward {
		return
	}
	for _, links := range c.Gathers {
		links.In.Transposed()
		links.Self.Transposed()
		if links.Kinds > fewKinds {
			links.In.ByKind(links.Kinds)
		}
	}
}
