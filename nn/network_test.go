package nn

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/cpu"
	"github.com/graphfold/graphfold/internal/graphtest"
)

// trial is a network with generic weights, on a batch with made-up labels.
type trial struct {
	set     *graph.Set
	graphs  []int32
	config  Config
	weights Weights
	labels  []float32
	loss    Loss
	mode    fold.Mode
	// sameRows asks for the plan that node dropout would, with one depth in all levels.
	sameRows bool
}

func newTrial(set *graph.Set, graphs []int32, a Architecture, seed uint64) trial {
	rng, c := rand.New(rand.NewPCG(seed, 1)), Config{Architecture: a.Completed(), Outputs: 2}
	c.Nodes, c.Edges = Encodings(set, graphs)
	tr := trial{set: set, graphs: graphs, config: c, weights: c.InitialWeights(seed), loss: SquaredError, labels: make([]float32, 2*len(graphs))}
	for _, name := range slices.Sorted(maps.Keys(tr.weights)) {
		if strings.Contains(name, "norm") || strings.HasSuffix(name, "eps") {
			for i := range tr.weights[name].Data {
				tr.weights[name].Data[i] += rng.Float32() - 0.5
			}
		}
	}
	uniform(1)(tr.labels, rng)
	return tr
}

func randomTrial(seed uint64, graphs int, a Architecture) trial {
	set := graphtest.Random(rand.New(rand.NewPCG(seed, 0)), graphs)
	return newTrial(set, set.All(), a, seed)
}

// variant returns each form of each model in turn, first plain and then with other options each time.
func variant(i uint64, a Architecture) Architecture {
	a.Form, a.Model = [variants]Form{OGB, OGB, PyG, PyG, PyG, PyG, COS, COS, COS, COS}[i%variants], Models[(i%variants+2*min(i%variants/2, 1))%4]
	if i /= variants; i > 0 {
		a.VirtualNode, a.Residual, a.Pooling = i%2 == 1, i%4 < 2, poolings[i/2%3]
		a.EdgeWidth, a.Slope = 3+int(i%17), float64(i%3/2)/5
	}
	if a.Model == "gat" {
		a.Heads = 1 + int(i%3)
		a.Width -= a.Width % a.Heads
	}
	return a
}

const variants = 10

type outcome struct {
	inferred, trained []float32
	loss              float64
	grads, after      Weights
	rows              int
}

func (tr trial) run(threads int) outcome { return tr.runOn(cpu.New(threads)) }

func (tr trial) runOn(device backend.Backend) outcome {
	defer device.Close()
	n := New(device, tr.config, tr.weights)
	b := tr.batch(n)
	o := outcome{inferred: infer(n, b), trained: trainingOutputs(n, b), after: Weights{}, rows: b.Plan.Rows()}
	learner := NewLearner(n, tr.loss, 0.01)
	learner.Step(b, tr.labels)
	o.loss, o.grads = float64(learner.Losses()[0]), gradients(learner)
	n.CopyWeights(o.after)
	return o
}

func (tr trial) batch(n *Network) *Batch {
	planner := *n
	planner.config.NodeDropout = n.config.NodeDropout || tr.sameRows
	if tr.sameRows {
		planner.config.Dropout = 0.5
	}
	return batchOf(&planner, tr.set, tr.mode, tr.graphs)
}

func (tr trial) folded(mode string) trial {
	tr.mode, _ = fold.ParseMode(mode)
	return tr
}

// with returns the trial with each weight passed through change.
func (tr trial) with(change func(name string, i int, weight float32) float32) trial {
	tr.weights = maps.Clone(tr.weights)
	for _, name := range slices.Sorted(maps.Keys(tr.weights)) {
		tensor := Tensor{Shape: tr.weights[name].Shape}
		for i, weight := range tr.weights[name].Data {
			tensor.Data = append(tensor.Data, change(name, i, weight))
		}
		tr.weights[name] = tensor
	}
	return tr
}

func (o outcome) arrays() map[string][]float32 {
	arrays := map[string][]float32{"inference": o.inferred, "training outputs": o.trained}
	for name, grad := range o.grads {
		if strings.HasSuffix(name, ".mean") || strings.HasSuffix(name, ".variance") {
			arrays[name] = o.after[name].Data
		} else {
			arrays["gradient of "+name] = grad.Data
		}
	}
	return arrays
}

// expectSame holds an outcome to the trial's on the CPU, to rounding. Batch norm magnifies
// rounding where nodes are nearly alike, and a ReLU's input may lie on its corner. So beyond
// a share of the largest value, it allows a few times what moving the weights by their last bit can do.
func (tr trial) expectSame(t *testing.T, got outcome, gradientShare float64) {
	t.Helper()
	rng, want, gotArrays := rand.New(rand.NewPCG(1, 1)), tr.run(2).arrays(), got.arrays()
	var noisy []map[string][]float32
	for name, values := range want {
		share := 2e-5
		if strings.HasPrefix(name, "gradient") {
			share = gradientShare
		}
		noise := 0.0
		for i := 0; i < 12 && !(gap(gotArrays[name], values) <= share+8*noise); i++ {
			if i == len(noisy) {
				nudged := tr.with(func(_ string, _ int, w float32) float32 { return math.Nextafter32(w, float32(rng.IntN(2))*200-100) })
				noisy = append(noisy, nudged.run(2).arrays())
			}
			noise = max(noise, gap(noisy[i][name], values))
		}
		near(t, name, gotArrays[name], values, share+8*noise)
	}
}

func TestExactFoldingEqualsNoFolding(t *testing.T) {
	var folded, unfolded int
	for seed := range uint64(40 * variants) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			// Dropout after pooling is drawn by graph, so folding leaves it alone.
			tr := randomTrial(seed, 4+int(seed%13), variant(seed, Architecture{Layers: 1 + int(seed%4), Width: 5 + int(seed%30), Dropout: float64(seed%2) / 4}))
			exact := tr.run(2)
			tr.folded("off").expectSame(t, exact, 2e-5)
			folded, unfolded = folded+exact.rows, unfolded+tr.config.Layers*len(tr.set.NodeKind)
		})
	}
	if 4*folded > 3*unfolded {
		t.Errorf("the graphs hardly fold: %d rows of %d", folded, unfolded)
	}
}

func TestExactFoldingEqualsNoFoldingOnPublishedData(t *testing.T) {
	for path, graphs := range map[string]int{"graphs/ogbg_molhiv": 512, "graphs/ogbg_molfreesolv": 300, "tu/IMDB-BINARY.zip": 64, "tu/ENZYMES.zip": 64, "tu/BZR_MD.zip": 32, "graphs/pystdlib_code": 64} {
		t.Run(path, func(t *testing.T) {
			a := Architecture{Model: "gin", Layers: 5, Width: 64}
			data, _, order := published(t, path, a)
			tr := newTrial(data.Graphs, order[:graphs], a, 1)
			// Among millions of ReLU inputs, rounding moves a few across zero, which
			// moves a gradient by about a thousandth even between two unfolded runs.
			tr.folded("off").expectSame(t, tr.run(2), 3e-3)
		})
	}
}

func TestOneRowStandsForAllItsNodes(t *testing.T) {
	set := graphtest.Rings(6, 6, 6, 6)
	tr := newTrial(set, set.All(), Architecture{Model: "gin", Layers: 2, Width: 8}, 1)
	exact, off := tr.run(1), tr.folded("off").run(1)
	if exact.rows != 2 || !exact.after.Finite() {
		t.Fatalf("%d rows, finite: %t", exact.rows, exact.after.Finite())
	}
	near(t, "outputs", exact.trained, off.trained, 1e-4)
	// With no variance, two passes leave 0.9² of the running one, since 24 nodes were seen.
	want := slices.Clone(tr.weights["layers.0.norm.variance"].Data)
	for i := range want {
		want[i] *= 0.81
	}
	near(t, "running variance", exact.after["layers.0.norm.variance"].Data, want, 1e-6)
}

func TestSketchingOnFewerRowsGivesThePapersFunction(t *testing.T) {
	for seed := range uint64(4 * variants) {
		tr := randomTrial(seed, 12, variant(seed, Architecture{Layers: 4, Width: 16})).folded("2")
		paper := tr
		paper.sameRows = true
		paper.expectSame(t, tr.run(2), 2e-5)
	}
}

// PyG cannot vouch for dropout and the lossy plans, so differences do.
func TestGradientsMatchDifferences(t *testing.T) {
	for i, mode := range []string{"exact", "off", "1", "random:0.5"} {
		for v := range uint64(variants + 1) {
			onNodes := v < variants
			tr := randomTrial(uint64(i)+4*(v%variants), 40, variant(v%variants+variants*((uint64(i)+v)%6), Architecture{Layers: 2, Width: 16, Dropout: 0.3, NodeDropout: onNodes})).folded(mode)
			tr.expectTrueGradients(t)
		}
	}
}

func (tr trial) expectTrueGradients(t *testing.T) {
	t.Helper()
	base := tr.run(1)
	for name, grad := range base.grads {
		var length float64
		for _, g := range grad.Data {
			length = math.Hypot(length, float64(g))
		}
		if length < 0.1*max(base.loss, 0.5) { // too flat for float32 differences to measure
			continue
		}
		lossAt := func(distance float64) float64 {
			return tr.with(func(other string, i int, weight float32) float32 {
				if other == name {
					weight += float32(distance / length * float64(grad.Data[i]))
				}
				return weight
			}).run(1).loss
		}
		// A long step crosses ReLUs' corners, on one side or both, and a short one drowns in the loss's rounding.
		agrees := func(step float64) bool {
			up, down := (lossAt(step)-base.loss)/step, (base.loss-lossAt(-step))/step
			return min(math.Abs(up-length), math.Abs(down-length), math.Abs((up+down)/2-length)) <= 0.01*length
		}
		if !slices.ContainsFunc([]float64{1e-3, 3e-4, 3e-3, 1e-4, 1e-2, 3e-5, 1e-5}, agrees) {
			t.Errorf("%s, %+v: the loss does not rise along the gradient of %s by its length, %g", tr.mode, tr.config.Architecture, name, length)
		}
	}
}

func TestThreadsDoNotChangeABit(t *testing.T) {
	for seed, graphs := range []int{10, 150, 1200, 10, 150, 600} {
		tr := randomTrial(uint64(seed), graphs, variant([]uint64{0, 0, 0, 15, 46, 19}[seed], Architecture{Layers: 2, Width: 70, Dropout: 0.3, NodeDropout: true}))
		want := tr.run(1)
		for _, threads := range []int{2, 3, 16} {
			got := tr.run(threads)
			near(t, "inference", got.inferred, want.inferred, 0)
			for name, tensor := range want.after {
				near(t, name, got.after[name].Data, tensor.Data, 0)
				near(t, "gradient of "+name, got.grads[name].Data, want.grads[name].Data, 0)
			}
		}
	}
}

func TestMissingLabelsAreLeftOutOfTheLoss(t *testing.T) {
	tr, nan := randomTrial(1, 3, Architecture{Model: "gin", Layers: 1, Width: 4}), float32(math.NaN())
	device := cpu.New(1)
	defer device.Close()
	loss := New(device, tr.config, tr.weights).MeanLoss(BinaryCrossEntropy, make([]float32, 6), Labels{Values: []float32{1, nan, nan, 0, nan, nan}})
	if !(math.Abs(loss-math.Ln2) <= 1e-7) {
		t.Errorf("the loss is %g, want ln 2", loss)
	}
	tr.labels = slices.Repeat([]float32{nan}, 6)
	if o := tr.run(1); o.loss != 0 || !o.after.Finite() {
		t.Errorf("with no labels the loss is %g; finite weights: %t", o.loss, o.after.Finite())
	}
}

func TestAStepTakesNoMatrixFromTheHeap(t *testing.T) {
	expectLeanStep(t, cpu.New(2), 4)
	expectLeanStep(t, cpuInBF16(2), 2)
}

func expectLeanStep(t *testing.T, device backend.Backend, cellBytes int) {
	tr := randomTrial(1, 1000, Architecture{Model: "gin", Layers: 3, Width: 128, Dropout: 0.5, NodeDropout: true})
	defer device.Close()
	network := New(device, tr.config, tr.weights)
	learner, batch := NewLearner(network, SquaredError, 0.01), tr.batch(network)
	learner.Step(batch, tr.labels)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	kept := learner.Step(batch, tr.labels)
	runtime.ReadMemStats(&after)
	// Each layer keeps the inputs of its two batch norms, and nothing else of that size.
	if layers := batch.Plan.Rows() * 3 * 128 * cellBytes; kept < layers || kept > layers+layers/10 {
		t.Errorf("%d bytes were kept for the backward pass, want just over %d", kept, layers)
	}
	if garbage := after.TotalAlloc - before.TotalAlloc; garbage > 100_000 {
		t.Errorf("a step allocated %d bytes", garbage)
	}
}

func TestOGBsModelsHaveTheirPublishedSizes(t *testing.T) {
	for want, a := range map[int]Architecture{
		1_885_506: {Model: "gin"}, 3_336_606: {Model: "gin", VirtualNode: true}, 528_001: {Model: "gcn"}, 1_979_101: {Model: "gcn", VirtualNode: true},
	} {
		a.Layers, a.Width = 5, 300
		if got := (Config{Architecture: a.Completed(), Nodes: FullEncoding(ogbAtoms), Edges: FullEncoding(ogbBonds), Outputs: 1}).Weights(); got != want {
			t.Errorf("%+v has %d weights, want %d", a, got, want)
		}
	}
}

func TestALimitChangesNoBit(t *testing.T) {
	for seed := range uint64(6 * variants) {
		tr := randomTrial(seed, 30, variant(seed, Architecture{Layers: 6, Width: 24, Dropout: 0.3, NodeDropout: true})).folded([]string{"exact", "off", "1"}[seed%3])
		tr.expectSameWithinLimits(t)
	}
}

func (tr trial) expectSameWithinLimits(t *testing.T) {
	t.Helper()
	step := func(limit int) (after Weights, kept int, err error) {
		device := cpu.New(1)
		defer device.Close()
		defer backend.Recover(&err)
		n := New(device, tr.config, tr.weights)
		if after = (Weights{}); limit > 0 {
			n.Limit(limit, 20)
		}
		kept = NewLearner(n, SquaredError, 0.01).Step(tr.batch(n), tr.labels)
		n.CopyWeights(after)
		return after, kept, nil
	}
	want, whole, _ := step(0)
	limit := 3 * whole
	for ; ; limit -= limit / 5 {
		got, _, err := step(limit)
		if errors.Is(err, ErrOverBudget) {
			break
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("%+v: within %d bytes of %d, the weights differ (%v)", tr.config.Architecture, limit, whole, err)
		}
	}
	if limit > whole {
		t.Errorf("%+v: a step that keeps %d bytes does not fit in %d", tr.config.Architecture, whole, limit)
	}
}
