package kmeans

import (
	"math"
	"slices"

	"github.com/graphfold/graphfold/internal/dense"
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
