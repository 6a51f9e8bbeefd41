package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/internal/npy"
)

// These read one part of a large graph from NumPy's arrays, whatever the layout.

// readFeatureArray reads a row for each node from a file, which may be absent.
func (n *Nodes) readFeatureArray(from file) error {
	if !from.exists {
		return nil
	}
	values, rows, columns, err := readMatrix[float32](from)
	if err != nil {
		return err
	}
	return n.setFeatures(from, values, rows, columns)
}

func (n *Nodes) setFeatures(from file, values []float32, rows, columns int) error {
	if i := slices.IndexFunc(values, notFinite); i >= 0 {
		return badFeature(from, i/columns, i%columns, values[i])
	}
	n.Features, n.Width = values, columns
	return n.setCount(from, rows)
}

func (n *Nodes) readSparseFeatures(in folder, prefix string) error {
	m, values, err := readWrittenOut(in, prefix)
	if err != nil {
		return err
	}
	for i := range m.values { // without any, the cells are counts
		row, column := int(m.row[i]), int(m.column[i])
		if x := values[row*m.columns+column]; notFinite(x) {
			return badFeature(m.source, row, column, x)
		}
	}
	n.Features, n.Width = values, m.columns
	return n.setCount(m.source, m.rows)
}

func notFinite(x float32) bool { return x-x != 0 }

func badFeature(from file, row, column int, x float32) error {
	return fmt.Errorf("%s: row %d, column %d (counted from 0) is %v; features must be finite as 32-bit floats", from.path(), row, column, x)
}

// readLabelArray reads a class, or a row of 0 and 1, for each node from a file, which may be absent.
func (n *Nodes) readLabelArray(from file) error {
	if !from.exists {
		return nil
	}
	var header *npy.Array
	if err := from.withArray(func(a *npy.Array) error { header = a; return nil }); err != nil {
		return err
	}
	if header.IsText() {
		texts, err := readStrings(from)
		if err != nil {
			return err
		}
		var labels textColumn
		for _, text := range texts {
			labels.add([]byte(text))
		}
		return cmp.Or(n.setCount(from, len(texts)), n.setTextLabels(from.path(), defaultLabel, &labels, false))
	}
	values, rows, columns, err := readMatrix[float64](from)
	if err != nil {
		return err
	}
	// Integers have no NaN, so by custom -1 stands for it, unless the classes are -1 and 1.
	if header.Kind == 'i' && slices.Contains(values, -1) && slices.Contains(values, 0) && slices.Min(values) == -1 {
		n.notef("the label -1 is read as no label")
		for i, x := range values {
			if x == -1 {
				values[i] = math.NaN()
			}
		}
	}
	return cmp.Or(n.setCount(from, rows), n.setNumberLabels(from.path(), values, columns))
}

// readEdgeArray reads two rows or two columns of node numbers. The nodes must have been counted.
func (n *Nodes) readEdgeArray(from file) error {
	ends, rows, columns, err := readMatrix[int32](from)
	edges := len(ends) / 2
	switch {
	case err != nil:
		return err
	case len(ends) == 0:
	case rows == 2 && (columns != 2 || strings.Contains(from.name, "index")):
		n.Edges.From, n.Edges.To = ends[:edges:edges], ends[edges:]
	case columns == 2:
		n.Edges.From, n.Edges.To = make([]int32, edges), make([]int32, edges)
		for i := range edges {
			n.Edges.From[i], n.Edges.To[i] = ends[2*i], ends[2*i+1]
		}
	default:
		return fmt.Errorf("%s: it has %d rows of %d, but edges need two rows or two columns", from.path(), rows, columns)
	}
	if i := firstOutside(ends, n.Count); i >= 0 {
		return fmt.Errorf("%s: there is no node %d: the data has %d nodes, numbered from 0", from.path(), ends[i], n.Count)
	}
	return nil
}

// readAdjacency reads a sparse matrix with an entry at (sender, receiver) for each edge.
func (n *Nodes) readAdjacency(in folder, prefix string) error {
	m, err := readSparse(in, prefix)
	if err != nil {
		return err
	}
	if m.rows != m.columns {
		return fmt.Errorf("%s: the matrix has %d rows of %d, but that of a graph is square", m.source.path(), m.rows, m.columns)
	}
	n.Edges.From, n.Edges.To = m.row, m.column
	return cmp.Or(n.setCount(m.source, m.rows), n.setWeights(m.source, m.values))
}

// setWeights takes nil for weights that are all 1.
func (n *Nodes) setWeights(from file, weights []float32) error {
	if i := slices.IndexFunc(weights, func(w float32) bool { return !isWeight(w) }); i >= 0 {
		return fmt.Errorf("%s: %w", from.path(), badWeight(n.Edges.From[i], n.Edges.To[i], weights[i]))
	}
	if n.Edges.Weight = weights; weights != nil {
		n.notef("the edges have weights, from %s", from.name)
	}
	return nil
}

func isWeight(w float32) bool { return w >= 0 && w <= math.MaxFloat32 }

func badWeight(from, to, weight any) error {
	return fmt.Errorf("the edge from %#v to %#v has the weight %v; weights must be numbers that are finite and not negative", from, to, weight)
}
