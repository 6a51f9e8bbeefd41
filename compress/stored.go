package compress

import (
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/dense"
	"github.com/graphfold/graphfold/nn"
)

// storedMessages has each known node send a sum of a table's rows. Nothing
// passes among known nodes, so no request changes what they send to another.
type storedMessages struct {
	tables  []nn.Table
	spell   func(m *graph.Sparse, known int32)
	degrees []float32 // nil unless the model divides by them
	virtual bool      // its rows are virtual nodes, which receive nothing from new ones
}

func tablesOf(parts []dense.Matrix) []nn.Table {
	tables := make([]nn.Table, len(parts))
	for i, part := range parts {
		tables[i].Value = part
	}
	return tables
}

// ownRow is the spelling of a table with a row for each known node.
func ownRow(m *graph.Sparse, known int32) { m.Add(known, 1) }

func (s *storedMessages) plan(b *nn.Batch, reach *fold.Reach, r request) {
	links := withDegrees{r.adjacency(func(int32) bool { return true }), &r, s.degrees}
	reach.BuildBeside(&b.Plan, links, r.count)
	b.Plan.Spell(s.tables[0].Value.Rows, func(m *graph.Sparse, outside int32) { s.spell(m, r.known[outside]) })
	if s.degrees != nil && !s.virtual {
		b.Plan.Echo(links)
	}
	b.Tables = s.tables
}

func (s *storedMessages) outputs(e *engine, r request) []float32 {
	s.plan(e.batch, e.reach, r)
	return e.run(r.features)
}

func (s *storedMessages) sibling() memory { return s }

func (s *storedMessages) free() {
	for _, table := range s.tables {
		dense.Free(table.Value, table.Grad)
	}
}

// withDegrees is a request's graph, in which a known node's degree is its stored one plus the request's edges to it.
type withDegrees struct {
	*graph.Adjacency
	*request
	stored []float32
}

func (w withDegrees) Degree(v int32) float32 {
	if int(v) < w.count || w.stored == nil {
		return w.Adjacency.Degree(v)
	}
	return w.Adjacency.Degree(v) + w.stored[w.known[int(v)-w.count]]
}

func readsDegrees(n *nn.Network) bool { return n.Needs().Weights == fold.SymmetricIn }
