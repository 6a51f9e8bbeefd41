package kmeans

import (
	"slices"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/dense"
)

// finder searches for each row's centre with one product and a largest cell: 2·x·c − |c|²,
// less the centre's bits at the row's price if the rows have a last column that holds that.
type finder struct {
	space       *dense.Space
	table, bias dense.Matrix
	found       []float32
}

// chunkCells bounds the scores that a GPU stores at once.
const chunkCells = 1 << 26

func newFinder(space *dense.Space, cols, most int) finder {
	return finder{space: space, table: space.New(cols, most), bias: space.New(1, most)}
}

func (f *finder) close() { dense.Free(f.table, f.bias) }

func (f *finder) set(centres []float32, dims int, bits []float32) {
	k, cols := len(centres)/dims, f.table.Rows
	// The zero rows that must follow a weight are uploaded too, since its width changes.
	table, bias := make([]float32, backend.Pad(cols)*k), make([]float32, k)
	for j := range k {
		centre := centres[j*dims:][:dims]
		for i, x := range centre {
			table[i*k+j] = 2 * x
		}
		if bias[j] = -squaredNorm(centre); dims < cols {
			table[dims*k+j] = -bits[j]
		}
	}
	f.table.Rows, f.table.Cols, f.bias.Cols = backend.Pad(cols), k, k
	f.space.Set(f.table, table)
	f.space.Set(f.bias, bias)
	f.table.Rows = cols
}

// find returns each row's score and centre, until the next call.
func (f *finder) find(x dense.Matrix) []float32 {
	k := f.table.Cols
	f.found = slices.Grow(f.found[:0], 2*x.Rows)[:2*x.Rows]
	for first, rows := 0, max(chunkCells/k, 1); first < x.Rows; first += rows {
		f.space.Largest(f.found[2*first:], &backend.Product{X: x.Window(first, min(rows, x.Rows-first)), Weight: f.table, Bias: f.bias})
	}
	for i := range x.Rows {
		f.found[2*i+1] = min(f.found[2*i+1], float32(k-1))
	}
	return f.found
}
