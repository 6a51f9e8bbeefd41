package sketch

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/model"
)

// Rows is what folding leaves of batches of one size.
type Rows struct {
	Batch int            `json:"batch"`
	Share []model.Number `json:"share"` // distinct colours over nodes, at each depth from 0
}

// mostEdgesAtOnce holds the unasked-for batch of all graphs to a few GB.
const mostEdgesAtOnce = 1 << 27

// RowsByBatch counts colours in batches of each size, cut from one shuffle of all graphs.
// It adds the batch of all graphs, unless they are too many to colour at once.
func RowsByBatch(ctx context.Context, set *graph.Set, batches []int, depth int, seed uint64) ([]Rows, error) {
	if err := checkDepth(depth); err != nil {
		return nil, err
	}
	graphs, sizes := set.All(), slices.Clone(batches)
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(graphs), func(i, j int) { graphs[i], graphs[j] = graphs[j], graphs[i] })
	if len(set.Source) <= mostEdgesAtOnce {
		sizes = append(sizes, len(graphs))
	}
	for i := range sizes {
		sizes[i] = max(1, min(sizes[i], len(graphs)))
	}
	slices.Sort(sizes)

	var table []Rows
	colourer := fold.Colourer{Set: set}
	for _, size := range slices.Compact(sizes) {
		share, nodes := make([]model.Number, depth+1), 0
		// A last, smaller batch would fold less than those asked about.
		for batch := range slices.Chunk(graphs[:len(graphs)/size*size], size) {
			if err := checkEdges(set, batch); err != nil {
				return nil, err
			}
			for d, colouring := range colourer.Depths(batch, depth) {
				if err := ctx.Err(); err != nil {
					return nil, err
				}
				share[d] += model.Number(colouring.Count)
				if d == 0 {
					nodes += len(colouring.Of)
				}
			}
		}
		for d := range share {
			share[d] /= model.Number(nodes)
		}
		table = append(table, Rows{size, share})
	}
	return table, nil
}
