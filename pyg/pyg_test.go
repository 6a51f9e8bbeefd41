package pyg

import (
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/chem"
	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/internal/tensorfile"
	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
	"github.com/graphfold/graphfold/nodes"
	"github.com/graphfold/graphfold/screen"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantError wants none if the cause is empty.
func wantError(t *testing.T, err error, cause string) {
	t.Helper()
	if (err == nil) != (cause == "") || err != nil && !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want %q", err, cause)
	}
}

func nodeModel(kind string, features int) *model.Model {
	data := nodetest.Communities(1, 40, features, false)
	data.Features[0] = 1e6 // which gives its column a tail
	m := nodetest.Must(nodes.Untrained(data, nodetest.Settings(kind))).Model
	nodetest.Unsettle(m)
	return m
}

func moleculeModel(kind string, virtual bool) *model.Model {
	a := nn.Architecture{Model: kind, Layers: 2, Width: 8, VirtualNode: virtual, Residual: !virtual}
	m := &model.Model{
		Network:   nn.Config{Architecture: a.Completed(), Nodes: nn.FullEncoding(chem.OGB.AtomSizes()), Edges: nn.FullEncoding(chem.OGB.BondSizes()), Outputs: 2},
		Task:      model.Task{Kind: model.Regression, Metric: metric.MAE, Targets: []string{"logS", "logP"}, Mean: []float64{0, 0}, Deviation: []float64{1, 1}},
		Molecules: &model.MoleculeColumns{Features: chem.OGB.Name()},
	}
	m.Weights = m.Network.InitialWeights(1)
	nodetest.Unsettle(m)
	return m
}

func saved(t *testing.T, file tensorfile.File) string {
	path := filepath.Join(t.TempDir(), "weights")
	must(t, tensorfile.WriteForeign(path, file))
	return path
}

func imported(t *testing.T, file tensorfile.File, opts Options) *model.Model {
	t.Helper()
	result, err := Import(t.Context(), saved(t, file), opts)
	must(t, err)
	return result.Model
}

func tensor(data []float32, shape ...int) nn.Tensor { return nn.Tensor{Shape: shape, Data: data} }

func nodeOutputs(t *testing.T, m *model.Model, data *dataset.Nodes) []float32 {
	return nodetest.Must((&sample{x: tensor(data.Features, data.Count, data.Width), edges: data.Edges}).outputs(t.Context(), m))
}

func scores(t *testing.T, m *model.Model, smiles ...string) *model.Predictions {
	scorer := nodetest.Must(screen.Open(m, model.RunOptions{}))
	defer scorer.Close()
	return nodetest.Must(scorer.Score(t.Context(), smiles, nil))
}

func TestAnExportImportsAsTheSameModel(t *testing.T) {
	for _, kind := range slices.DeleteFunc(slices.Clone(nodetest.KindsAndVariants), func(kind string) bool { return kind == "gcn-mean" }) {
		m := nodeModel(kind, 5)
		m.Directed = kind == "gat"
		again := imported(t, nodetest.Must(stateDictOf(m)), Options{})
		again.Network.Dropout, again.Nodes.Met = m.Network.Dropout, m.Nodes.Met
		if !reflect.DeepEqual([]any{again.Network, again.Task, again.Nodes, again.Directed, again.Weights}, []any{m.Network, m.Task, m.Nodes, m.Directed, m.Weights}) {
			t.Errorf("%s: got %+v, want %+v", kind, again.Network, m.Network)
		}
	}
}

func TestAnExportAnswersInTheTargetsUnits(t *testing.T) {
	for _, m := range []*model.Model{moleculeModel("gin", true), moleculeModel("gcn", false)} {
		m.Task.Mean, m.Task.Deviation = []float64{-3, 40}, []float64{2, 7}
		again := imported(t, nodetest.Must(stateDictOf(m)), Options{})
		got, want := scores(t, again, "CCO", "c1ccccc1"), scores(t, m, "CCO", "c1ccccc1")
		if !slices.EqualFunc(got.Values, want.Values, func(a, b float64) bool { return math.Abs(a-b) < 1e-4 }) || !slices.Equal(got.Targets, want.Targets) {
			t.Errorf("got %v, want %v", got.Values, want.Values)
		}
	}
}

func TestOldAndNewGCNWeights(t *testing.T) {
	lone := &dataset.Nodes{Count: 1, Width: 2, Features: []float32{1, 0}}
	for name, cells := range map[string][]float32{
		"weight": {1, 2, 3, 4}, "conv1.weight": {1, 2, 3, 4}, "lin.weight": {1, 3, 2, 4}, "module.convs.0.lin.weight": {1, 3, 2, 4},
	} {
		m := imported(t, tensorfile.File{Tensors: stateDict{name: tensor(cells, 2, 2)}}, Options{})
		nodetest.Near(t, name, nodeOutputs(t, m, lone), []float32{1, 2}, 0)
	}
}

// renamed gives each tensor the names of all the replacers.
func renamed(file tensorfile.File, replacers ...*strings.Replacer) tensorfile.File {
	tensors := stateDict{}
	for name, tensor := range file.Tensors {
		for _, r := range replacers {
			tensors[r.Replace(name)] = tensor
		}
	}
	return tensorfile.File{Tensors: tensors, Metadata: file.Metadata}
}

func TestOldGATNames(t *testing.T) {
	m, old := nodeModel("gat", 5), func(lin string) *strings.Replacer {
		return strings.NewReplacer("lin.", lin, "att_src", "att_l", "att_dst", "att_r")
	}
	file := nodetest.Must(stateDictOf(m))
	for _, file := range []tensorfile.File{
		renamed(file, old("lin_l."), old("lin_r.")), renamed(file, strings.NewReplacer("lin.", "lin_dst.")),
	} {
		if !reflect.DeepEqual(imported(t, file, Options{}).Weights, m.Weights) {
			t.Errorf("other weights came from %v", stateDict(file.Tensors).names())
		}
	}
}

func TestLayersGoByTheirNumbersOrAsListed(t *testing.T) {
	m := nodeModel("sage", 5)
	file := nodetest.Must(stateDictOf(m))
	numbered := renamed(file, strings.NewReplacer("convs.0", "net.conv8", "convs.1", "net.conv9", "convs.2", "net.conv10", "norms.", "net.bn", ".module", ""))
	named := renamed(file, strings.NewReplacer("convs.0", "start", "convs.1", "middle", "convs.2", "end"))
	_, err := Import(t.Context(), saved(t, named), Options{})
	wantError(t, err, "--arg convs=end,middle,start")
	for order, file := range map[string]tensorfile.File{"": numbered, "start,middle,end": named} {
		again := imported(t, file, Options{Arguments: map[string]string{"convs": order}})
		back := nodetest.Must(stateDictOf(again))
		if !reflect.DeepEqual(back.Tensors, file.Tensors) || !reflect.DeepEqual(imported(t, back, Options{}).Weights, m.Weights) {
			t.Errorf("%v came back as %v", stateDict(file.Tensors).names(), stateDict(back.Tensors).names())
		}
	}
}

func TestASequentialTellsWhereItsActivationIs(t *testing.T) {
	file := nodetest.Must(stateDictOf(nodeModel("gin", 5)))
	for norm, cause := range map[string]string{"1": "", "2": "no room for the activation", "4": "must lie between"} {
		_, err := Import(t.Context(), saved(t, renamed(file, strings.NewReplacer("lins.0", "0", "nn.norms.0.module", "nn."+norm, "lins.1", "3"))), Options{})
		wantError(t, err, cause)
	}
}

func TestEachMissingOrUnusedTensorIsNamed(t *testing.T) {
	models := []*model.Model{moleculeModel("gin", true), moleculeModel("gcn", true)}
	for _, kind := range []string{"gcn", "sage", "gat", "gin", "gcn-cat"} {
		models = append(models, nodeModel(kind, 5))
	}
	for _, m := range models {
		file := nodetest.Must(stateDictOf(m))
		read := func(change func(stateDict)) error {
			state := stateDict(maps.Clone(file.Tensors))
			change(state)
			_, err := source{state: state, metadata: file.Metadata}.read(nil)
			return err
		}
		for name := range file.Tensors {
			wantError(t, read(func(s stateDict) { delete(s, name) }), name)
		}
		wantError(t, read(func(s stateDict) { s["convs.1.gain"] = tensor([]float32{1}, 1) }), "unused tensors: convs.1.gain")
	}
}

func TestWhatCannotBeExactIsRefused(t *testing.T) {
	add := func(name string, shape ...int) func(tensorfile.File) {
		return func(f tensorfile.File) { f.Tensors[name] = tensor(make([]float32, count(shape)), shape...) }
	}
	set := func(name, value string) func(tensorfile.File) {
		return func(f tensorfile.File) { f.Metadata[name] = value }
	}
	for _, c := range []struct {
		kind  string
		spoil func(tensorfile.File)
		cause string
	}{
		{"gat", add("convs.0.att", 1, 2, 10), "convs.0.att belongs to a GATv2Conv"},
		{"gat", add("convs.0.lin_dst.weight", 20, 5), "bipartite"},
		{"gat", add("convs.1.bias", 10), "convs.1 averages its heads"},
		{"gat-plain", add("convs.2.bias", 12), "joins its 3 heads"},
		{"gat", set("negative_slope", "0.1"), "negative_slope=0.1 cannot be imported exactly"},
		{"gat", set("act", "ELU()"), "act=ELU() cannot be imported exactly; it must be relu or leaky_relu"},
		{"sage", add("convs.0.lin.weight", 5, 5), "project=True"},
		{"sage", set("aggr", "max"), "aggr=max"},
		{"sage", add("convs.3.lin.weight", 4, 4), "a model of both"},
		{"sage-plain", add("norms.0.weight", 20), "LayerNorm"},
		{"sage-plain", set("norm", "instance_norm"), "norm=instance_norm"},
		{"gin", add("convs.0.lin.weight", 5, 3), "GINEConv"},
		{"gin", add("convs.0.nn.lins.2.weight", 20, 20), "two numbered linear layers"},
		{"gcn", set("improved", "True"), "improved=True"},
		{"gcn", set("task", "regression"), "task=regression"},
		{"gcn", set("classes", `["a","b"]`), "classes lists 2, and the model has 4"},
		{"gcn", add("convs.1.lin.weight", 16, 20), "hidden layers must be alike"},
		{"gcn", add("convs.2.lin.weight", 4, 19), "convs.2.lin.weight has the shape [4 19], and the other tensors call for [4 20]"},
		{"gcn", add("convs.0.lin.weight", 0, 5), "convs.0.lin.weight has the shape [0 5]"},
		{"gcn", func(f tensorfile.File) { f.Tensors["convs.2.bias"].Data[1] = float32(math.NaN()) }, "convs.2.bias holds NaN"},
		{"gcn", func(f tensorfile.File) { f.Integers["steps"] = tensorfile.Integers{Data: []int64{3}} }, "steps holds integers"},
		{"gcn-last", func(f tensorfile.File) { delete(f.Metadata, "jk") }, "give --jk last"},
		{"ogb", set("JK", "sum"), "JK=sum"},
		{"ogb", set("features", "from_smiles"), "other codes than OGB's"},
		{"ogb", add(atomTables+".2.weight", 11, 8), "[119 5 11 12"},
		{"ogb", add("pool.lstm.weight_ih_l0", 32, 16), "set2set"},
	} {
		m := moleculeModel("gin", false)
		if c.kind != "ogb" {
			m = nodeModel(c.kind, 5)
		}
		file := nodetest.Must(stateDictOf(m))
		c.spoil(file)
		_, err := Import(t.Context(), saved(t, file), Options{})
		wantError(t, err, c.cause)
	}
	_, err := Import(t.Context(), saved(t, nodetest.Must(stateDictOf(nodeModel("gcn", 5)))), Options{Arguments: map[string]string{"residual": "true"}})
	wantError(t, err, `no argument "residual"`)
	_, err = stateDictOf(nodeModel("gcn-mean", 5))
	wantError(t, err, "no mean normalisation")
}

func TestAPickleIsRefusedWithItsConversion(t *testing.T) {
	path := filepath.Join(t.TempDir(), "best.pt")
	must(t, os.WriteFile(path, []byte("PK\x03\x04\x00\x00\x08\x08\x00\x00"), 0o666))
	_, err := Import(t.Context(), path, Options{})
	wantError(t, err, `best.safetensors")`)
}

func TestOldOGBHasNoAnswerForTheNewChiralTag(t *testing.T) {
	m, name := moleculeModel("gin", false), atomTables+".1.weight"
	file := nodetest.Must(stateDictOf(m))
	file.Tensors[name] = tensor(file.Tensors[name].Data[:4*8], 4, 8)
	smiles := []string{"C[C@H](N)O", "Cl[Pt@SP1](Cl)(N)N"}
	got, want := scores(t, imported(t, file, Options{}), smiles...), scores(t, m, smiles...)
	if wantError(t, got.Errors[1], "column 2 holds 4"); want.Errors[1] != nil || !slices.Equal(got.Row(0), want.Row(0)) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSimpleFeaturesAreTheFirstTwoColumns(t *testing.T) {
	file := nodetest.Must(stateDictOf(moleculeModel("gin", false)))
	for feature, alike := range map[string]bool{"simple": true, "full": false} {
		p := scores(t, imported(t, file, Options{Arguments: map[string]string{"feature": feature}}), "CO", "C[O-]", "CN")
		if slices.Equal(p.Row(0), p.Row(1)) != alike || slices.Equal(p.Row(0), p.Row(2)) {
			t.Errorf("%s: %v", feature, p.Values)
		}
	}
}

func TestEdgeWeightsAreReadOnlyOnRequest(t *testing.T) {
	m, weighted := nodeModel("gcn", 5), nodetest.Communities(1, 40, 5, true)
	plain := *weighted
	plain.Edges.Weight = nil
	file := nodetest.Must(stateDictOf(m))
	nodetest.Near(t, "with", nodeOutputs(t, imported(t, file, Options{}), weighted), nodeOutputs(t, m, weighted), 0)
	delete(file.Metadata, "edge_weight")
	nodetest.Near(t, "without", nodeOutputs(t, imported(t, file, Options{}), weighted), nodeOutputs(t, m, &plain), 0)
}

func TestTheCheckSaysWhyItFails(t *testing.T) {
	// One SAGE layer whose weights are 1, on the features 1, 2 and 4.
	weights := saved(t, tensorfile.File{Tensors: stateDict{"lin_l.weight": tensor([]float32{1}, 1, 1), "lin_r.weight": tensor([]float32{1}, 1, 1)}})
	for _, c := range []struct {
		edges []int64
		out   []float32
		cause string
	}{
		{[]int64{0, 1, 1, 2, 1, 0, 2, 1}, []float32{3, 4.5, 6}, ""},
		{[]int64{0, 1, 1, 2, 1, 0, 2, 1}, []float32{3, 4.5, 6.001}, "differ from PyTorch's by up to 0.001"},
		{[]int64{0, 1, 1, 2}, []float32{1, 3, 6}, "--arg directed=true"},
		{[]int64{0, 1, 0, 1, 1, 2, 1, 0, 1, 0, 2, 1}, []float32{3, 4, 6}, "repeats 2 edges"},
		{[]int64{0, 3}, []float32{3, 4.5, 6}, "names the node 3"},
		{[]int64{0, 1}, []float32{3, 4.5}, "out has the shape [2]"},
		{[]int64{0, 1}, []float32{3, 3, float32(math.NaN())}, "all finite"},
	} {
		_, err := Import(t.Context(), weights, Options{Check: saved(t, tensorfile.File{
			Tensors:  stateDict{"x": tensor([]float32{1, 2, 4}, 3, 1), "out": tensor(c.out, len(c.out))},
			Integers: map[string]tensorfile.Integers{"edge_index": {Shape: []int{2, len(c.edges) / 2}, Data: c.edges}},
		})})
		wantError(t, err, c.cause)
	}
}

// FuzzImport renames and reshapes a tensor of a sound file. Whatever is then imported must run.
func FuzzImport(f *testing.F) {
	kinds := []string{"gcn-cat", "gin", "gat-plain", "sage-max"}
	f.Add(uint8(1), uint8(3), "convs.0.nn.0.weight", []byte{20, 5})
	f.Add(uint8(2), uint8(1), "convs.0.att_src", []byte{1, 3, 7})
	f.Fuzz(func(t *testing.T, kind, dropped uint8, name string, sizes []byte) {
		file := nodetest.Must(stateDictOf(nodeModel(kinds[int(kind)%len(kinds)], 5)))
		if names := stateDict(file.Tensors).names(); int(dropped) < len(names) {
			delete(file.Tensors, names[dropped])
		}
		var shape []int
		for _, size := range sizes[:min(len(sizes), 3)] {
			shape = append(shape, int(size%64))
		}
		file.Tensors[name] = tensor(make([]float32, count(shape)), shape...)
		if state, err := newStateDict(file); err != nil {
			return
		} else if result, err := (source{state: state, metadata: file.Metadata}).read(nil); err == nil {
			nodeOutputs(t, result.Model, &dataset.Nodes{Count: 2, Width: 5, Features: make([]float32, 10), Edges: graph.EdgeList{From: []int32{0}, To: []int32{1}}})
		}
	})
}
