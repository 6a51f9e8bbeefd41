package nodes

import (
	"math/rand/v2"
	"testing"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/gputest"
	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/nn"
)

// words has rare marks and counts, a count with an extreme value, and a date that lies far from zero.
func words() *dataset.Nodes {
	const count, width = 100, 300
	data, rng := nodetest.Communities(1, count, width, true), rand.New(rand.NewPCG(1, 1))
	clear(data.Features)
	for v := range count {
		row := data.Features[v*width:][:width]
		for range 3 {
			row[rng.IntN(width/2)] = 1
			row[width/2+rng.IntN(width/2)] = float32(1 + rng.IntN(5))
		}
		row[0], row[1] = float32(20270101+2*rng.IntN(8)), float32(rng.IntN(4))
	}
	data.Features[1] = 1e9
	return data
}

func TestSparseFeaturesGiveTheReferencesOutputs(t *testing.T) {
	data := words()
	for _, kind := range nodetest.KindsAndVariants {
		g := unsettled(data, nodetest.Settings(kind))
		if !g.Sparse() || len(g.Model.Network.Nodes.Tails) == 0 {
			t.Fatal("the features should be sparse, and have a tail")
		}
		n, want := network(t, g.Model), referenceOutputs(g.Model, data)
		nodetest.Near(t, kind, Outputs(n, g.Whole().Batch(n, graph.Numbers(100), false)), want, 1e-5)
		nodetest.Near(t, kind+", one node", Outputs(n, g.Whole().Batch(n, []int32{50}, false)), want[50*4:51*4], 1e-5)
	}
	if unsettled(nodetest.Communities(1, 100, 300, false), nodetest.Settings("gcn")).Sparse() {
		t.Error("dense features were taken for sparse")
	}
}

func TestSparseFeaturesGiveTheDenseGradients(t *testing.T) {
	for name, open := range map[string]func(*testing.T, *Graph) *nn.Network{
		"cpu": func(t *testing.T, g *Graph) *nn.Network { return network(t, g.Model) },
		"gpu": func(t *testing.T, g *Graph) *nn.Network {
			device := gputest.Open(t, backend.F32)
			t.Cleanup(device.Close)
			return nn.New(device, g.Model.Network, g.Model.Weights)
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, kind := range nodetest.Kinds {
				s := nodetest.Settings(kind)
				s.Dropout = 0
				g, dense := unsettled(words(), s), unsettled(words(), s)
				dense.sparse = func() *nn.SparseFeatures { return nil }
				for _, fanout := range [][]int{nil, {3, 2}} {
					_, got := step(g, open(t, g), fanout)
					_, want := step(dense, network(t, g.Model), fanout)
					for name := range want {
						nodetest.Near(t, kind+" "+name, got[name].Data, want[name].Data, 1e-4)
					}
				}
			}
		})
	}
}
