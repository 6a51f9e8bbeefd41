package molecules

import (
	"maps"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/chem"
	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/cache"
)

// Familiar is the chemistry that a model met in training. Model files hold it, so its hashes must never change.
type Familiar struct {
	Elements []string `json:"elements"` // ascending
	// Surroundings has a hash for each atom's features together with those of its bonds
	// and neighbours: its colour at depth 1, in a form that means the same in any batch. They ascend.
	Surroundings []uint64    `json:"-"`
	Met          dataset.Met `json:"-"`
}

// FamiliarFrom returns what some molecules hold, together with what was familiar before, which may be nil.
func FamiliarFrom(set *graph.Set, graphs []int32, before *Familiar) *Familiar {
	return cache.Remember("familiar", func() *Familiar { return familiarFrom(set, graphs, before) }, set, graphs, before)
}

func familiarFrom(set *graph.Set, graphs []int32, before *Familiar) *Familiar {
	if before == nil {
		before = new(Familiar)
	}
	hashes, colours, used := hashKinds(set), map[uint64]bool{}, make([]bool, set.NodeFeatures.Kinds)
	for _, g := range graphs {
		for atom, kind := range set.NodeKinds(int(g)) {
			colours[hashes.surroundings(int(g), atom)], used[kind] = true, true
		}
		cache.Trim()
	}
	f := &Familiar{Elements: slices.Clone(before.Elements), Surroundings: slices.AppendSeq(slices.Clone(before.Surroundings), maps.Keys(colours))}
	for kind, isUsed := range used {
		if isUsed {
			f.Elements = append(f.Elements, elementOf(set, kind))
		}
	}
	slices.Sort(f.Elements)
	slices.Sort(f.Surroundings)
	return &Familiar{Elements: slices.Compact(f.Elements), Surroundings: slices.Compact(f.Surroundings)}
}

func elementOf(set *graph.Set, kind int) string {
	return chem.ElementSymbol(int32(set.NodeFeatures.At(kind, 0)))
}

// Unseen lists each molecule's elements that are not familiar, with spaces between them.
func (f *Familiar) Unseen(set *graph.Set, graphs []int32) []string {
	strange := make([]string, set.NodeFeatures.Kinds)
	for kind := range strange {
		if element := elementOf(set, kind); !slices.Contains(f.Elements, element) {
			strange[kind] = element
		}
	}
	unseen := make([]string, len(graphs))
	for i, g := range graphs {
		var elements []string
		for _, kind := range set.NodeKinds(int(g)) {
			if strange[kind] != "" {
				elements = append(elements, strange[kind])
			}
		}
		slices.Sort(elements)
		unseen[i] = strings.Join(slices.Compact(elements), " ")
	}
	return unseen
}

// Novelty returns the share of each molecule's atoms whose surroundings are not familiar.
func (f *Familiar) Novelty(set *graph.Set, graphs []int32) []float64 {
	hashes, shares := hashKinds(set), make([]float64, len(graphs))
	for i, g := range graphs {
		atoms := set.Nodes(int(g))
		for atom := range atoms {
			if _, known := slices.BinarySearch(f.Surroundings, hashes.surroundings(int(g), atom)); !known {
				shares[i]++
			}
		}
		shares[i] /= float64(atoms)
	}
	return shares
}

type kindHashes struct {
	set          *graph.Set
	atoms, bonds []uint64
}

func hashKinds(set *graph.Set) kindHashes {
	return kindHashes{set, hashRows(&set.NodeFeatures), hashRows(&set.EdgeFeatures)}
}

func hashRows(f *graph.Features, ignoredColumns ...int) []uint64 {
	hashes := make([]uint64, f.Kinds)
	for kind := range hashes {
		codes, _ := f.Row(kind)
		for column, code := range codes {
			if !slices.Contains(ignoredColumns, column) {
				hashes[kind] = scramble(hashes[kind] + uint64(code) + 1)
			}
		}
	}
	return hashes
}

func (h kindHashes) surroundings(g, atom int) uint64 {
	kinds := h.set.NodeKinds(g)
	return h.colour(g, atom, func(atom int32) uint64 { return h.atoms[kinds[atom]] })
}

// colour joins an atom's earlier colour with its bonds and those of its neighbours.
func (h kindHashes) colour(g, atom int, earlier func(atom int32) uint64) uint64 {
	sum, v := earlier(int32(atom)), h.set.NodeStart[g]+int64(atom)
	for e := h.set.InStart[v]; e < h.set.InStart[v+1]; e++ {
		sum += scramble(earlier(h.set.Source[e]) ^ h.bonds[h.set.EdgeKind[e]])
	}
	return sum
}

// scramble is MurmurHash3's last step.
func scramble(x uint64) uint64 {
	x = (x ^ x>>33) * 0xff51afd7ed558ccd
	x = (x ^ x>>33) * 0xc4ceb9fe1a85ec53
	return x ^ x>>33
}
