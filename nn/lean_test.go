package nn

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/gputest"
)

// leanTrial has the form Lean with each model and option in turn, but for every fifth, which has another form with BothPooling.
func leanTrial(seed uint64, graphs int, a Architecture) trial {
	a.Form, a.Model, a.Pooling = Lean, Models[seed%3], []Pooling{BothPooling, MeanPooling, BothPooling, SumPooling, BothPooling, MaxPooling, BothPooling}[seed%7]
	a.Residual, a.VirtualNode = seed%4 != 3, seed%8 == 6
	if seed%5 == 4 {
		a = variant(seed/5*7, a)
		a.Pooling = BothPooling
	}
	tr := randomTrial(seed, graphs, a)
	if seed%2 == 1 {
		return tr.described()
	}
	return tr
}

func TestLeanNetworksFoldExactly(t *testing.T) {
	for seed := range uint64(100) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			tr := leanTrial(seed, 4+int(seed%13), Architecture{Layers: 1 + int(seed/2%4), Width: 5 + int(seed%30), Dropout: float64(seed/3%2) / 4})
			tr.folded("off").expectSame(t, tr.run(2), 2e-5)
		})
	}
}

func TestLeanGradientsMatchDifferences(t *testing.T) {
	for seed := range uint64(20) {
		tr := leanTrial(seed, 40, Architecture{Layers: 2, Width: 16, Dropout: 0.3, NodeDropout: seed%3 == 1})
		// As they start, the layers' gradients would be too small to measure.
		tr = tr.with(func(_ string, _ int, weight float32) float32 { return 2 * weight })
		tr.folded([]string{"exact", "off", "1", "random:0.5"}[seed/2%4]).expectTrueGradients(t)
	}
}

func TestALimitChangesNoBitOfALeanNetwork(t *testing.T) {
	for seed := range uint64(15) {
		leanTrial(seed, 30, Architecture{Layers: 6, Width: 24, Dropout: 0.3}).expectSameWithinLimits(t)
	}
}

func TestLeanNetworksOnTheGPU(t *testing.T) {
	for seed := range uint64(20) {
		tr := leanTrial(seed, 4+int(seed%13), Architecture{Layers: 1 + int(seed/2%4), Width: 5 + int(seed*7%140)})
		tr.expectSame(t, tr.runOn(gputest.Open(t, backend.F32)), 2e-5)
	}
	leanTrial(0, 60, Architecture{Layers: 3, Width: 40}).expectClose(t)
}

func TestALeanGINFollowsItsDefinition(t *testing.T) {
	for seed := range uint64(12) {
		tr := randomTrial(seed, 6, Architecture{Model: "gin", Form: Lean, Layers: 2, Width: 7, Residual: true, Pooling: BothPooling})
		var want []float32
		for _, g := range tr.graphs {
			want = append(want, tr.leanByDefinition(int(g))...)
		}
		near(t, "outputs", tr.run(1).inferred, want, 1e-5)
	}
}

// leanByDefinition infers for one graph, node by node, with no plan, tape or backend.
func (tr trial) leanByDefinition(g int) []float32 {
	set, c, w := tr.set, tr.config, tr.weights
	add := func(sum []float32, factor float32, x []float32) []float32 {
		sum = slices.Clone(sum)
		for i := range sum {
			sum[i] += factor * x[i]
		}
		return sum
	}
	zero := make([]float32, c.Width)
	addProduct := func(sum, x []float32, weight string) []float32 {
		for i, cell := range x {
			sum = add(sum, cell, w[weight].Data[i*len(sum):])
		}
		return sum
	}
	linear := func(x []float32, name string) []float32 { return addProduct(w[name+".bias"].Data, x, name+".weight") }
	relu := func(x []float32) (y []float32) {
		for _, cell := range x {
			y = append(y, max(cell, 0))
		}
		return y
	}
	embed := func(name string, e Encoding, f *graph.Features, kind int32) []float32 {
		var x encoded
		e.encode(&x, f, []int32{kind}, false)
		sum := zero
		for entry, row := range x.sparse.Index {
			sum = add(sum, x.sparse.Coef[entry], w[name+".table"].Data[int(row)*c.Width:])
		}
		return sum
	}

	var h [][]float32
	for _, kind := range set.NodeKinds(g) {
		h = append(h, embed("nodes", c.Nodes, &set.NodeFeatures, kind))
	}
	for layer := range c.Layers {
		name, next := fmt.Sprint("layers.", layer), [][]float32{}
		for v, own := range h {
			received, in := zero, set.InStart[int(set.NodeStart[g])+v:]
			for e := in[0]; e < in[1]; e++ {
				message := h[set.Source[e]]
				if c.Edges.Columns() > 0 {
					message = relu(add(message, 1, embed(name+".edges", c.Edges, &set.EdgeFeatures, set.EdgeKind[e])))
				}
				received = add(received, 1, message)
			}
			inner := addProduct(addProduct(zero, own, name+".expand.own"), received, name+".expand.senders")
			for i, x := range inner {
				norm := func(part string) float32 { return w[name+".expand_norm."+part].Data[i] }
				inner[i] = (x-norm("mean"))/float32(math.Sqrt(float64(norm("variance"))+1e-5))*norm("weight") + norm("bias")
			}
			next = append(next, add(own, 1, linear(relu(inner), name+".contract")))
		}
		h = next
	}
	mean, sum := zero, zero
	for _, row := range h {
		mean, sum = add(mean, 1/float32(len(h)), row), add(sum, 1.0/20, row)
	}
	return linear(relu(linear(slices.Concat(mean, sum), "hidden")), "head")
}
