package nn

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu"
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
	"github.com/graphfold/graphfold/internal/gputest"
	"github.com/graphfold/graphfold/internal/testenv"
)

// published reads a dataset, and returns its graphs in a seeded order.
func published(tb testing.TB, path string, a Architecture) (*dataset.Dataset, Config, []int32) {
	data, err := dataset.Read(tb.Context(), testenv.Data(tb, path), dataset.Options{})
	if err != nil {
		tb.Fatal(err)
	}
	graphs, config := data.Graphs.All(), Config{Architecture: a.Completed(), Outputs: 1}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(graphs), func(i, j int) { graphs[i], graphs[j] = graphs[j], graphs[i] })
	config.Nodes, config.Edges = Encodings(data.Graphs, graphs)
	return data, config, graphs
}

func BenchmarkTrain(b *testing.B) {
	for _, c := range []struct {
		name, data   string
		width, batch int
		precision    backend.Precision
	}{
		{"molhiv-256x512", "graphs/ogbg_molhiv", 256, 512, backend.F32},
		{"molhiv-256x512-bf16", "graphs/ogbg_molhiv", 256, 512, backend.BF16},
		{"molhiv-300x32", "graphs/ogbg_molhiv", 300, 32, backend.F32},
		{"molhiv-128x64", "graphs/ogbg_molhiv", 128, 64, backend.F32},
		{"dense-128x64", "tu/BZR_MD.zip", 128, 64, backend.F32},
	} {
		b.Run(c.name, func(b *testing.B) {
			data, config, graphs := published(b, c.data, Architecture{Model: "gin", Layers: 5, Width: c.width, Dropout: 0.5, NodeDropout: true})
			device := cpu.NewWithPrecision(0, kernel.Usable()[0], c.precision)
			defer device.Close()
			network := New(device, config, config.InitialWeights(0))
			learner, feed := NewLearner(network, BinaryCrossEntropy, 0.001), network.NewFeed(data.Graphs, fold.Exact, true)
			labels, step := make([]float32, c.batch), uint64(0)
			labels[0], graphs = 1, graphs[:min(len(graphs), 4096)/c.batch*c.batch]
			pass := func() {
				var orders []Order
				for list := range slices.Chunk(graphs, c.batch) {
					step++
					orders = append(orders, Order{Graphs: list, Masks: step})
				}
				for batch := range feed.Batches(slices.Values(orders)) {
					learner.Step(batch, labels)
					learner.Losses()
				}
			}
			pass()
			for b.Loop() {
				pass()
			}
			b.ReportMetric(float64(b.N*len(graphs))/b.Elapsed().Seconds(), "graphs/s")
		})
	}
}

// One builder's rate, times the cores, bounds a GPU's.
func BenchmarkBuildForAGPU(b *testing.B) {
	for _, size := range []int{512, 4096} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			data, config, graphs := published(b, "graphs/ogbg_molhiv", Architecture{Model: "gin", Layers: 5, Width: 16})
			device := gputest.Open(b, backend.F32)
			defer device.Close()
			feed := New(device, config, config.InitialWeights(0)).NewFeed(data.Graphs, fold.Exact, true)
			for b.Loop() {
				for list := range slices.Chunk(graphs, size) {
					if err := feed.build(feed.batches[0], Order{Graphs: list}); err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportMetric(float64(b.N*len(graphs))/b.Elapsed().Seconds(), "graphs/s")
		})
	}
}
