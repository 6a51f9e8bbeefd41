package model

import (
	"bytes"
	"encoding/json"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/graphtest"
	"github.com/graphfold/graphfold/internal/tensorfile"
	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/nn"
)

func untrained(set *graph.Set) *Model {
	m := &Model{Task: Task{Kind: Regression, Metric: metric.RMSE, Targets: []string{"y"}, Mean: []float64{0}, Deviation: []float64{1}}}
	m.Training.Settings, _ = Preset(DefaultPreset)
	m.Network = nn.Config{Architecture: nn.Architecture{Model: "gin", Layers: 2, Width: 8}.Completed(), Outputs: 1}
	m.Network.Nodes, m.Network.Edges = nn.Encodings(set, set.All())
	m.Weights = m.Network.InitialWeights(1)
	return m
}

func predict(t *testing.T, m *Model, set *graph.Set, mode fold.Mode) *Predictions {
	t.Helper()
	p, err := m.Predict(t.Context(), &dataset.Dataset{Graphs: set}, RunOptions{Fold: mode})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func alone(set *graph.Set, g int) *graph.Set {
	one, first := graph.NewSet(set.NodeFeatures, set.EdgeFeatures), set.NodeStart[g]
	var edges []graph.Edge
	for v := first; v < set.NodeStart[g+1]; v++ {
		for e := set.InStart[v]; e < set.InStart[v+1]; e++ {
			edges = append(edges, graph.Edge{From: set.Source[e], To: int32(v - first), Kind: set.EdgeKind[e]})
		}
	}
	one.Append(set.NodeKinds(g), edges)
	return one
}

func TestAPredictionDoesNotDependOnItsCompany(t *testing.T) {
	for seed := range uint64(10) {
		set := graphtest.Random(rand.New(rand.NewPCG(seed, 0)), 12)
		m := untrained(set)
		together, unfolded := predict(t, m, set, fold.Exact), predict(t, m, set, fold.Off)
		var all sync.WaitGroup // one Model serves many goroutines
		for g, want := range together.Values {
			all.Go(func() {
				got := predict(t, m, alone(set, g), fold.Exact).Values[0]
				if !(math.Abs(got-want) <= 1e-6 && math.Abs(unfolded.Values[g]-want) <= 1e-6) {
					t.Errorf("seed %d, graph %d: %g alone, %g folded with others, %g unfolded", seed, g, got, want, unfolded.Values[g])
				}
			})
		}
		all.Wait()
	}
}

func TestChunksCoverTheGraphsInOrder(t *testing.T) {
	set := graphtest.Rings(3, 3, 500, 3, 3, 3)
	r := &Runner{config: untrained(set).Network, set: set}
	r.ChunkBytes = 1500 // two triangles
	if got, want := r.chunks(set.All()), []nn.Order{{Graphs: []int32{0, 1}}, {Graphs: []int32{2}}, {Graphs: []int32{3, 4}}, {Graphs: []int32{5}}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestUnreadableGraphsKeepTheirRows(t *testing.T) {
	features := graph.Features{Kinds: 3, CodeColumns: 1, FloatColumns: 1, Codes: []int32{6, 7, 6}, Floats: []float32{1, 1, 3e38}}
	set := graph.NewSet(features, graph.Features{Kinds: 1})
	for _, kinds := range [][]int32{{0}, {0, 1}, {}, {2}, {0}} {
		set.Append(kinds, nil)
	}
	m := untrained(set)
	m.Network.Nodes = nn.Encoding{Categories: [][]int32{{6, 8}}, Mean: []float64{0}, Deviation: []float64{0.1}}
	p := predict(t, m, set, fold.Exact)
	for g, want := range map[int]string{1: "node feature column 1 holds 7", 2: "no nodes", 3: "overflowed"} {
		if p.Errors[g] == nil || !strings.Contains(p.Errors[g].Error(), want) || !math.IsNaN(p.Values[g]) {
			t.Errorf("graph %d: %g and %v, want %q", g, p.Values[g], p.Errors[g], want)
		}
	}
	if want := predict(t, m, alone(set, 0), fold.Exact).Values[0]; p.Failed != 3 || p.Values[0] != want || p.Values[4] != want {
		t.Errorf("%d failed, and the values are %v; want %g at both ends", p.Failed, p.Values, want)
	}
}

func TestCSVKeepsTextAsText(t *testing.T) {
	p := &Predictions{
		Columns: []dataset.Column{{Name: "error", Cells: []string{"=1+2", "-1.5", "a,\"b\""}}, {Name: "@id", Cells: []string{"-(+)-x", "+7", ""}}},
		Targets: []string{"y"}, Values: []float64{0.25, 100000000000.25, math.NaN()}, Errors: []error{nil, nil, errNoNodes},
	}
	var out bytes.Buffer
	want := "input_error,'@id,pred_y,error\n'=1+2,'-(+)-x,0.25,\n-1.5,+7,100000000000.25,\n\"a,\"\"b\"\"\",,,the graph has no nodes\n"
	if err := p.WriteCSV(&out); err != nil || out.String() != want {
		t.Errorf("got %q and %v, want %q", &out, err, want)
	}
}

func TestTheTaskIsFoundFromTheLabels(t *testing.T) {
	nan := math.NaN()
	for _, c := range []struct {
		kind    dataset.LabelKind
		targets int
		values  []float64
		asked   Kind
		want    string
	}{
		{dataset.Unstated, 1, []float64{0, 1, nan, 1}, "", "binary"},
		{dataset.Classes, 1, []float64{-1, 1}, "", "binary"},
		{dataset.Unstated, 2, []float64{0, 1, nan, 1}, "", "multilabel"},
		{dataset.Unstated, 1, []float64{0, 1, 2, 2, 1, 0}, "", "multiclass"},
		{dataset.Classes, 1, []float64{3, 10, 70}, "", "multiclass"},
		{dataset.Unstated, 1, []float64{0, 1, 2, 2, 1, 0}, Regression, "regression"},
		{dataset.Unstated, 1, []float64{0, 1, 5, 5, 1, 0}, "", "regression"},
		{dataset.Unstated, 1, []float64{1, 2, 3, 4}, "", "regression"},
		{dataset.Unstated, 1, []float64{0.5, 1}, "", "regression"},
		{dataset.Measurements, 1, []float64{0, 1}, "", "regression"},
		{dataset.Unstated, 1, []float64{0, 0, nan}, "", "y.csv: every label is 0"},
		{dataset.Unstated, 1, []float64{0, 1, 2}, Binary, "y.csv: a binary task cannot have 3 classes"},
		{dataset.Classes, 2, []float64{0, 1, 2, 3}, "", "y.csv: a multiclass task cannot have 2 targets"},
	} {
		labels := dataset.Labels{Path: "y.csv", Names: []string{"a", "b"}[:c.targets], Values: c.values, Kind: c.kind}
		task, err := ChooseTask(new(dataset.Dataset), labels, []int32{0, 1}, Settings{Task: c.asked})
		got := string(task.Kind)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%v: got %q, want %q", c.values, got, c.want)
		}
	}
}

func TestARegressionIsScaledByItsTrainingLabelsAlone(t *testing.T) {
	labels := dataset.Labels{Names: []string{"y"}, Values: []float64{1.5, math.NaN(), 5.5, 1000}}
	task, err := ChooseTask(new(dataset.Dataset), labels, []int32{0, 1, 2}, Settings{})
	if err != nil || task.Mean[0] != 3.5 || task.Deviation[0] != 2 || task.decode([]float32{1})[0] != 5.5 {
		t.Errorf("got %+v and %v, want a mean of 3.5 and a deviation of 2", task, err)
	}
}

func savedFile(tb testing.TB) (*Model, tensorfile.File) {
	m, path := untrained(graphtest.Rings(3)), filepath.Join(tb.TempDir(), "m")
	if err := m.Save(path); err != nil {
		tb.Fatal(err)
	}
	file, err := tensorfile.Read(path)
	if err != nil {
		tb.Fatal(err)
	}
	return m, file
}

func TestAModelSurvivesItsFile(t *testing.T) {
	m, file := savedFile(t)
	if c, err := CheckpointIn(file); err != nil || !reflect.DeepEqual(c.Model, m) || c.Progress != nil {
		t.Errorf("got %+v and %v, want %+v", c.Model, err, m)
	}
	m.Weights["head.bias"].Data[0] = float32(math.NaN())
	if err := m.Save(filepath.Join(t.TempDir(), "m")); err == nil {
		t.Error("a NaN model was saved")
	}
}

func TestUnsoundFilesAreRefusedByNameAndCause(t *testing.T) {
	edit := func(from, to string) func(tensorfile.File) {
		return func(f tensorfile.File) { f.Metadata["model"] = strings.Replace(f.Metadata["model"], from, to, 1) }
	}
	for want, spoil := range map[string]func(tensorfile.File){
		`format version is "99"`:            func(f tensorfile.File) { f.Metadata["version"] = "99" },
		`holds a "graphfold-other"`:         func(f tensorfile.File) { f.Metadata["format"] = "graphfold-other" },
		"tensor head.bias is missing":       func(f tensorfile.File) { delete(f.Tensors, "head.bias") },
		"tensor extra is not part":          func(f tensorfile.File) { f.Tensors["extra"] = f.Tensors["head.bias"] },
		"head.bias holds NaN":               func(f tensorfile.File) { f.Tensors["head.bias"].Data[0] = float32(math.Inf(1)) },
		"nodes.table has shape [1 8]":       edit(`"width":8`, `"width":9`),
		"layers must be from 1 to 256":      edit(`"layers":2`, `"layers":2000000000`),
		`unknown model "mlp"`:               edit(`"gin"`, `"mlp"`),
		"has 2 outputs, but its task needs": edit(`"outputs":1`, `"outputs":2`),
		"its best epoch is 4":               edit(`"best_epoch":0`, `"best_epoch":4`),
		`metadata "model"`:                  edit(`{`, `[`),
	} {
		_, file := savedFile(t)
		spoil(file)
		path := filepath.Join(t.TempDir(), "spoilt")
		if err := tensorfile.Write(path, file); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestUndefinedNumbersAreNullInJSON(t *testing.T) {
	text, err := json.Marshal([]Number{Undefined(), 0.5})
	var back []Number
	if err != nil || string(text) != "[null,0.5]" || json.Unmarshal(text, &back) != nil || back[0].Defined() || !slices.Equal(back[1:], []Number{0.5}) {
		t.Errorf("got %s, %v and %v", text, back, err)
	}
}

// Whatever metadata passes the checks must also be safe to predict with.
func FuzzMetadata(f *testing.F) {
	_, file := savedFile(f)
	f.Add(file.Metadata["model"])
	data := &dataset.Dataset{Graphs: graphtest.Rings(3, 4), Labels: dataset.Labels{Names: []string{"y"}, Values: []float64{0, 1}}}
	f.Fuzz(func(t *testing.T, description string) {
		metadata := maps.Clone(file.Metadata)
		metadata["model"] = description
		c, err := CheckpointIn(tensorfile.File{Metadata: metadata, Tensors: file.Tensors})
		if err != nil {
			return
		}
		if p, err := c.Predict(t.Context(), data, RunOptions{Threads: 1}); err == nil && len(p.Values) != 2*len(c.Task.Targets) {
			t.Errorf("%d values for two graphs", len(p.Values))
		}
		_, _ = c.Evaluate(t.Context(), data, "", RunOptions{Threads: 1})
	})
}
