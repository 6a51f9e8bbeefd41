package kmeans

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/dense"
	"github.com/graphfold/graphfold/internal/ranks"
)

// solver takes Lloyd's steps.
type solver struct {
	Clusters
	x       dense.Matrix
	dims    int
	weights []float32
	norms   []float32 // of the rows, squared
	prices  []float32 // optional: what a bit costs each row, in squared distance
	bits    []float32 // of each centre's code
	rng     *rand.Rand

	finder
}

func newSolver(space *dense.Space, x dense.Matrix, dims int, weights []float32, most int, seed uint64) *solver {
	s := &solver{
		x: x, dims: dims, weights: weights, rng: rand.New(rand.NewPCG(seed, 0)),
		finder: newFinder(space, x.Cols, most), norms: make([]float32, 0, x.Rows),
	}
	s.Of, s.Distance = make([]int32, x.Rows), make([]float32, x.Rows)
	const rowsAtOnce = 256
	for first := 0; first < x.Rows; first += rowsAtOnce {
		for row := range slices.Chunk(space.Read(x.Window(first, min(rowsAtOnce, x.Rows-first))), x.Cols) {
			if s.norms = append(s.norms, squaredNorm(row[:dims])); dims < x.Cols {
				s.prices = append(s.prices, row[dims])
			}
		}
	}
	return s
}

func squaredNorm(v []float32) float32 {
	var even, odd float32
	for i := 1; i < len(v); i += 2 {
		even, odd = even+v[i-1]*v[i-1], odd+v[i]*v[i]
	}
	if len(v)%2 == 1 {
		even += v[len(v)-1] * v[len(v)-1]
	}
	return even + odd
}

func (s *solver) centre(j int) []float32 { return s.Centres[j*s.dims:][:s.dims] }

// assign sets Of and Distance, and returns the weighted sum of the distances.
func (s *solver) assign() (cost float64) {
	s.set(s.Centres, s.dims, s.bits)
	first, end := s.space.Ranks.Shard().Span(s.x.Rows)
	found := ranks.Concat(s.space.Ranks, s.find(s.x.Window(first, end-first)))
	for i := range s.Of {
		score, j := found[2*i], int32(found[2*i+1])
		if s.prices != nil {
			score += s.prices[i] * s.bits[j]
		}
		s.Of[i], s.Distance[i] = j, max(s.norms[i]-score, 0)
		cost += float64(s.weights[i] * s.Distance[i])
	}
	return cost
}

// update drops the empty clusters, and moves the others' centres to their means.
func (s *solver) update() {
	s.dropEmpty()
	s.Centres = s.Centres[:0]
	for mean := range slices.Chunk(s.space.Read(s.space.Gather(s.Means(s.weights), s.x)), s.x.Cols) {
		s.Centres = append(s.Centres, mean[:s.dims]...)
	}
	s.bits = s.Clusters.bits()
}

// split parts up to so many of the costliest clusters, each along the way to a member that is drawn by its cost.
// It passes over those that cost less than a share of the mean.
func (s *solver) split(most int, share float64) (parted int) {
	costs, drawn := make([]float64, s.Count), make([]int32, s.Count)
	for i, j := range s.Of {
		const rounding = 1e-5 // of a distance, as a share of the row's norm
		if s.Distance[i] > rounding*s.norms[i] {
			cost := float64(s.weights[i] * s.Distance[i])
			if costs[j] += cost; s.rng.Float64()*costs[j] <= cost {
				drawn[j] = int32(i)
			}
		}
	}
	sizes, least := s.Sizes(), 0.0
	for _, cost := range costs {
		least += share * cost / float64(s.Count)
	}
	chosen := slices.DeleteFunc(graph.Numbers(s.Count), func(j int32) bool { return costs[j] <= least || sizes[j] < 2 })
	slices.SortStableFunc(chosen, func(a, b int32) int { return cmp.Compare(costs[b], costs[a]) })
	if chosen = chosen[:min(most, len(chosen))]; len(chosen) == 0 {
		return 0
	}
	members := make([]int32, len(chosen))
	for i, j := range chosen {
		members[i] = drawn[j]
	}
	rows := s.space.Read(s.space.Gather(graph.Picks(s.x.Rows, members, nil), s.x))
	for i, j := range chosen {
		const apart = 0.05
		s.Centres = append(s.Centres, s.centre(int(j))...)
		old, fresh := s.centre(int(j)), s.centre(s.Count+i)
		for d := range old {
			step := apart * (rows[i*s.x.Cols+d] - old[d])
			old[d], fresh[d] = old[d]-step, fresh[d]+step
		}
		s.bits = append(s.bits, s.bits[j])
	}
	s.Count += len(chosen)
	return len(chosen)
}

// step returns the cost before the centres moved.
func (s *solver) step() float64 {
	cost := s.assign()
	s.update()
	return cost
}
