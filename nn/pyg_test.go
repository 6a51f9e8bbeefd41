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

// fixture is a file from testdata/make_pyg_fixture.py.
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
	table, encoding := f[name], fullRange(sizes)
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

func (f fixture) graphs() (*graph.Set, Config) {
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
	return set, Config{
		Architecture: Architecture{Model: "gin", Layers: 3, Width: 12},
		Nodes:        nodes, Edges: edges, Outputs: f["start.head.bias"].Shape[1],
	}
}

// driftsOnNoise names the biases before a batch norm, whose gradient in PyTorch is
// rounding noise that Adam magnifies, and the running means that they shift.
func driftsOnNoise(name string) bool {
	return strings.HasSuffix(name, "expand.bias") || strings.HasSuffix(name, "contract.bias") || strings.HasSuffix(name, ".mean")
}

func TestMatchesPyG(t *testing.T) {
	for task, loss := range map[string]Loss{"binary": BinaryCrossEntropy, "multiclass": CrossEntropy, "regression": SquaredError} {
		file, err := tensorfile.ReadForeign("testdata/pyg_gin_" + task + ".safetensors")
		if err != nil {
			t.Fatal(err)
		}
		for _, mode := range []fold.Mode{fold.Exact, fold.Off} {
			for _, kernels := range kernel.Usable() {
				t.Run(task+"/"+mode.String()+"/"+kernels.Name, func(t *testing.T) {
					matchFixture(t, file.Tensors, loss, cpu.NewWithKernels(2, kernels), mode)
				})
			}
			t.Run(task+"/"+mode.String()+"/GPU", func(t *testing.T) {
				matchFixture(t, file.Tensors, loss, gputest.Open(t, backend.F32), mode)
			})
		}
	}
}

func matchFixture(t *testing.T, f fixture, loss Loss, device backend.Backend, mode fold.Mode) {
	defer device.Close()
	set, config := f.graphs()
	if err := config.Check(f.weights("start.")); err != nil {
		t.Fatal(err)
	}
	network := New(device, config, f.weights("start."))
	batch := batchOf(network, set, mode, set.All())
	if rows := batch.Plan.Rows(); mode == fold.Exact && rows >= config.Layers*batch.Plan.Nodes {
		t.Fatalf("the fixture does not fold: %d rows", rows)
	}
	const tolerance = 2e-5 // float32 against float64, through three normalised layers
	near(t, "inference", infer(network, batch), f["eval_output"].Data, tolerance)
	near(t, "training outputs", trainingOutputs(network, batch), f["train_output"].Data, tolerance)
	network.SetWeights(f.weights("start."))

	learner := NewLearner(network, loss, 0.01)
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
		if !driftsOnNoise(name) {
			near(t, name+" after five steps", got[name].Data, want.Data, 1e-4) // 1% of one step
		}
	}
}

// near compares to within a share of the largest wanted value, or of 1 if that is less.
func near(t *testing.T, what string, got, want []float32, share float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d values, want %d", what, len(got), len(want))
	}
	largest := 1.0
	for _, x := range want {
		largest = max(largest, math.Abs(float64(x)))
	}
	for i, x := range want {
		if !(math.Abs(float64(got[i]-x)) <= share*largest) {
			t.Errorf("%s: value %d is %g, want %g", what, i, got[i], x)
			return
		}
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
	n.tape.Download(outputs, n.forward(b))
	return outputs
}

func gradients(l *Learner) Weights {
	w := Weights{}
	l.network.params.download(l.network.device, w, l.grads)
	return w
}
