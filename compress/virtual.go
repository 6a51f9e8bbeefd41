package compress

import (
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/dense"
)

// addDegrees completes the contents of virtual nodes.
func (s *source) addDegrees(c contents) contents {
	if readsDegrees(s.network) {
		c.putDegrees(s.Edges)
	}
	return c
}

// openVirtual reads a graph of virtual nodes, with a fixed adjacency and features. They receive
// only from one another, so their messages are computed once, here.
func (e *engine) openVirtual(c contents, known, rows int) memory {
	s := &storedMessages{spell: ownRow, virtual: true}
	if c.has("clusters") {
		clusters := c.integers("clusters", known, rows)
		s.spell = func(m *graph.Sparse, known int32) { m.Add(clusters[known], 1) }
	} else {
		require(rows == known, "clusters")
	}
	if readsDegrees(e.network) {
		s.degrees = c.degrees(known)
	}
	s.tables = tablesOf(e.virtualMessages(c, rows))
	return s
}

func (e *engine) virtualMessages(c contents, rows int) []dense.Matrix {
	b, config := e.network.NewBatch(), e.network.Config()
	left, right := c.factors("adjacency", rows, rows)
	b.Plan.BuildFixed(config.Layers, left, right)
	mixes, basis := c.factors("features", rows, config.Nodes.Columns())
	e.network.Prepare(b, func(dst []float32, node int32) {
		clear(dst)
		cols, coef := mixes.Row(int(node))
		for i, col := range cols {
			if basis == nil {
				dst[col] = coef[i]
				continue
			}
			_, direction := basis.Row(int(col))
			for j, x := range direction {
				dst[j] += coef[i] * x
			}
		}
	}, false)
	return e.network.Messages(b)
}
