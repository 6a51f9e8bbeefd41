package dataset

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/graphfold/graphfold/internal/npy"
)

// readGraphSAINT leaves adj_train.npz unread, since the split implies it.
func (n *Nodes) readGraphSAINT(dir folder, opts NodeOptions) error {
	if err := n.once(dir.ctx, dir.asSource(), nil, func() error { return n.readSAINTArrays(dir) }); err != nil {
		return err
	}
	return n.readRoles(dir.file("role.json"), opts)
}

func (n *Nodes) readSAINTArrays(dir folder) error {
	var featured Nodes
	feats, classes := dir.array("feats"), dir.file("class_map.json")
	cells := 0 // of features, whose file vouches for that many nodes
	if feats.exists {
		if err := feats.withArray(func(a *npy.Array) error { cells = a.Len(); return nil }); err != nil {
			return err
		}
	}
	err := concurrently(func() error {
		err := dir.named("adj_full.npz").withArchive(func(in folder) error { return n.readAdjacency(in, "") })
		if err == nil && n.Count > cells {
			err = n.checkListed()
		}
		if err != nil || !classes.exists {
			return err
		}
		return n.readClassMap(classes)
	}, func() error { return featured.readFeatureArray(feats) })
	if err != nil || !feats.exists {
		return err
	}
	n.Features, n.Width = featured.Features, featured.Width
	return n.setCount(feats, featured.Count)
}

func (n *Nodes) readClassMap(from file) error {
	var values []float32
	width := 0
	err := from.eachMember(func(key []byte, numbers []float64) (err error) {
		v, err := strconv.Atoi(string(key))
		if err != nil || v < 0 || v >= n.Count {
			return fmt.Errorf("there is no such node: the data has %d, numbered from 0", n.Count)
		}
		if values == nil {
			if values, err = zeroMatrix("the list of labels", n.Count, len(numbers)); err != nil {
				return err
			}
			width = len(numbers)
			for i := range values {
				values[i] = float32(math.NaN())
			}
		}
		if len(numbers) != width {
			return fmt.Errorf("it has %d labels, but the first node has %d", len(numbers), width)
		}
		for i, x := range numbers {
			if !math.IsNaN(float64(values[v*width+i])) {
				return errListedTwice
			}
			values[v*width+i] = float32(x)
		}
		return nil
	})
	if err == nil {
		n.Labels, err = labelsOfNumbers(from.path(), values, width)
	}
	return err
}

func (n *Nodes) readRoles(from file, opts NodeOptions) error {
	if chosen, err := n.pickSplit(givenIf(from.exists), opts); chosen < 0 {
		return err
	}
	parts := make(partition, n.Count)
	var seen [len(partNames)]bool
	err := from.eachMember(func(role []byte, nodes []float64) error {
		part := partNamed(string(role))
		if part < 0 {
			return errors.New("the roles are tr, va and te")
		} else if seen[part] {
			return errListedTwice
		}
		seen[part] = true
		for _, v := range nodes {
			if !isWhole(v, 0, n.Count-1) {
				return fmt.Errorf("there is no node %s: the data has %d, numbered from 0", formatNumber(v), n.Count)
			}
			if err := parts.put(int(v), part); err != nil {
				return fmt.Errorf("node %d %w", int(v), err)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return n.setSplit(from.path(), givenSplit, parts, opts)
}
