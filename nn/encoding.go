package nn

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/cache"
)

// Encoding says how a network reads a feature row: first columns of
// categories, then columns of measurements, which it standardises.
type Encoding struct {
	Categories [][]int32 `json:"categories"` // each column's values, ascending
	Mean       []float64 `json:"mean"`
	Deviation  []float64 `json:"deviation"`
	Tails      []Tail    `json:"tails,omitempty"` // by ascending column
	// Normal starts the categories' rows from N(0, 1). Xavier's bound would leave a
	// column of thousands far fainter than its neighbours.
	Normal bool `json:"normal,omitempty"`
	// Uniform says that all training rows were the same, as ogbg-ppa's nodes are. They must not meet a
	// batch norm: with no variance, it would magnify the lag of its running mean 300 times in prediction.
	Uniform bool `json:"uniform,omitempty"`
}

// Columns returns the length of the rows that e reads.
func (e Encoding) Columns() int { return len(e.Categories) + len(e.Mean) }

func (e Encoding) validate() error {
	if len(e.Mean) != len(e.Deviation) || slices.ContainsFunc(e.Deviation, func(d float64) bool { return !(d > 0) }) {
		return errors.New("each float feature needs a mean and a positive deviation")
	}
	for i, t := range e.Tails {
		if t.Column < 0 || t.Column >= len(e.Mean) || i > 0 && t.Column <= e.Tails[i-1].Column || !(t.Spread > 0) {
			return errors.New("each tail needs a positive spread, and a float feature of its own, in their order")
		}
	}
	for column, values := range e.Categories {
		if len(values) == 0 || !slices.IsSorted(values) {
			return fmt.Errorf("the categories of feature column %d are empty or out of order", column+1)
		}
	}
	return nil
}

func findCategory(values []int32, value float64) (place int, found bool) {
	place, found = slices.BinarySearch(values, int32(value))
	return place, found && float64(values[place]) == value
}

// Unknown returns the first column in which a kind holds a category that e lacks.
func (e Encoding) Unknown(f *graph.Features, kind int) (column int, unknown bool) {
	for column, values := range e.Categories {
		if _, found := findCategory(values, f.At(kind, column)); !found {
			return column, true
		}
	}
	return 0, false
}

// The number of categories in each of OGB's atom and bond columns.
var (
	ogbAtoms = []int{119, 5, 12, 12, 10, 6, 6, 2, 2}
	ogbBonds = []int{5, 6, 2}
)

// Encodings chooses how to read the set's nodes and edges. Categories are those
// that occur anywhere in it, or for OGB's molecule features all that exist.
// Measurements are standardised by the training graphs alone.
func Encodings(set *graph.Set, training []int32) (nodes, edges Encoding) {
	both := cache.Remember("encodings", func() [2]Encoding { return fitEncodings(set, training) }, set, training)
	return both[0], both[1]
}

func fitEncodings(set *graph.Set, training []int32) [2]Encoding {
	nodeKinds := func(g int) []int32 { cache.Trim(); return set.NodeKinds(g) }
	edgeKinds := func(g int) []int32 { cache.Trim(); return set.EdgeKinds(g) }
	nodes, edges := fitEncoding(&set.NodeFeatures, training, nodeKinds), fitEncoding(&set.EdgeFeatures, training, edgeKinds)
	if nodes.fitsIn(ogbAtoms) && edges.fitsIn(ogbBonds) {
		nodes, edges = FullEncoding(ogbAtoms), FullEncoding(ogbBonds)
	}
	nodes.Uniform, edges.Uniform = oneKind(training, nodeKinds), oneKind(training, edgeKinds)
	return [2]Encoding{nodes, edges}
}

func oneKind(graphs []int32, kindsOf func(graph int) []int32) bool {
	first := int32(-1)
	for _, g := range graphs {
		for _, kind := range kindsOf(int(g)) {
			if first >= 0 && kind != first {
				return false
			}
			first = kind
		}
	}
	return true
}

// TreeEncoding returns OGB's encoding of a syntax tree's nodes, whose columns have the given numbers of categories.
func TreeEncoding(sizes []int) Encoding {
	e := FullEncoding(sizes)
	e.Normal = true
	return e
}

func fitEncoding(f *graph.Features, training []int32, kindsOf func(graph int) []int32) Encoding {
	var e Encoding
	for column := range f.CodeColumns {
		values := map[int32]bool{}
		for kind := range f.Kinds {
			values[int32(f.At(kind, column))] = true
		}
		if f.Kinds == 0 {
			values[0] = true
		}
		e.Categories = append(e.Categories, slices.Sorted(maps.Keys(values)))
	}
	if f.FloatColumns == 0 {
		return e
	}
	moments := make([]Moments, f.FloatColumns)
	kinds := func(yield func(int32) bool) {
		for _, g := range training {
			for _, kind := range kindsOf(int(g)) {
				if !yield(kind) {
					return
				}
			}
		}
	}
	at := func(kind int32, column int) float64 { return f.At(int(kind), f.CodeColumns+column) }
	for kind := range kinds {
		for i := range moments {
			moments[i].Add(at(kind, i))
		}
	}
	for _, m := range moments {
		e.Mean, e.Deviation = append(e.Mean, m.Mean), append(e.Deviation, m.Deviation())
	}
	e.FitTails(kinds, at)
	return e
}

func (e Encoding) fitsIn(sizes []int) bool {
	return len(e.Mean) == 0 && slices.EqualFunc(e.Categories, sizes, func(values []int32, size int) bool {
		return values[0] >= 0 && int(values[len(values)-1]) < size
	})
}

// FullEncoding reads columns of categories, each with every code from 0 up to its size.
func FullEncoding(sizes []int) Encoding {
	e := Encoding{Categories: make([][]int32, len(sizes))}
	for column, size := range sizes {
		for value := range int32(size) {
			e.Categories[column] = append(e.Categories[column], value)
		}
	}
	return e
}

// Moments finds the mean and deviation with which to standardise a column.
type Moments struct {
	Mean           float64
	count, squares float64
}

// Add takes in one value.
func (m *Moments) Add(value float64) {
	m.count++
	distance := value - m.Mean
	m.Mean += distance / m.count
	m.squares += distance * (value - m.Mean)
}

// Deviation returns the standard deviation, or 1 for a constant column.
func (m *Moments) Deviation() float64 {
	if m.squares == 0 {
		return 1
	}
	return math.Sqrt(m.squares / m.count)
}
