package train

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend/cpu"
	"github.com/graphfold/graphfold/internal/gputest"
	"github.com/graphfold/graphfold/internal/graphtest"
	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/model"
)

// chains returns chains of two kinds of node, labelled by the share of the second kind.
func chains(graphs int, label func(share float64) []float64) *dataset.Dataset {
	rng := rand.New(rand.NewPCG(1, 1))
	set := graph.NewSet(graph.Features{Kinds: 2, CodeColumns: 1, Codes: []int32{6, 8}}, graph.Features{Kinds: 1})
	data := &dataset.Dataset{Path: "chains", Graphs: set}
	for range graphs {
		kinds, chance, share := make([]int32, 1+rng.IntN(10)), rng.Float64(), 0.0
		var edges []graph.Edge
		for v := range int32(len(kinds)) {
			if rng.Float64() < chance {
				kinds[v], share = 1, share+1/float64(len(kinds))
			}
			if v > 0 {
				edges = append(edges, graph.Edge{From: v - 1, To: v}, graph.Edge{From: v, To: v - 1})
			}
		}
		set.Append(kinds, edges)
		data.Labels.Values = append(data.Labels.Values, label(share)...)
	}
	data.Labels.Names = []string{"a", "b"}[:len(label(0))]
	return data
}

func above(share, limit float64) float64 { return max(0, math.Ceil(share-limit)) }
func binary(share float64) []float64     { return []float64{above(share, 0.51)} }
func measured(share float64) []float64   { return []float64{1000 + 200*share} }

func small(epochs int) model.Settings {
	s, _ := model.Preset("ogb")
	s.Layers, s.Width, s.Dropout, s.Epochs, s.Batch, s.Rate = 2, 16, 0.1, epochs, 16, 0.01
	return s
}

func mustRun(t *testing.T, data *dataset.Dataset, s model.Settings, opts Options) *Result {
	t.Helper()
	result, err := Run(t.Context(), data, s, opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestEachKindOfTaskIsLearnt(t *testing.T) {
	for kind, c := range map[model.Kind]struct {
		label  func(share float64) []float64
		metric metric.Name
		bar    float64
	}{
		model.Binary:     {func(s float64) []float64 { return []float64{2*above(s, 0.51) - 1} }, metric.ROCAUC, 0.95},
		model.MultiClass: {func(s float64) []float64 { return []float64{1 + above(s, 0.31) + above(s, 0.71)} }, metric.Accuracy, 0.85},
		model.Regression: {measured, metric.RMSE, 15}, // the labels' deviation is about 70
		model.MultiLabel: {func(s float64) []float64 {
			if s == 0.5 {
				return []float64{1, math.NaN()}
			}
			return []float64{above(s, 0.31), above(s, 0.71)}
		}, metric.ROCAUC, 0.95},
	} {
		t.Run(string(kind), func(t *testing.T) {
			data := chains(400, c.label)
			r := mustRun(t, data, small(20), Options{})
			if task := r.Model.Task; task.Kind != kind || task.Metric != c.metric || !c.metric.Better(float64(r.Test), c.bar) {
				t.Fatalf("%s scored %s %v; want better than %g", task.Kind, task.Metric, r.Test, c.bar)
			}
			// The weights are the best epoch's, and the random split is drawn again.
			e, err := r.Model.Evaluate(t.Context(), data, "", model.RunOptions{Fold: fold.Off})
			if err != nil {
				t.Fatal(err)
			}
			if !(math.Abs(float64(e.Score("valid")-r.Valid))+math.Abs(float64(e.Score("test")-r.Test)) <= 1e-3) {
				t.Errorf("Evaluate gives %+v, training gave %v and %v", e.Parts, r.Valid, r.Test)
			}
		})
	}
}

func TestResumingFromAnyEpochGivesTheUnbrokenRun(t *testing.T) {
	for _, mode := range []string{"exact", "1", "random:0.5", "off"} {
		data, s := chains(100, measured), small(5)
		s.Fold, _ = fold.ParseMode(mode)
		want := mustRun(t, data, s, Options{Threads: 1})
		for stopAfter := 1; stopAfter < s.Epochs; stopAfter++ {
			ctx, stop := context.WithCancel(t.Context())
			opts := Options{Threads: 4, Checkpoint: filepath.Join(t.TempDir(), "c"), OnStep: func(epoch, _, _ int) {
				if epoch > stopAfter {
					stop()
				}
			}}
			_, err := Run(ctx, data, s, opts)
			stop()
			if !errors.Is(err, context.Canceled) {
				t.Fatalf("got %v, want a cancelled run", err)
			}
			from, err := model.LoadCheckpoint(opts.Checkpoint)
			if err != nil || len(from.Training.History) != stopAfter {
				t.Fatalf("the checkpoint after epoch %d: %v", stopAfter, err)
			}
			if got := mustRun(t, data, s, Options{Threads: 2, From: &from}); !reflect.DeepEqual(got.Model, want.Model) {
				t.Errorf("fold %s, resumed after epoch %d: the model differs", mode, stopAfter)
			}
		}
	}
}

func TestACheckpointOfAnotherRunIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "c")
	mustRun(t, chains(40, binary), small(2), Options{Checkpoint: path})
	from, err := model.LoadCheckpoint(path)
	if err != nil {
		t.Fatal(err)
	}
	for want, change := range map[string]func(*dataset.Dataset, *model.Settings){
		"has width 16, and this run has 8": func(_ *dataset.Dataset, s *model.Settings) { s.Width = 8 },
		"has seed 0, and this run has 1":   func(_ *dataset.Dataset, s *model.Settings) { s.Seed = 1 },
		"at epoch 2, past the 1":           func(_ *dataset.Dataset, s *model.Settings) { s.Epochs = 1 },
		"the graphs, labels or split":      func(d *dataset.Dataset, _ *model.Settings) { d.Graphs.NodeKind[0] ^= 1 },
		"are not those that it was":        func(d *dataset.Dataset, _ *model.Settings) { d.Split = &dataset.Split{Train: d.Graphs.All()} },
	} {
		data, s := chains(40, binary), small(3)
		change(data, &s)
		if _, err := Run(t.Context(), data, s, Options{From: &from}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTrainingStopsEarlyAndKeepsTheBestEpoch(t *testing.T) {
	s := small(100)
	s.Patience = 3
	r := mustRun(t, chains(100, measured), s, Options{})
	record := r.Model.Training
	best := slices.MinFunc(record.History, func(a, b model.Epoch) int { return int(math.Copysign(1, float64(a.Valid-b.Valid))) })
	if record.BestEpoch != best.Number || r.Valid != best.Valid || len(record.History) != best.Number+3 {
		t.Errorf("kept epoch %d of %d; the best is %d", record.BestEpoch, len(record.History), best.Number)
	}
}

func TestEpochsAreRankedByMetricThenLoss(t *testing.T) {
	none := model.Undefined()
	for _, c := range []struct {
		epoch, best model.Epoch
		want        bool
	}{
		{model.Epoch{Valid: 0.8, ValidLoss: 2}, model.Epoch{Valid: 0.7, ValidLoss: 1}, true},
		{model.Epoch{Valid: 0.6, ValidLoss: 1}, model.Epoch{Valid: 0.7, ValidLoss: 2}, false},
		{model.Epoch{Valid: 0.7, ValidLoss: 1}, model.Epoch{Valid: 0.7, ValidLoss: 2}, true},
		{model.Epoch{Valid: none, ValidLoss: 2}, model.Epoch{Valid: none, ValidLoss: 1}, false},
		{model.Epoch{Valid: none, ValidLoss: none}, model.Epoch{Valid: none, ValidLoss: none}, true},
	} {
		if got := improves(&model.Model{Task: model.Task{Metric: metric.ROCAUC}}, c.epoch, c.best); got != c.want {
			t.Errorf("%+v after %+v: got %t", c.epoch, c.best, got)
		}
	}
}

func TestADivergedRunKeepsItsLastGoodWeights(t *testing.T) {
	want := mustRun(t, chains(100, measured), small(2), Options{})
	data := chains(100, measured)
	got, err := Run(t.Context(), data, small(5), Options{OnEpoch: func(r Report) {
		if r.Number == 2 { // from here on, the squared error overflows
			for i := range data.Labels.Values {
				data.Labels.Values[i] = 1e30
			}
		}
	}})
	if !errors.Is(err, ErrDiverged) || !strings.Contains(err.Error(), "epoch 3") || got == nil {
		t.Fatalf("got %v and %v", got, err)
	}
	if !reflect.DeepEqual(got.Model.Weights, want.Model.Weights) {
		t.Error("the weights are not those of the best good epoch")
	}
}

func TestTinyDataTrains(t *testing.T) {
	for graphs := 1; graphs <= 6; graphs++ {
		s := small(2)
		s.Batch, s.Task = 2+graphs%2*2, model.Regression
		if r := mustRun(t, chains(graphs, measured), s, Options{}); r.Model.Validate() != nil {
			t.Errorf("%d graphs: %v", graphs, r.Model.Validate())
		}
	}
}

func TestBatchesAreEvenAndNoLargerThanAsked(t *testing.T) {
	for _, c := range []struct {
		graphs, size int
		want         []int
	}{{5, 4, []int{2, 3}}, {8, 4, []int{4, 4}}, {3, math.MaxInt, []int{3}}, {2, 1, []int{1, 1}}} {
		var sizes []int
		for _, batch := range evenBatches(make([]int32, c.graphs), c.size) {
			sizes = append(sizes, len(batch))
		}
		if !slices.Equal(sizes, c.want) {
			t.Errorf("%d graphs by %d: got %v, want %v", c.graphs, c.size, sizes, c.want)
		}
	}
}

func TestAGPURunRepeatsAndMovesBetweenDevices(t *testing.T) {
	gpu, data := gputest.Device(t), chains(120, measured)
	for _, precision := range []model.Precision{model.F32, model.BF16} {
		s, path := small(2), filepath.Join(t.TempDir(), "c")
		s.Precision = precision
		mustRun(t, data, s, Options{Device: gpu, Checkpoint: path})
		from, err := model.LoadCheckpoint(path)
		if err != nil {
			t.Fatal(err)
		}
		s.Epochs = 8
		unbroken := mustRun(t, data, s, Options{Device: gpu, Threads: 1})
		if resumed := mustRun(t, data, s, Options{Device: gpu, Threads: 9, From: &from}); !reflect.DeepEqual(resumed.Model, unbroken.Model) {
			t.Errorf("%v: the resumed run's model differs", precision)
		}
		e, err := unbroken.Model.Evaluate(t.Context(), data, "", model.RunOptions{})
		if err != nil || !(math.Abs(float64(e.Score("test")-unbroken.Test)) <= 1) || !(unbroken.Test < 25) { // the labels' deviation is about 70
			t.Errorf("%v: the test score is %v, and on the CPU %+v (%v)", precision, unbroken.Test, e, err)
		}
		s.Precision = model.F32
		if onCPU := mustRun(t, data, s, Options{From: &from}); !(onCPU.Test < 25) {
			t.Errorf("%v: going on on the CPU scored %v", precision, onCPU.Test)
		}
	}
}

func TestAHugeGraphGoesWithOneOtherAndNoOtherBatchPassesTheCap(t *testing.T) {
	set := graphtest.Rings(5, 1000, 5, 40, 5, 40, 40, 5)
	parts := capped(set, set.All(), 100)
	for _, part := range parts {
		if nodes, _ := set.Size(part); len(part) < 2 || nodes > 100 && nodes != 1005 {
			t.Errorf("%v has %d nodes", part, nodes)
		}
	}
	if all := slices.Sorted(slices.Values(slices.Concat(parts...))); len(parts) != 3 || !slices.Equal(all, set.All()) {
		t.Errorf("got %v, want all graphs in three parts", parts)
	}
}

// Each graph is a chain or a star, so only its shape tells its class.
func TestConstantFeaturesDoNotTurnPredictionsIntoNoise(t *testing.T) {
	constant, varied := graph.Features{Kinds: 1, FloatColumns: 1, Floats: []float32{3}}, graph.Features{Kinds: 2, CodeColumns: 1, Codes: []int32{6, 8}}
	for name, nodes := range map[string]graph.Features{"nodes and edges": constant, "edges": varied} {
		rng, data := rand.New(rand.NewPCG(1, 1)), &dataset.Dataset{Graphs: graph.NewSet(nodes, constant)}
		data.Labels.Names = []string{"chain"}
		for g := range int32(300) {
			kinds := make([]int32, 5+rng.IntN(8))
			var edges []graph.Edge
			for v := int32(1); int(v) < len(kinds); v++ {
				kinds[v], edges = rng.Int32N(int32(nodes.Kinds)), append(edges, graph.Edge{From: (v - 1) * (g % 2), To: v}, graph.Edge{From: v, To: (v - 1) * (g % 2)})
			}
			data.Graphs.Append(kinds, edges)
			data.Labels.Values = append(data.Labels.Values, float64(g%2))
		}
		s, _ := model.Preset("cos-ppa") // with no decay, Adam turns a constant's gradient of rounding noise into whole steps
		s.Layers, s.Width, s.Epochs, s.Batch, s.Task, s.Cosine = 2, 16, 20, 16, model.Binary, false
		for _, epoch := range mustRun(t, data, s, Options{}).Model.Training.History[5:] {
			if !(epoch.ValidLoss < 0.3) {
				t.Errorf("constant %s: the validation loss of epoch %d is %v", name, epoch.Number, epoch.ValidLoss)
			}
		}
	}
}

func TestAnUnwritableCheckpointCostsNoModel(t *testing.T) {
	data, opts := chains(40, binary), Options{Checkpoint: filepath.Join(t.TempDir(), "absent", "c")}
	if got, want := mustRun(t, data, small(1), opts), mustRun(t, data, small(1), Options{}); !reflect.DeepEqual(got.Model, want.Model) {
		t.Error("the finished model differs")
	}
	endless := small(math.MaxInt32)
	endless.Patience = 0
	if r, err := Run(t.Context(), data, endless, opts); !errors.Is(err, fs.ErrNotExist) || r == nil || r.Model.Validate() != nil {
		t.Errorf("got %v and %v, want the best model so far and the write's error", r, err)
	}
}

// One batch has by far the most nodes, and another by far the most edges.
func TestTheLeastMemoryServesEveryKindOfBatch(t *testing.T) {
	data := chains(30, binary)
	data.Graphs.Append(make([]int32, 8000), nil)
	data.Graphs.Append(make([]int32, 400), make([]graph.Edge, 60_000))
	data.Labels.Values, data.Split = append(data.Labels.Values, 0, 1), &dataset.Split{Train: data.Graphs.All()}
	s := small(3)
	s.Width, s.Batch, s.Fold = 64, 4, fold.Off
	p, err := newProblem(data, s)
	if err != nil {
		t.Fatal(err)
	}
	device := cpu.New(1)
	defer device.Close()
	r := newRun(device, p, Options{})
	r.course = newGraphCourse(r)
	graphs := r.course.(graphCourse)
	least, _, _, err := graphs.rehearse(t.Context(), graphs.heaviestOrders(100))
	r.network.Limit(least, math.Inf(1))
	if err := cmp.Or(err, r.epochs(t.Context())); err != nil || !reflect.DeepEqual(r.model.Weights, mustRun(t, data, s, Options{}).Model.Weights) {
		t.Errorf("within %d bytes, the weights differ (%v)", least, err)
	}
}
