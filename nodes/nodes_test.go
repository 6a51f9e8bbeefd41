package nodes

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu"
	"github.com/graphfold/graphfold/internal/gputest"
	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

func network(t *testing.T, m *model.Model) *nn.Network {
	device := cpu.New(0)
	t.Cleanup(device.Close)
	return nn.New(device, m.Network, m.Weights)
}

func unsettled(data *dataset.Nodes, s model.Settings) *Graph {
	g := nodetest.Must(Untrained(data, s))
	nodetest.Unsettle(g.Model)
	return g
}

// The values are PyTorch Geometric's, for the features 1, 2, 4 and 8 and one layer whose weights are 1.
func TestLayersOnAPath(t *testing.T) {
	plain := map[string][]float32{"gcn": {1.316496, 2.707908, 2.816496}, "sage": {3, 4.5, 6}, "gat": {1.5, 2.333333, 3}, "gin": {3, 7, 6}}
	for name, c := range map[string]struct {
		from, to []int32
		directed bool
		differ   map[string][]float32
	}{
		"as given":   {from: []int32{0, 1}, to: []int32{1, 2}},
		"repeated":   {from: []int32{0, 0, 1, 1}, to: []int32{1, 1, 0, 2}},
		"loop, once": {from: []int32{0, 1, 1, 1}, to: []int32{1, 2, 1, 1}, differ: map[string][]float32{"sage": {3, 4.333333, 6}, "gin": {3, 9, 6}}},
		"directed": {[]int32{0, 1}, []int32{1, 2}, true,
			map[string][]float32{"gcn": {1, 1.707107, 3}, "sage": {1, 3, 6}, "gat": {1, 1.5, 3}, "gin": {1, 3, 6}}},
	} {
		for kind, want := range plain {
			if c.differ[kind] != nil {
				want = c.differ[kind]
			}
			data := &dataset.Nodes{Count: 4, Width: 1, Features: []float32{1, 2, 4, 8}, Edges: graph.EdgeList{From: c.from, To: c.to}}
			g := nodetest.Must(Bind(nodetest.Ones(kind, c.directed), data))
			n := network(t, g.Model)
			nodetest.Near(t, name+" "+kind, Outputs(n, g.Whole().Batch(n, graph.Numbers(4), false)), append(want, 8), 1e-6)
			for v, x := range append(want, 8) {
				nodetest.Near(t, name+" "+kind+" alone", Outputs(n, g.Whole().Batch(n, []int32{int32(v)}, false)), []float32{x}, 1e-6)
			}
		}
	}
}

func TestOutputsAreTheReferences(t *testing.T) {
	for _, kind := range nodetest.KindsAndVariants {
		// Narrow features are summed before their product, and wide ones after.
		for i, width := range []int{3, 70, 3, 70} {
			data, s := nodetest.Communities(uint64(i), 120, width, i > 1), nodetest.Settings(kind)
			if s.Directed = i == 1 || i == 2; i == 3 {
				data.Features[1] = 1e9
			}
			g := unsettled(data, s)
			n, want, what := network(t, g.Model), referenceOutputs(g.Model, data), fmt.Sprint(kind, " ", i)
			nodetest.Near(t, what, Outputs(n, g.Whole().Batch(n, graph.Numbers(120), false)), want, 1e-5)
			nodetest.Near(t, what+", three nodes", Outputs(n, g.Whole().Batch(n, []int32{119, 50, 51}, false)), slices.Concat(want[119*4:], want[50*4:52*4]), 1e-5)
			nodetest.Near(t, what+", swept", n.Sweep(g.Whole().Sweep(), graph.Numbers(120)), want, 1e-5)
		}
	}
}

// step returns a training step's loss and gradients.
func step(g *Graph, n *nn.Network, fanout []int) (float32, nn.Weights) {
	b, learner, order := n.NewBatch(), nn.NewLearner(n, g.Model.Task.Loss(), 0), nn.Order{Graphs: g.Split.Train, Seed: 1}
	if fanout != nil {
		order.Graphs = order.Graphs[:8]
	}
	g.ForTraining().Builder(n, fanout, true)(b, order)
	learner.Step(b, g.Truth.AppendLabels(nil, order.Graphs))
	var state nn.AdamState
	learner.CopyState(&state)
	for _, tensor := range state.First {
		for i := range tensor.Data {
			tensor.Data[i] *= 10 // Adam's first moment takes a tenth
		}
	}
	return learner.Losses()[0], state.First
}

func TestGradientsAreTheLossesSlopes(t *testing.T) {
	for _, kind := range nodetest.KindsAndVariants {
		for i, fanout := range [][]int{nil, {3, 2}, nil} {
			g := unsettled(nodetest.Communities(1, 100, []int{3, 3, 70}[i], true), nodetest.Settings(kind))
			n := network(t, g.Model)
			_, grads := step(g, n, fanout)
			for name, grad := range grads {
				norm := 0.0
				for _, x := range grad.Data {
					norm = math.Hypot(norm, float64(x))
				}
				if strings.HasSuffix(name, ".mean") || strings.HasSuffix(name, ".variance") || norm < 0.01 {
					continue
				}
				along := func(nudge float64) float64 {
					moved := nn.Weights{}
					for other, tensor := range g.Model.Weights {
						moved[other] = nn.Tensor{Data: slices.Clone(tensor.Data)}
					}
					for j, x := range grad.Data {
						moved[name].Data[j] += float32(nudge * float64(x) / norm)
					}
					n.SetWeights(moved)
					loss, _ := step(g, n, fanout)
					return float64(loss)
				}
				// A nudge may cross a few of ReLU's kinks. A smaller one crosses fewer, and rounds more.
				var slope float64
				if !slices.ContainsFunc([]float64{2e-3, 1e-4}, func(nudge float64) bool {
					slope = (along(nudge) - along(-nudge)) / (2 * nudge)
					return math.Abs(slope-norm) <= 0.05*norm+1e-3
				}) {
					t.Errorf("%s %d: %s has a gradient of length %g, and the loss a slope of %g along it", kind, i, name, norm, slope)
				}
			}
		}
	}
}

func TestDrawnNeighboursStandForAll(t *testing.T) {
	g := unsettled(nodetest.Communities(1, 120, 3, true), nodetest.Settings("gcn"))
	g.Model.Network.Layers = 1
	g.Model.Weights = g.Model.Network.InitialWeights(0)
	n, hub := network(t, g.Model), []int32{0}
	const draws = 4000
	b, build, mean := n.NewBatch(), g.Whole().Builder(n, []int{5}, false), make([]float32, 4)
	for seed := range uint64(draws) {
		if build(b, nn.Order{Graphs: hub, Seed: seed}); len(b.Plan.NodeKinds) > 6 {
			t.Fatalf("%d nodes were reached", len(b.Plan.NodeKinds))
		}
		for i, x := range Outputs(n, b) {
			mean[i] += x / draws
		}
	}
	nodetest.Near(t, "mean", mean, Outputs(n, g.Whole().Batch(n, hub, false)), 0.03)
}

func TestTheGPUAgreesWithTheCPU(t *testing.T) {
	for _, kind := range nodetest.KindsAndVariants {
		for i, fanout := range [][]int{nil, {3, 2}} {
			s := nodetest.Settings(kind)
			s.Dropout = 0
			g, device := unsettled(nodetest.Communities(1, 100, []int{70, 3}[i], true), s), gputest.Open(t, backend.F32)
			t.Cleanup(device.Close)
			here, there := network(t, g.Model), nn.New(device, g.Model.Network, g.Model.Weights)
			nodetest.Near(t, kind, Outputs(there, g.Whole().Batch(there, g.Split.Test, false)), Outputs(here, g.Whole().Batch(here, g.Split.Test, false)), 1e-5)
			nodetest.Near(t, kind+", swept", there.Sweep(g.Whole().Sweep(), g.Split.Test), g.Whole().Outputs(here, g.Split.Test), 1e-5)
			_, want := step(g, here, fanout)
			_, got := step(g, there, fanout)
			for name := range want {
				nodetest.Near(t, kind+" "+name, got[name].Data, want[name].Data, 1e-4)
			}
		}
	}
}

func TestUnsoundDataIsRefused(t *testing.T) {
	for cause, spoil := range map[string]func(*dataset.Nodes){
		"edge 2 has the weight -2": func(d *dataset.Nodes) { d.Edges.Weight[1] = -2 },
		"has the weight 3e+38":     func(d *dataset.Nodes) { d.Edges.Weight[1] = 3e38 },
		"and there are 40":         func(d *dataset.Nodes) { d.Edges.To[0] = 40 },
		"NaN or infinite":          func(d *dataset.Nodes) { d.Features[5] = float32(math.NaN()) },
		`every label is "ant"`:     func(d *dataset.Nodes) { d.Labels.Classes = d.Labels.Classes[:1] },
		"like ids or measurements": func(d *dataset.Nodes) { d.Labels.Classes = make([]string, 101) },
		"no node has a label":      func(d *dataset.Nodes) { d.Labels = dataset.NodeLabels{} },
	} {
		data := nodetest.Communities(1, 40, 3, true)
		spoil(data)
		if _, err := Untrained(data, nodetest.Settings("gcn")); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestClassesAreFoundByName(t *testing.T) {
	data := nodetest.Communities(1, 40, 3, false)
	g := unsettled(data, nodetest.Settings("sage"))
	want := nodetest.Must(g.Evaluate("", model.RunOptions{}))
	data.Labels.Classes = []string{"dog", "cat", "bee", "ant"}
	for v, class := range data.Labels.Values {
		data.Labels.Values[v] = 3 - class
	}
	if got := nodetest.Must(nodetest.Must(Bind(g.Model, data)).Evaluate("", model.RunOptions{})); fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAMeanOverTinyWeights(t *testing.T) {
	edges := graph.EdgeList{From: []int32{0, 1}, To: []int32{1, 2}, Weight: []float32{0x3p-140, 0x1p-140}}
	g := nodetest.Must(Bind(nodetest.Ones("sage", false), &dataset.Nodes{Count: 3, Width: 1, Features: []float32{1, 2, 4}, Edges: edges}))
	n := network(t, g.Model)
	nodetest.Near(t, "outputs", Outputs(n, g.Whole().Batch(n, graph.Numbers(3), false)), []float32{3, 3.75, 6}, 1e-6)
}

func TestAnswersCarryTheNotes(t *testing.T) {
	m, data := unsettled(nodetest.Communities(1, 40, 3, false), nodetest.Settings("gcn")).Model, nodetest.Communities(1, 40, 3, true)
	data.Notes = []string{"some indices are dropped"}
	g := nodetest.Must(Bind(m, data))
	for _, notes := range [][]string{nodetest.Must(g.Predict(model.RunOptions{})).Notes, nodetest.Must(g.Evaluate("", model.RunOptions{})).Notes} {
		if len(notes) != 2 || notes[0] != data.Notes[0] || !strings.Contains(notes[1], "trained without any") {
			t.Errorf("got %q", notes)
		}
	}
}
