package kmeans

import (
	"math"
	"slices"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/dense"
	"github.com/graphfold/graphfold/internal/ranks"
)

// Coder clusters rows for the least weighted squared error plus Price times the bits that it takes to
// say where each belongs. A light row then takes a common, short code, and a heavy one the nearest.
type Coder struct {
	Space      *dense.Space
	Dims       int
	Weights    []float32
	Price      float64
	CentreBits float64 // to store one
	Most       int     // clusters
}

func (c Coder) solver(rows []float32, seed uint64) *solver {
	priced := make([]float32, 0, len(c.Weights)*(c.Dims+1))
	for i, weight := range c.Weights {
		priced = append(append(priced, rows[i*c.Dims:][:c.Dims]...), float32(c.Price)/weight)
	}
	return newSolver(c.Space, c.Space.Set(c.Space.New(len(c.Weights), c.Dims+1), priced), c.Dims, c.Weights, c.Most, seed)
}

// Fit adds clusters for as long as they repay their bits.
func (c Coder) Fit(rows []float32, seed uint64) Clusters {
	s := c.solver(rows, seed)
	defer dense.Free(s.x)
	defer s.close()
	s.Count = 1
	s.update()
	var best Clusters
	least := math.Inf(1)
	const steps, patience, mostRounds = 3, 2, 24
	for round, failures := 0, 0; round < mostRounds && failures < patience; round++ {
		cost, full := 0.0, s.Count > c.Most*15/16
		for range steps {
			cost = s.step()
		}
		cost += c.Price * c.CentreBits * float64(s.Count)
		for _, j := range s.Of {
			cost += c.Price * float64(s.bits[j])
		}
		if failures++; cost < least || round == 0 {
			best, least, failures = Clusters{Count: s.Count, Of: slices.Clone(s.Of), Centres: slices.Clone(s.Centres)}, cost, 0
		}
		if full || s.split(min(c.Most-s.Count, s.Count), 0) == 0 {
			break
		}
	}
	return best
}

// Refit takes a few steps from clusters that were fitted to other rows.
func (c Coder) Refit(rows []float32, from Clusters) Clusters {
	s := c.solver(rows, 0)
	defer dense.Free(s.x)
	defer s.close()
	s.Count, s.Of = from.Count, from.Of
	s.update()
	s.step()
	s.step()
	return s.Clusters
}

// Encode takes stages that were fitted to a sample, each to what those before had left, and gives
// them the codes of all x's rows instead. Those have the weights, and only their first Dims cells count.
func (c Coder) Encode(stages []Clusters, x dense.Matrix, weights []float32) {
	const rowsAtOnce = 1 << 14
	finders, words, codes := make([]finder, len(stages)), make([]dense.Matrix, len(stages)), make([][]int32, len(stages))
	for i, stage := range stages {
		finders[i], words[i] = newFinder(c.Space, c.Dims+1, stage.Count), c.Space.Set(c.Space.New(stage.Count, c.Dims), stage.Centres)
		defer dense.Free(words[i])
		defer finders[i].close()
		finders[i].set(stage.Centres, c.Dims, stage.bits())
	}
	room, priceRoom := c.Space.New(rowsAtOnce, c.Dims+1), c.Space.New(rowsAtOnce, 1)
	defer dense.Free(room, priceRoom)
	minus := slices.Repeat([]float32{-1}, rowsAtOnce)
	for first, end := c.Space.Ranks.Shard().Span(x.Rows); first < end; first += rowsAtOnce {
		prices := make([]float32, min(rowsAtOnce, end-first))
		for i := range prices {
			prices[i] = float32(c.Price) / weights[first+i]
		}
		rows := len(prices)
		left := c.Space.Store(room.Window(0, rows), dense.Join([]backend.Rows{&backend.Shift{X: x.Window(first, rows), Cols: c.Dims}, c.Space.Set(priceRoom.Window(0, rows), prices)}))
		for i, stage := range stages {
			for found := range slices.Chunk(finders[i].find(left), 2) {
				codes[i] = append(codes[i], int32(found[1]))
			}
			if i < len(stages)-1 {
				c.Space.Add(left, &backend.Shift{X: c.Space.Gather(graph.Picks(stage.Count, codes[i][len(codes[i])-rows:], minus[:rows]), words[i]), Cols: left.Cols})
			}
		}
	}
	for i := range stages {
		stages[i].Of, stages[i].Distance = ranks.Concat(c.Space.Ranks, codes[i]), nil
	}
}
