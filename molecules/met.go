package molecules

import (
	"slices"

	"github.com/graphfold/graphfold/chem"
	"github.com/graphfold/graphfold/graph"
)

// Met records the molecules that shaped a model, so that none of them is later scored as a test.
type Met struct {
	Trained, Validated Roll
	Inherited          Roll // by fine-tuning a model that had learnt one of the same targets from them
}

// mostMet keeps the record within what a safetensors header may hold.
const mostMet = 8_000_000

// MetIn records a training's molecules, or none if they are too many.
func MetIn(set *graph.Set, f *chem.Featuriser, train, valid []int32, inherited Roll) Met {
	if len(train)+len(valid)+len(inherited) > mostMet {
		return Met{}
	}
	identities := Identities(set, f)
	rollOf := func(graphs []int32) Roll {
		r := make(Roll, len(graphs))
		for i, g := range graphs {
			r[i] = identities[g]
		}
		return r.sorted()
	}
	return Met{rollOf(train), rollOf(valid), inherited}
}

// Roll is the ascending identities of some molecules.
type Roll []uint64

func (r Roll) sorted() Roll {
	slices.Sort(r)
	return slices.Compact(r)
}

// Has reports whether a molecule is listed.
func (r Roll) Has(identity uint64) bool {
	_, found := slices.BinarySearch(r, identity)
	return found
}

// Learnt lists the molecules whose labels the weights were fitted to.
func (m Met) Learnt() Roll { return slices.Concat(m.Trained, m.Inherited).sorted() }

const (
	identityDepth = 16 // further than a network sees
	ogbChiralTag  = 1  // the column that follows the order of writing
)

// Identities hashes each molecule, the same however it is spelled. It goes by the features and not by chem.Key, which
// may change and which a folder of graphs lacks. With OGB's features, mirror images count as one.
func Identities(set *graph.Set, f *chem.Featuriser) []uint64 {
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
	}
	return identities
}
