package nn

import (
	"math/rand/v2"
	"slices"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/cache"
	"github.com/graphfold/graphfold/internal/tape"
)

// embedding maps feature rows to [kinds, width]: the sum of one table row for
// each category, plus a linear function of the measurements. The table holds
// each column's categories in turn, then a row for each measurement, then the bias.
type embedding struct{ table *tape.Param }

func newEmbedding(ps *params, name string, form Form, e Encoding, width int) *embedding {
	return &embedding{ps.addWeight(name+".table", e.tableRows(), width, func(table []float32, rng *rand.Rand) {
		for _, values := range e.Categories {
			start := xavier(len(values), width)
			if e.Normal {
				start = normal
			} else if form == Lean {
				start = uniform(leanCategoryBound)
			}
			start(table[:len(values)*width], rng)
			table = table[len(values)*width:]
		}
		linearStart(max(len(e.Mean), 1))(table, rng)
	})}
}

// newEdgeEmbedding returns nil if edges have no features.
func newEdgeEmbedding(ps *params, layer string, c Config, width int) *embedding {
	if c.Edges.Columns() == 0 {
		return nil
	}
	return newEmbedding(ps, layer+".edges", c.Form, c.Edges, width)
}

// kinds returns the rows that an optional embedding of edges gives a batch with no loops.
func (e *embedding) kinds(b *Batch) int {
	if e == nil {
		return 0
	}
	return len(b.Plan.EdgeKinds)
}

func (e *embedding) forward(t *tape.Tape, x *encoded) *tape.Value {
	if x.dense {
		return t.Linear(t.Constant(x.sparse.Rows(), x.sparse.Cols, x.cells), e.table, nil)
	}
	return t.Aggregate(t.Table(e.table), tape.Messages{In: &x.sparse})
}

// encoded is a kinds × table rows matrix.
type encoded struct {
	sparse graph.Sparse
	dense  bool // there are many kinds and few table rows, so a product beats a gather
	cells  []float32
}

func (e Encoding) hasBias() bool { return len(e.Mean) > 0 || len(e.Categories) == 0 }

func (e Encoding) tableRows() int {
	rows := len(e.Mean)
	for _, values := range e.Categories {
		rows += len(values)
	}
	if e.hasBias() {
		rows++
	}
	return rows
}

// encode writes the listed kinds of f, which must all be known to e, and with loops an empty row for theirs.
func (e Encoding) encode(dst *encoded, f *graph.Features, kinds []int32, loops bool) {
	m := &dst.sparse
	m.Reset(e.tableRows())
	for i, kind := range kinds {
		if i%256 == 0 {
			cache.Trim()
		}
		first := 0
		for column, values := range e.Categories {
			place, _ := findCategory(values, f.At(int(kind), column))
			m.Add(int32(first+place), 1)
			first += len(values)
		}
		for i := range e.Mean {
			m.Add(int32(first+i), e.Standard(i, f.At(int(kind), len(e.Categories)+i)))
		}
		if e.hasBias() {
			m.Add(int32(m.Cols-1), 1)
		}
		m.EndRow()
	}
	if loops {
		m.EndRow()
	}
	if dst.dense = len(e.Mean) > 0 && m.Cols <= 8*(e.Columns()+1); dst.dense {
		dst.cells = slices.Grow(dst.cells[:0], m.Rows()*m.Cols)[:m.Rows()*m.Cols]
		clear(dst.cells)
		for row := range kinds {
			for entry := m.Start[row]; entry < m.Start[row+1]; entry++ {
				dst.cells[row*m.Cols+int(m.Index[entry])] = m.Coef[entry]
			}
		}
	}
}
