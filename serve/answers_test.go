package serve

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/compress"
	"github.com/graphfold/graphfold/internal/moltest"
	"github.com/graphfold/graphfold/model"
)

func fromFiles(t *testing.T, modelPath, data string, probabilities bool) *model.Predictions {
	return must(graphfold.Predict(t.Context(), must(model.Load(modelPath)), data, model.RunOptions{Probabilities: probabilities}))
}

func TestMoleculesGetPredictsAnswersAndBadOnesTheirReasons(t *testing.T) {
	smiles := []string{"CCO", "c1ccnc1", "CCN", "C1CC", "F/C=C/F", "", "CC O"}
	path := moleculeModel(t, 1)
	want := fromFiles(t, path, moltest.Table(t, "id,smiles", len(smiles), func(i int) string { return "x," + smiles[i] }), false)
	s := opened(t, Options{}, path)
	got := predicted(t, s, "mol", object{"smiles": smiles}).Predictions
	if len(got) != len(smiles) || want.Failed != 4 {
		t.Fatalf("got %d rows, of which %d should fail", len(got), want.Failed)
	}
	for i, row := range got {
		if same(t, smiles[i], row.Prediction, want.Values[i]); row.SMILES != smiles[i] || row.Error != want.Remark(i) {
			t.Errorf("row %d is %+v, want the remark %q", i, row, want.Remark(i))
		}
	}
	same(t, "a lone string", predicted(t, s, "mol", `{"smiles":"CCN"}`).Predictions[0].Prediction, want.Values[2])
}

func TestAnEnsembleWithDescriptorsAndSeveralTargets(t *testing.T) {
	path := trained(t, "mol", moleculeTable(t), func(s *model.Settings) {
		s.Targets, s.Task, s.Descriptors, s.Ensemble = []string{"y", "z"}, model.Regression, []string{"heat", "acid"}, 2
	})
	want := fromFiles(t, path, moltest.File(t, "new.csv", "smiles,heat,acid", "CCO,9,1", "CCO,1,3"), false)
	s := opened(t, Options{}, path)
	got := predicted(t, s, "mol", `{"smiles":["CCO","CCO","C"], "descriptors":[{"acid":1,"heat":9}, [1,3], [1e39,0]]}`).Predictions
	for i, row := range got[:2] {
		for j, target := range want.Targets {
			same(t, target, row.Prediction.(object)[target], want.Row(i)[j])
			same(t, "its spread", row.Spread.(object)[target], want.Spread[2*i+j])
		}
	}
	if got[2].Prediction != nil || got[2].Error == "" {
		t.Errorf("an infinite descriptor gave %+v", got[2])
	}
	expect(t, send(s, request("/predict/mol", `{"smiles":["C","N"],"descriptors":[[1,2]]}`)), 400, "each of the 2 molecules, and has 1")
}

func TestClassesAreNamedAsPredictNamesThem(t *testing.T) {
	table := moleculeTable(t)
	path := trained(t, "mol", table, func(s *model.Settings) { s.Targets = []string{"colour"} })
	names, shares := fromFiles(t, path, table, false), fromFiles(t, path, table, true)
	for i, row := range predicted(t, opened(t, Options{}, path), "mol", object{"smiles": names.Columns[0].Cells, "probabilities": true}).Predictions {
		if row.Prediction != names.Words[i] {
			t.Errorf("row %d is %v, want %s", i, row.Prediction, names.Words[i])
		}
		same(t, "the likeliest", row.Probability, slices.Max(shares.Row(i)))
		same(t, "red", row.Probabilities["red"], shares.Row(i)[slices.Index(shares.Targets, "colour_red")])
	}
}

func TestGraphsGetTheAnswersOfTheirFiles(t *testing.T) {
	for _, style := range []string{"features", "bare"} {
		for _, directed := range []bool{false, true} {
			dir, plain := randomGraphs(t, style)
			path := trained(t, "g", dir, func(s *model.Settings) { s.Directed, s.Task = directed, model.MultiClass })
			labels, shares, s := fromFiles(t, path, dir, false), fromFiles(t, path, dir, true), opened(t, Options{}, path)
			together := predicted(t, s, "g", object{"graphs": plain, "probabilities": true}).Predictions
			for g, row := range together {
				what := fmt.Sprint(style, directed, g)
				same(t, what, row.Prediction, labels.Values[g])
				same(t, what, row.Probabilities["10"], shares.Row(g)[1])
				same(t, what+" alone", predicted(t, s, "g", object{"graphs": plain[g : g+1]}).Predictions[0].Probability, row.Probability)
			}
		}
	}
}

func TestSyntaxTreesGoByTheirNames(t *testing.T) {
	dir, plain := randomGraphs(t, "trees")
	path := trained(t, "code", dir, func(s *model.Settings) { s.Epochs, s.Rate, s.Dropout, s.Patience = 30, 0.02, 0, 0 })
	m := must(model.Load(path))
	s := opened(t, Options{}, path)
	want := fromFiles(t, path, dir, false)
	for g, row := range predicted(t, s, "code", object{"graphs": plain}).Predictions {
		if row.Prediction != want.Words[g] {
			t.Errorf("tree %d is %q, want %q", g, row.Prediction, want.Words[g])
		}
	}

	// Words hide small differences, so the vectors are compared too.
	k, opts := graphs{m, DefaultLimits}, model.RunOptions{Vectors: true}
	q, _, err := k.readPlain(must(encode(object{"graphs": plain})))
	check(t, err)
	vectors := must(m.Predict(t.Context(), k.dataset(q), opts)).Vectors
	for i, x := range must(graphfold.Predict(t.Context(), m, dir, opts)).Vectors {
		same(t, "a vector", float64(vectors[i]), float64(x))
	}

	tree := func(kind, attribute string) object {
		return object{"types": []string{kind}, "attributes": []string{attribute}, "node_features": [][]int{{0, 1}}}
	}
	got := predicted(t, s, "code", object{"graphs": []object{tree("Name", "unheard"), tree("Match", "x")}})
	if got.UnknownNodes != 1 || got.Predictions[0].Error != "" || got.Predictions[1].Prediction != nil {
		t.Errorf("unknown names gave %+v", got)
	}
}

const (
	newNodesPlain = `{"nodes":[{"id":"x","features":[1,2,3],"neighbours":["n0","n2"],"weights":[2,0.5]},
		{"id":9007199254740993,"features":{"c":0,"b":1,"a":-1},"neighbors":["x","n0"]}], "edges":[["x","n4"]], "probabilities":true`
	newNodesTensors = `{"inputs":[{"name":"features","datatype":"FP32","shape":[2,3],"data":[[1,2,3],[-1,1,0]]},
		{"name":"ids","datatype":"BYTES","shape":[2,1],"data":["x","y"]}, {"name":"weights","datatype":"FP64","shape":[5],"data":[2,0.5,1,1,1]},
		{"name":"edges","datatype":"BYTES","shape":[5,2],"data":["n0","x","n2","x","x","y","n0","y","x","n4"]}]`
)

// newNodeTables returns a folder with the same nodes and edges.
func newNodeTables(t *testing.T) string {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "nodes.csv"), []byte("id,a,b,c\nx,1,2,3\ny,-1,1,0\n"), 0o600))
	check(t, os.WriteFile(filepath.Join(dir, "edges.csv"), []byte("source,target,weight\nn0,x,2\nn2,x,0.5\nx,y,1\nn0,y,1\nx,n4,1\n"), 0o600))
	return dir
}

func TestNewNodesGetTheAnswersOfTheirTables(t *testing.T) {
	dir := newNodeTables(t)
	for method, directed := range map[compress.Method]bool{compress.Codes: false, compress.Full: true, compress.VNG: false} {
		path := bundleOf(t, method, directed)
		s := opened(t, Options{}, path)
		for _, alone := range []bool{false, true} {
			ask := func(opts model.RunOptions) *model.Predictions {
				return must(graphfold.PredictNew(t.Context(), must(compress.Load(path)), dir, compress.Asking{OneByOne: alone}, opts))
			}
			names, shares := ask(model.RunOptions{}), ask(model.RunOptions{Probabilities: true})
			for i, row := range predicted(t, s, "net", fmt.Sprintf(`%s,"one_by_one":%t}`, newNodesPlain, alone)).Predictions {
				if same(t, string(method), row.Probabilities["bee"], shares.Row(i)[1]); row.Prediction != names.Words[i] || row.ID != []string{"x", "9007199254740993"}[i] {
					t.Errorf("%s: got %+v, want %s", method, row, names.Words[i])
				}
			}
			body := fmt.Sprintf(`%s,"parameters":{"one_by_one":%t}}`, newNodesTensors, alone)
			outputs := parsed[struct{ Outputs []struct{ Data []any } }](t, send(s, request("/v2/models/net/infer", body))).Outputs
			for i, x := range shares.Values {
				same(t, string(method)+" in the protocol", outputs[1].Data[i], x)
			}
		}
		skipping := predicted(t, s, "net", `{"nodes":[{"features":[1,2,3],"neighbours":["ghost"]},{"features":[1,2,3]}],"skip_unknown":true}`)
		if rows := skipping.Predictions; skipping.SkippedEdges != 1 || !reflect.DeepEqual(rows[0], rows[1]) || rows[0].ID != "" {
			t.Errorf("%s: skipping gave %+v", method, skipping)
		}
	}
}

func TestRequestsToABundleNeverSeeEachOther(t *testing.T) {
	for _, method := range []compress.Method{compress.Codes, compress.Full} {
		s := opened(t, Options{Workers: 3}, bundleOf(t, method, false))
		ask := func(i int) string { // all have one id, and a neighbour in common
			body := fmt.Sprintf(`{"nodes":[{"id":"e","features":[%d,0,1],"neighbours":["n2","n%d"]}],"probabilities":true}`, i, 5*i)
			return send(s, request("/predict/net", body)).Body.String()
		}
		var clients sync.WaitGroup
		var alone []string
		for i := range 16 {
			alone = append(alone, ask(i))
		}
		expect(t, send(s, request("/metrics", nil)), 200, `graphfold_requests_total{code="200",model="net"} 16`)
		for i, want := range alone {
			clients.Go(func() {
				for range 50 {
					if got := ask(i); got != want {
						t.Errorf("%s: got %s, want %s", method, got, want)
						return
					}
				}
			})
		}
		clients.Wait()
	}
}

func TestAWeightedModelAssumesNoWeight(t *testing.T) {
	b := must(compress.Load(bundleOf(t, compress.Full, false)))
	b.Model.Nodes.Weighted = true
	path := filepath.Join(t.TempDir(), "net.bundle")
	check(t, b.Save(path))
	expect(t, send(opened(t, Options{}, path), request("/predict/net", newNodesPlain+"}")), 400, "/nodes/1: 'weights' needs a number for each of the 2 edges")
}
