package nn

import (
	"math"
	"slices"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/cache"
	"github.com/graphfold/graphfold/internal/tape"
)

// SparseFeatures is the features of a large graph's nodes where most are zero, as counts of words are.
// Standardising would fill those in, so a node's are one blank row plus its own few differences from that.
type SparseFeatures struct {
	blank []float32
	own   graph.Sparse // nodes × columns
}

// Sparse returns nil if a product with the cells, which are nodes × columns, beats a gather.
func (e Encoding) Sparse(cells []float32) *SparseFeatures {
	const (
		rowCost   = 4       // in entries
		sample    = 1 << 18 // the cells that are read before giving up
		mostBlank = 2       // a zero that lies further out would cost its column's other values their digits
	)
	width := len(e.Mean)
	f, always := &SparseFeatures{blank: make([]float32, width)}, make([]bool, width)
	for column := range width {
		if zero := e.Standard(column, 0); max(zero, -zero) <= mostBlank {
			f.blank[column] = zero
		} else {
			always[column] = true
		}
	}
	f.own.Reset(width)
	for row := range slices.Chunk(cells, width) {
		for column, x := range row {
			if x != 0 || always[column] {
				f.own.Add(int32(column), e.Standard(column, float64(x))-f.blank[column])
			}
		}
		f.own.EndRow()
		entries, rows := len(f.own.Index), f.own.Rows()
		if gatherCost*(entries+rowCost*rows) > max(rows*width, min(sample, len(cells))) || entries > math.MaxInt32-width {
			return nil
		}
		if rows%1024 == 0 {
			cache.Trim()
		}
	}
	return f
}

// sparseInputs is a batch's rows of SparseFeatures.
type sparseInputs struct {
	own      graph.Sparse
	blank    *graph.Sparse // 1 × columns
	everyRow graph.Sparse  // rows × 1, all ones
}

// PrepareSparse is Prepare for features that f holds. Row finds one of the plan's NodeKinds in it.
func (n *Network) PrepareSparse(b *Batch, f *SparseFeatures, row func(node int32) int, training bool) {
	if b.features.sparse == nil {
		b.features.sparse = &sparseInputs{blank: graph.Dense(1, len(f.blank), f.blank)}
	}
	s := b.features.sparse
	s.own.Reset(len(f.blank))
	s.everyRow.Reset(1)
	for _, node := range b.Plan.NodeKinds {
		columns, differences := f.own.Row(row(node))
		s.own.Index, s.own.Coef = append(s.own.Index, columns...), append(s.own.Coef, differences...)
		s.own.EndRow()
		s.everyRow.Add(0, 1)
		s.everyRow.EndRow()
	}
	n.wireNodes(b, training)
}

func (s *sparseInputs) wire(c *backend.Connections) { c.Add(&s.own, s.blank, &s.everyRow) }

// times returns the product of the features and a weight.
func (s *sparseInputs) times(t *tape.Tape, weight *tape.Param) *tape.Value {
	table := t.Table(weight)
	blank := t.Aggregate(t.Aggregate(table, tape.Messages{In: s.blank}), tape.Messages{In: &s.everyRow})
	return t.Sum(t.Aggregate(table, tape.Messages{In: &s.own}), blank)
}
