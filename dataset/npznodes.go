package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/graphfold/graphfold/internal/npy"
)

// readArrays reads a graph whose parts are the arrays of one npz file, or of one folder.
func (n *Nodes) readArrays(in folder, opts NodeOptions) error {
	edges := in.array("edges", "edge_index")
	if !edges.exists && !in.array("adj_shape").exists && opts.Like == nil {
		return noEdgeArray(in)
	}
	if err := n.once(in.ctx, in.asSource(), nil, func() error { return n.readGraphArrays(in, edges) }); err != nil {
		return err
	}
	return n.readMaskArrays(in, opts)
}

func (n *Nodes) readGraphArrays(in folder, edges file) error {
	err := n.readFeatureArray(in.array("node_features", "attr_matrix", "features", "feature", "feats", "feat", "node_feat", "node_attr", "x", "X"))
	if err == nil && in.array("attr_shape").exists {
		err = n.readSparseFeatures(in, "attr_")
	}
	if err == nil {
		err = n.readArrayLabels(in)
	}
	switch {
	case err != nil:
	case in.array("adj_shape").exists:
		err = n.readAdjacency(in, "adj_")
	case n.Count == 0:
		err = fmt.Errorf("%s: it has neither features nor labels; name their arrays node_features and node_labels", in.path())
	case edges.exists:
		err = cmp.Or(n.readEdgeArray(edges), n.readWeightArray(in.array("edge_weight", "edge_weights")))
	}
	if err = cmp.Or(err, n.checkListed()); err != nil {
		return err
	}
	return n.readNodeNames(in.array("node_names"))
}

// noEdgeArray gives a pickle as the cause if there is one, since the graph is then likely inside it.
func noEdgeArray(in folder) error {
	_, names, err := in.list()
	for _, name := range names {
		if err := in.named(name).withArray(func(*npy.Array) error { return nil }); errors.Is(err, npy.ErrPickled) {
			return err
		}
	}
	return cmp.Or(err, fmt.Errorf("%s: no array is named edges, edge_index or adj_indices; there is: %.200s; if the graph is in another file, give the folder of both",
		in.path(), strings.ReplaceAll(strings.Join(names, ", "), ".npy", "")))
}

func (n *Nodes) readArrayLabels(in folder) error {
	err := n.readLabelArray(in.array("node_labels", "labels", "label", "node_label", "y"))
	if err == nil && in.array("labels_shape").exists {
		err = n.readSparseLabels(in)
	}
	if err != nil || !in.array("class_names").exists {
		return err
	}
	names, err := n.readNamesIfDistinct(in.array("class_names"))
	named := make([]string, len(n.Labels.Classes))
	for i, class := range n.Labels.Classes {
		number, notNumber := strconv.Atoi(class)
		if notNumber != nil || number < 0 || number >= len(names) {
			return err
		}
		named[i] = names[number]
	}
	copy(n.Labels.Classes, named)
	return err
}

func (n *Nodes) readSparseLabels(in folder) error {
	m, values, err := readWrittenOut(in, "labels_")
	if err != nil {
		return err
	}
	n.Labels, err = labelsOfNumbers(m.source.path(), values, m.columns)
	return cmp.Or(err, n.setCount(m.source, m.rows))
}

func (n *Nodes) readNodeNames(from file) (err error) {
	if !from.exists {
		return nil
	}
	if n.IDs, err = n.readNamesIfDistinct(from); n.IDs == nil {
		return err
	}
	return n.setCount(from, len(n.IDs))
}

// readNamesIfDistinct passes over names that cannot be used, since numbers serve as well.
func (n *Nodes) readNamesIfDistinct(from file) ([]string, error) {
	names, err := readStrings(from)
	if errors.Is(err, npy.ErrPickled) || len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
		n.notef("%s is pickled or repeats a name, so numbers are used instead", from.name)
		return nil, nil
	}
	return names, err
}

func (n *Nodes) readWeightArray(from file) error {
	if !from.exists {
		return nil
	}
	weights, length, err := readUnlessOnes(from)
	if err != nil {
		return err
	} else if length != len(n.Edges.From) {
		return fmt.Errorf("%s: it has %d weights for %d edges", from.path(), length, len(n.Edges.From))
	}
	return n.setWeights(from, weights)
}

// readMaskArrays reads a mask for each part. Several splits are the rows of each mask, or its columns.
func (n *Nodes) readMaskArrays(in folder, opts NodeOptions) error {
	masks := []file{
		in.array("train_masks", "train_mask"),
		in.array("val_masks", "val_mask", "valid_masks", "valid_mask"),
		in.array("test_masks", "test_mask"),
	}
	if !masks[0].exists {
		_, err := n.pickSplit(nil, opts)
		return err
	}
	parts, splits, chosen := make(partition, n.Count), 0, 0
	for part, from := range masks {
		if !from.exists {
			continue
		}
		values, rows, columns, err := readMatrix[int32](from)
		if err != nil {
			return err
		}
		nodes, here, nodeStep, splitStep := columns, rows, 1, columns
		if columns != n.Count {
			nodes, here, nodeStep, splitStep = rows, columns, columns, 1
		}
		if nodes != n.Count || here == 0 || part > 0 && here != splits || firstOutside(values, 2) >= 0 {
			return fmt.Errorf("%s: a mask needs a 0 or 1 for each of the %d nodes, in as many splits as the other masks", from.path(), n.Count)
		}
		if part == 0 {
			splits = here
			if chosen, err = n.pickSplit(numberedSplits(splits), opts); chosen < 0 {
				return err
			}
		}
		for v := range n.Count {
			if values[v*nodeStep+chosen*splitStep] == 1 {
				if err := parts.put(v, part); err != nil {
					return fmt.Errorf("%s: node %d %w", from.path(), v, err)
				}
			}
		}
	}
	return n.setSplit(in.path(), n.SplitNames[chosen], parts, opts)
}

func numberedSplits(splits int) []string {
	if splits == 1 {
		return []string{givenSplit}
	}
	return numerals(splits)
}
