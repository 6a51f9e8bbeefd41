package fold

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/graphtest"
)

// Theorem 1 of Yao and Li: context sketching keeps the Dirichlet energy Tr(XᵀLX) of the
// features, where L = D − A, and so is an optimal coarsening. The trace is a sum over X's
// columns, so each trial takes one column: a random value for each kind of node.
func TestSketchingKeepsTheDirichletEnergy(t *testing.T) {
	var merged, rough, changedAtRandom int
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 2))
		set := graphtest.Random(rng, 2+rng.IntN(12))
		if seed%2 == 0 {
			set = undirected(set) // the paper's case, though its proof does not need it
		}
		feature := make([]float64, set.NodeFeatures.Kinds)
		for kind := range feature {
			feature[kind] = rng.NormFloat64()
		}
		var want, scale float64
		eachEdge(set, func(from, to int, _ int32) {
			u, v := feature[set.NodeKind[from]], feature[set.NodeKind[to]]
			want, scale = want+v*(v-u), scale+math.Abs(v*(v-u))
		})
		// Each term meets one coefficient, which was rounded to float32 twice.
		tolerance := 0x1p-22*scale + 1e-12

		for depth := range 5 {
			got, plan := coarseEnergy(t, set, fmt.Sprint(depth), feature)
			if !(math.Abs(got-want) <= tolerance) {
				t.Fatalf("seed %d, depth %d: the energy is %g, want %g", seed, depth, got, want)
			}
			if len(plan.InputCount) < plan.Nodes && scale > 0 {
				merged++
			}
		}
		if scale > 0 {
			rough++
			if got, _ := coarseEnergy(t, set, "random:0.5", feature); math.Abs(got-want) > tolerance {
				changedAtRandom++
			}
		}
	}
	// Without these, any merging or none would pass.
	if merged < 300 || changedAtRandom < rough*9/10 {
		t.Errorf("%d sketches merged nodes, and random groups changed %d of %d energies", merged, changedAtRandom, rough)
	}
}

// coarseEnergy reads the paper's coarsened graph off a plan: X̃ = PX is Input times the
// kinds' features, and Ã = CᵀAC is In before its division by the rows' counts.
func coarseEnergy(t *testing.T, set *graph.Set, how string, feature []float64) (energy float64, plan *Plan) {
	mode, err := ParseMode(how)
	if err != nil {
		t.Fatal(err)
	}
	plan = new(Plan)
	(&Builder{Set: set, Mode: mode, Needs: Needs{Layers: 1, NodeDropout: true}}).Build(plan, set.All(), 1)
	x, level := make([]float64, len(plan.InputCount)), plan.Levels[0]
	for at, share := range cells(plan.Input, nil) {
		x[at.row] += share * feature[plan.NodeKinds[at.col]]
	}
	for at, mean := range cells(&level.In, nil) {
		energy += mean * float64(level.Count[at.row]) * x[at.row] * (x[at.row] - x[at.col])
	}
	return energy, plan
}

// undirected returns the set with the reverse of each edge added.
func undirected(set *graph.Set) *graph.Set {
	both := graph.NewSet(set.NodeFeatures, set.EdgeFeatures)
	for g := range set.Len() {
		var edges []graph.Edge
		for v := range int32(set.Nodes(g)) {
			node := set.NodeStart[g] + int64(v)
			for e := set.InStart[node]; e < set.InStart[node+1]; e++ {
				u, kind := set.Source[e], set.EdgeKind[e]
				edges = append(edges, graph.Edge{From: u, To: v, Kind: kind}, graph.Edge{From: v, To: u, Kind: kind})
			}
		}
		both.Append(set.NodeKinds(g), edges)
	}
	return both
}
