package model

import (
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
)

// translate gives syntax trees the model's numbers for their types and attributes, going by
// name. A name that the model lacks becomes its __UNK__, and the nodes with one are counted.
// If it has no __UNK__, the data's number n becomes ^n, which screen refuses.
func (m *Model) translate(data *dataset.Dataset) (_ *graph.Set, unknownNodes int, err error) {
	switch {
	case m.Trees == nil && data.Trees == nil:
		return data.Graphs, 0, nil
	case m.Trees == nil:
		return nil, 0, fmt.Errorf("%s holds syntax trees, but the model was trained on other graphs", data.Path)
	case data.Trees == nil:
		return nil, 0, fmt.Errorf("the model was trained on syntax trees in ogbg-code2's layout, which %s does not hold", data.Path)
	}
	set := *data.Graphs
	set.NodeFeatures.Codes = slices.Clone(set.NodeFeatures.Codes)
	replaced := make([]bool, set.NodeFeatures.Kinds)
	for column, ours := range m.Trees.Names() {
		numberOf, theirs := map[string]int32{}, data.Trees.Names()[column]
		for number, name := range slices.Backward(ours) {
			numberOf[name] = int32(number)
		}
		for kind := range replaced {
			codes, _ := set.NodeFeatures.Row(kind)
			code := codes[column]
			if int(code) < len(ours) && ours[code] == theirs[code] {
				continue // so that a name that is listed twice keeps both its rows
			}
			if number, ok := numberOf[theirs[code]]; ok {
				codes[column] = number
			} else if number, ok := numberOf[unknownName]; ok {
				codes[column], replaced[kind] = number, true
			} else {
				codes[column] = ^code
			}
		}
	}
	for _, kind := range set.NodeKind {
		if replaced[kind] {
			unknownNodes++
		}
	}
	return &set, unknownNodes, nil
}

// untranslated explains a code that translate could not place.
func untranslated(trees *dataset.Trees, column int, code int32) error {
	return fmt.Errorf("the model does not know the node %s %.40q", [...]string{"type", "attribute"}[column], trees.Names()[column][^code])
}
