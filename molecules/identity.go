package molecules

import (
	"github.com/graphfold/graphfold/chem"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/cache"
)

const (
	identityDepth = 16 // further than a network sees
	ogbChiralTag  = 1  // the column that follows the order of writing
)

// Identities hashes each molecule, the same however it is spelled. It goes by the features and not by chem.Key, which
// may change and which a folder of graphs lacks. With OGB's features, mirror images count as one.
func Identities(set *graph.Set, f *chem.Featuriser) func(molecule int32) uint64 {
	identities := cache.Remember("identities", func() []uint64 { return identify(set, f) }, set, f.Name())
	return func(molecule int32) uint64 { return identities[molecule] }
}

func identify(set *graph.Set, f *chem.Featuriser) []uint64 {
	h := hashKinds(set)
	if f == chem.OGB {
		h.atoms = hashRows(&set.NodeFeatures, ogbChiralTag)
	}
	identities := make([]uint64, set.Len())
	var colours, next []uint64
	for g := range identities {
		colours = colours[:0]
		for _, kind := range set.NodeKinds(g) {
			colours = append(colours, h.atoms[kind])
		}
		for range identityDepth {
			next = next[:0]
			for atom := range colours {
				next = append(next, scramble(h.colour(g, atom, func(atom int32) uint64 { return colours[atom] })))
			}
			colours, next = next, colours
		}
		for _, colour := range colours {
			identities[g] += colour
		}
		cache.Trim()
	}
	return identities
}
