// Package kmeans clusters weighted rows on a device.
//
// It starts from one cluster and splits the costliest, with a step of Lloyd's after each round. That
// costs a few steps in all, where k-means++ reads every row once for each centre. The same splits repair empty clusters.
package kmeans

import (
	"context"
	"math"
	"slices"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/dense"
)

// Clusters is a partition of rows, with none empty.
type Clusters struct {
	Count    int
	Of       []int32   // each row's cluster
	Centres  []float32 // Count × the rows' length: the weighted means
	Distance []float32 // each row's, squared, from where its centre lay when the row was assigned
}

// Sizes returns the number of rows in each cluster.
func (c *Clusters) Sizes() []int {
	sizes := make([]int, c.Count)
	for _, j := range c.Of {
		sizes[j]++
	}
	return sizes
}

// bits returns the length of each cluster's code.
func (c *Clusters) bits() (bits []float32) {
	for _, size := range c.Sizes() {
		bits = append(bits, float32(math.Log2(float64(len(c.Of))/float64(size))))
	}
	return bits
}

// Weights returns each cluster's summed weight.
func (c *Clusters) Weights(weights []float32) []float64 {
	totals := make([]float64, c.Count)
	for i, j := range c.Of {
		totals[j] += float64(weights[i])
	}
	return totals
}

// Means returns the clusters × rows matrix that takes weighted means.
func (c *Clusters) Means(weights []float32) *graph.Sparse {
	totals, shares := c.Weights(weights), make([]float32, len(weights))
	for i, j := range c.Of {
		shares[i] = float32(float64(weights[i]) / totals[j])
	}
	return graph.Picks(c.Count, c.Of, shares).Transposed()
}

// SortBySize numbers the clusters from the largest down, and drops any empty ones.
func (c *Clusters) SortBySize() {
	sizes, order, dims := c.Sizes(), graph.Numbers(c.Count), len(c.Centres)/c.Count
	slices.SortStableFunc(order, func(a, b int32) int { return sizes[b] - sizes[a] })
	place, centres := graph.Places(c.Count, order), c.Centres
	for i, j := range c.Of {
		c.Of[i] = place[j]
	}
	c.Centres, c.Count = nil, 0
	for _, j := range order {
		if sizes[j] > 0 {
			c.Centres, c.Count = append(c.Centres, centres[int(j)*dims:][:dims]...), c.Count+1
		}
	}
}

// dropEmpty closes the gaps that empty clusters leave. Centres is then stale.
func (c *Clusters) dropEmpty() {
	sizes := c.Sizes()
	used := slices.DeleteFunc(graph.Numbers(c.Count), func(j int32) bool { return sizes[j] == 0 })
	if len(used) < c.Count {
		place := graph.Places(c.Count, used)
		for i, j := range c.Of {
			c.Of[i] = place[j]
		}
		c.Count = len(used)
	}
}

// Beyond mostAtOnce clusters, the rows are first cut into groups that have about inGroup each.
const mostAtOnce, inGroup = 2048, 512

// Fit returns at most k clusters of x's rows, whose weights are positive. It returns fewer
// only if there are too few distinct rows. If ctx ends, it returns what it has.
func Fit(ctx context.Context, space *dense.Space, x dense.Matrix, weights []float32, k int, seed uint64) Clusters {
	switch {
	case k >= x.Rows:
		return Clusters{x.Rows, graph.Numbers(x.Rows), space.Read(x), make([]float32, x.Rows)}
	case k > mostAtOnce:
		return fitInGroups(ctx, space, x, weights, k, seed)
	}
	s := newSolver(space, x, x.Cols, weights, k, seed)
	defer s.close()
	s.Count = 1
	s.update()
	const mostRounds, cheap = 200, 1 << 30
	// Small problems can afford to settle further, and between splits too.
	settled, between := 7e-4, 0
	if x.Rows*x.Cols*k < cheap {
		settled, between = 2e-4, 2
	}
	cost := s.step()
	for round := 0; round < mostRounds && ctx.Err() == nil; round++ {
		parted, before := s.split(min(k-s.Count, (s.Count+1)/2), 0.5), cost
		for range between * min(parted, 1) {
			s.step()
		}
		if cost = s.step(); parted == 0 && before-cost <= settled*cost {
			break
		}
	}
	return s.Clusters
}

func fitInGroups(ctx context.Context, space *dense.Space, x dense.Matrix, weights []float32, k int, seed uint64) Clusters {
	groups := Fit(ctx, space, x, weights, k/inGroup, seed)
	members := graph.Picks(groups.Count, groups.Of, weights).Transposed()
	all := Clusters{Of: make([]int32, x.Rows), Distance: make([]float32, x.Rows)}
	for g, share := range groups.shareOut(k, weights) {
		rows, theirWeights := members.Row(g)
		part := space.Compute(space.Gather(graph.Picks(x.Rows, rows, nil), x))
		c := Fit(ctx, space, part, theirWeights, share, seed+uint64(g))
		dense.Free(part)
		for i, row := range rows {
			all.Of[row], all.Distance[row] = int32(all.Count)+c.Of[i], c.Distance[i]
		}
		all.Count, all.Centres = all.Count+c.Count, append(all.Centres, c.Centres...)
	}
	return all
}

// shareOut divides k clusters among c's by their costs. None gets all, so that splitting it again ends.
func (c *Clusters) shareOut(k int, weights []float32) []int {
	costs, sizes, shares := make([]float64, c.Count), c.Sizes(), slices.Repeat([]int{1}, c.Count)
	for i, j := range c.Of {
		costs[j] += float64(weights[i] * c.Distance[i])
	}
	for left := k - c.Count; left > 0 && c.Count > 1; left-- {
		best := -1
		for j, cost := range costs {
			if shares[j] < sizes[j] && (best < 0 || cost/float64(shares[j]) > costs[best]/float64(shares[best])) {
				best = j
			}
		}
		shares[best]++
	}
	return shares
}
