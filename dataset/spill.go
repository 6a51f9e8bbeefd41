package dataset

import (
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/cache"
)

// mostInternedBytes bounds the distinct rows of floats that are held to look later rows up in. Tests lower it.
var mostInternedBytes = 256 << 20

func isFull(rows, columns int) bool {
	const slotBytes = 16
	return rows*(4*columns+slotBytes) >= mostInternedBytes
}

// spill continues a full interner's table. Each row that is not among those first ones gets a kind of its own.
type spill struct {
	floats *cache.Array[float32]
	kinds  int32
	first  *graph.Interner // nil if rows repeat too seldom to be worth looking up
}

func newSpill(floats *cache.Array[float32], full *graph.Interner, rowsRead int) *spill {
	table := full.Features()
	s := &spill{floats: floats, kinds: int32(table.Kinds)}
	if rowsRead-table.Kinds >= rowsRead/16 {
		s.first = full
	}
	for kind := range table.Kinds {
		_, row := table.Row(kind)
		_ = floats.Append(row...) // the next row reports it
	}
	return s
}

func (s *spill) kind(row []float32) (int32, error) {
	if s.first != nil {
		if kind, found := s.first.Find(nil, row); found {
			return kind, nil
		}
	}
	for i := range row {
		row[i] += 0 // -0 becomes 0, as in the interner
	}
	s.kinds++
	return s.kinds - 1, s.floats.Append(row...)
}
