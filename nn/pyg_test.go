package nn

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu"
	"github.com/graphfold/graphfold/internal/backend/cpu/kernel"
	"github.com/graphfold/graphfold/internal/gputest"
	"github.com/graphfold/graphfold/internal/tensorfile"
)

// fixture is a file from one of the scripts in testdata.
type fixture map[string]Tensor

func (f fixture) weights(prefix string) Weights {
	w := Weights{}
	for name, tensor := range f {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			w[rest] = tensor
		}
	}
	return w
}

// features reads rows that begin with one code for each size.
func (f fixture) features(name string, sizes ...int) (graph.Features, []int32, Encoding) {
	table, encoding := f[name], FullEncoding(sizes)
	cols := table.Shape[1]
	for range cols - len(sizes) {
		encoding.Mean, encoding.Deviation = append(encoding.Mean, 0), append(encoding.Deviation, 1)
	}
	interner, kinds := graph.NewInterner(len(sizes), cols-len(sizes)), []int32{}
	for i := range table.Shape[0] {
		row := table.Data[i*cols:][:cols]
		kinds = append(kinds, interner.Kind([]int32{int32(row[0]), int32(row[1])}, row[len(sizes):]))
	}
	return interner.Features(), kinds, encoding
}

func (f fixture) graphs(a Architecture) (*graph.Set, Config) {
	nodeFeatures, nodeKinds, nodes := f.features("data.node_features", 4, 3)
	edgeFeatures, edgeKinds, edges := f.features("data.edge_features", 3, 2)
	set, ends := graph.NewSet(nodeFeatures, edgeFeatures), f["data.edge_index"].Data
	for g, size := range f["data.nodes"].Data {
		var list []graph.Edge
		for range int(f["data.edges"].Data[g]) {
			list = append(list, graph.Edge{From: int32(ends[0]), To: int32(ends[1]), Kind: edgeKinds[0]})
			ends, edgeKinds = ends[2:], edgeKinds[1:]
		}
		set.Append(nodeKinds[:int(size)], list)
		nodeKinds = nodeKinds[int(size):]
	}
	a.Layers, a.Width, a.EdgeWidth = 3, 12, 5
	return set, Config{
		Architecture: a.Completed(),
		Nodes:        nodes, Edges: edges, Outputs: f["start.head.bias"].Shape[1],
	}
}

// driftsOnNoise names the biases before a batch norm, whose gradient in PyTorch is
// rounding noise that Adam magnifies, and the running means that they shift.
func driftsOnNoise(name string) bool {
	return strings.HasSuffix(name, "expand.bias") || strings.HasSuffix(name, "contract.bias") || strings.HasSuffix(name, ".mean")
}

// recorded is how a fixture was made.
type recorded struct {
	Architecture
	loss  Loss
	decay float64
}

func TestMatchesPyG(t *testing.T) {
	for task, c := range map[string]recorded{
		"gin_binary":     {Architecture{Model: "gin"}, BinaryCrossEntropy, 0},
		"gin_multiclass": {Architecture{Model: "gin"}, CrossEntropy, 0},
		"gin_regression": {Architecture{Model: "gin"}, SquaredError, 0},
		"cos_gin":        {Architecture{Model: "gin", Form: COS, VirtualNode: true, Residual: true}, BinaryCrossEntropy, 0.05},
		"cos_sage":       {Architecture{Model: "sage", Form: COS, Residual: true, Slope: 0.2}, SquaredError, 0.05},
		"cos_gcn":        {Architecture{Model: "gcn", Form: COS, VirtualNode: true, Residual: true, Slope: 0.2}, CrossEntropy, 0.05},
		"cos_gat":        {Architecture{Model: "gat", Form: COS, VirtualNode: true, Residual: true, Heads: 2}, SquaredError, 0.05},
		"ogb_gin":        {Architecture{Model: "gin", VirtualNode: true, Pooling: SumPooling}, BinaryCrossEntropy, 0.05},
		"ogb_gcn":        {Architecture{Model: "gcn", VirtualNode: true, Residual: true}, SquaredError, 0.05},
		"pyg_gin":        {Architecture{Model: "gin", Form: PyG, Residual: true}, CrossEntropy, 0.05},
		"pyg_gcn":        {Architecture{Model: "gcn", Form: PyG, Pooling: MaxPooling}, BinaryCrossEntropy, 0.05},
		"pyg_sage":       {Architecture{Model: "sage", Form: PyG, VirtualNode: true, Pooling: MaxPooling}, CrossEntropy, 0.05},
		"pyg_gat":        {Architecture{Model: "gat", Form: PyG, Heads: 3}, SquaredError, 0.05},
	} {
		file, err := tensorfile.ReadForeign("testdata/pyg_" + task + ".safetensors")
		if err != nil {
			t.Fatal(err)
		}
		for _, mode := range []fold.Mode{fold.Exact, fold.Off} {
			for _, kernels := range kernel.Usable() {
				t.Run(task+"/"+mode.String()+"/"+kernels.Name, func(t *testing.T) {
					matchFixture(t, file.Tensors, c, cpu.NewWithKernels(2, kernels), mode)
				})
			}
			t.Run(task+"/"+mode.String()+"/GPU", func(t *testing.T) {
				matchFixture(t, file.Tensors, c, gputest.Open(t, backend.F32), mode)
			})
		}
	}
}

func matchFixture(t *testing.T, f fixture, c recorded, device backend.Backend, mode fold.Mode) {
	defer device.Close()
	set, config := f.graphs(c.Architecture)
	if err := config.Check(f.weights("start.")); err != nil {
		t.Fatal(err)
	}
	network := New(device, config, f.weights("start."))
	batch := batchOf(network, set, mode, set.All())
	if rows := batch.Plan.Rows(); mode == fold.Exact && rows >= config.Layers*batch.Plan.Nodes {
		t.Fatalf("the fixture does not fold: %d rows", rows)
	}
	const tolerance = 1e-4 // float32 against float64, through three normalised layers
	near(t, "inference", infer(network, batch), f["eval_output"].Data, tolerance)
	near(t, "training outputs", trainingOutputs(network, batch), f["train_output"].Data, tolerance)
	network.SetWeights(f.weights("start."))

	learner := NewLearner(network, c.loss, 0.01)
	learner.Decay = c.decay
	for step := range 5 {
		learner.Step(batch, f["data.labels"].Data)
		if step == 0 {
			got := gradients(learner)
			for name, want := range f.weights("grad.") {
				near(t, "gradient of "+name, got[name].Data, want.Data, tolerance)
			}
		}
	}
	near(t, "losses", learner.Losses(), f["losses"].Data, tolerance)
	got := Weights{}
	network.CopyWeights(got)
	for name, want := range f.weights("end.") {
		if c.decay > 0 || !driftsOnNoise(name) {
			near(t, name+" after five steps", got[name].Data, want.Data, 1e-4) // 1% of one step
		}
	}
}

// gap returns the largest difference as a share of the largest wanted value, or of 1 if that is less.
func gap(got, want []float32) float64 {
	difference, largest := 0.0, 1.0
	for i, x := range want {
		difference, largest = max(difference, math.Abs(float64(got[i]-x))), max(largest, math.Abs(float64(x)))
	}
	return difference / largest
}

func near(t *testing.T, what string, got, want []float32, share float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d values, want %d", what, len(got), len(want))
	}
	if off := gap(got, want); !(off <= share) {
		t.Errorf("%s: off by %.2g of the largest value, which is more than %.2g", what, off, share)
	}
}

func batchOf(n *Network, set *graph.Set, mode fold.Mode, graphs []int32) (only *Batch) {
	for only = range n.NewFeed(set, mode, true).Batches(slices.Values([]Order{{Graphs: graphs, Seed: 1, Masks: 7}})) {
	}
	return only
}

func infer(n *Network, b *Batch) []float32 {
	outputs := make([]float32, len(b.Graphs)*n.config.Outputs)
	n.Infer(outputs, b)
	return outputs
}

// trainingOutputs moves the running statistics, as any training pass does.
func trainingOutputs(n *Network, b *Batch) []float32 {
	outputs := make([]float32, len(b.Graphs)*n.config.Outputs)
	n.tape.BeginTraining(0)
	n.download(outputs, n.forward(b), len(b.Graphs))
	return outputs
}

func gradients(l *Learner) Weights {
	w := Weights{}
	l.network.params.download(l.network.device, w, l.grads)
	return w
}
