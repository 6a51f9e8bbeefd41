package dataset

import (
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/table"
)

// These read the features that lie in a file beside a table of nodes.

func isFeatureFile(name string) bool {
	return slices.Contains([]string{".npy", ".npz", ".json"}, table.Extension(name))
}

// readFeatureFile reads an array, or a sparse matrix, whose rows are those of the table.
func (n *Nodes) readFeatureFile(from file, ids *idColumn) error {
	isPermutation, inOrder := true, true
	for v := range n.Count {
		node := ids.byNumber[v] - 1
		isPermutation, inOrder = isPermutation && node >= 0 && int(node) < n.Count, inOrder && int(node) == v
	}
	if isPermutation && !inOrder {
		return fmt.Errorf("%s: cannot tell whether its rows follow the ids, which run from 0, or the rows of the table; sort both by id", from.path())
	}
	if table.Extension(from.name) == ".npy" {
		return n.readFeatureArray(from)
	}
	return from.withArchive(func(in folder) error {
		if _, names, _ := in.list(); len(names) == 1 {
			return n.readFeatureArray(in.named(names[0]))
		}
		return n.readSparseFeatures(in, "")
	})
}

// indexLists holds a list of numbers for each id: as a rule, the features that are 1.
type indexLists struct {
	source file
	ids    []string
	lists  [][]float32
}

func readIndexLists(from file) (*indexLists, error) {
	l, seen := &indexLists{source: from}, map[string]bool{}
	return l, from.eachMember(func(key []byte, numbers []float64) error {
		id := string(key)
		if seen[id] {
			return errListedTwice
		}
		seen[id] = true
		list := make([]float32, len(numbers))
		for i, x := range numbers {
			list[i] = float32(x)
		}
		l.ids, l.lists = append(l.ids, id), append(l.lists, list)
		return nil
	})
}

// areVectors is true if the lists have one length, and some list cannot be a set of indices.
func (l *indexLists) areVectors(like *NodeShape) bool {
	if len(l.lists) == 0 {
		return false
	}
	width := len(l.lists[0])
	if like != nil && width != like.Width || slices.ContainsFunc(l.lists, func(list []float32) bool { return len(list) != width }) {
		return false
	}
	return slices.ContainsFunc(l.lists, func(list []float32) bool {
		return slices.ContainsFunc(list, isNoIndex) || len(slices.Compact(slices.Sorted(slices.Values(list)))) < width
	})
}

// maxIndex is the last whole number before a float32 begins to skip some.
const maxIndex = 1<<24 - 1

func isNoIndex(x float32) bool { return !isWhole(float64(x), 0, maxIndex) }

func (n *Nodes) setIndexLists(l *indexLists, ids *idColumn, like *NodeShape) error {
	path, areVectors, width := l.source.path(), l.areVectors(like), 0
	listOf, strangers := make([][]float32, n.Count), 0
	for i, list := range l.lists {
		if v := ids.find([]byte(l.ids[i])); v >= 0 && int(v) < n.Count {
			listOf[v] = list
		} else {
			strangers++
		}
		if at := slices.IndexFunc(list, isNoIndex); at >= 0 && !areVectors {
			return fmt.Errorf("%s: %q: %v is not the index of a feature, which is a whole number from 0 to %d", path, l.ids[i], list[at], maxIndex)
		} else if len(list) > 0 {
			width = max(width, int(slices.Max(list))+1)
		}
	}
	if v := slices.IndexFunc(listOf, func(list []float32) bool { return list == nil }); v >= 0 {
		return fmt.Errorf("%s: the node %q is not listed; give it [] if it has no features", path, ids.ids[v])
	}
	if strangers > 0 {
		n.notef("%d ids in %s are not among the nodes, and are not read", strangers, l.source.name)
	}
	if areVectors {
		n.notef("the lists in %s are read as vectors, not as indices", l.source.name)
		return n.setFeatures(l.source, slices.Concat(listOf...), n.Count, len(listOf[0]))
	}
	if like != nil {
		width = like.Width
	}
	n.notef("the lists in %s are read as the indices of those of %d features that are 1", l.source.name, width)
	return n.setOnes(path, listOf, width)
}

func (n *Nodes) setOnes(path string, indices [][]float32, width int) (err error) {
	n.Width = width
	if n.Features, err = zeroMatrix(path, n.Count, width); err != nil {
		return err
	}
	unknown := 0
	for v, list := range indices {
		for _, index := range list {
			if int(index) < width {
				n.Features[v*width+int(index)] = 1
			} else {
				unknown++
			}
		}
	}
	if unknown > 0 {
		n.notef("%d indices are beyond the model's %d features, and are dropped", unknown, width)
	}
	return nil
}
