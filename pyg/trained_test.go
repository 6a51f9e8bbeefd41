package pyg

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/compress"
	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/internal/tensorfile"
	"github.com/graphfold/graphfold/internal/testenv"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

func inPyG(t *testing.T, job, folder string) (figures map[string]float64) {
	command := exec.CommandContext(t.Context(), testenv.Python(t), "-B", "testdata/trained_models.py", job, testenv.Data(t, ""), folder)
	command.Stderr = os.Stderr
	out, err := command.Output()
	if err != nil || json.Unmarshal(out, &figures) != nil {
		t.Fatalf("%s: %v\n%s", job, err, out)
	}
	return figures
}

func TestModelsTrainedInPyG(t *testing.T) {
	if testing.Short() {
		t.Skip("this trains 30 models in PyG")
	}
	folder, cora, bace := t.TempDir(), testenv.Data(t, "nodes/cora"), testenv.Data(t, "graphs/ogbg_molbace")
	accuracies, models := inPyG(t, "train", folder), map[string]*model.Model{}
	for _, weights := range nodetest.Must(filepath.Glob(filepath.Join(folder, "*.weights"))) {
		stem := strings.TrimSuffix(weights, ".weights")
		name := filepath.Base(stem)
		imported, err := Import(t.Context(), weights, Options{Check: stem + ".check"})
		if err != nil {
			t.Fatal(err)
		}
		t.Logf("%s: %+v", name, *imported.Proof)
		models[name] = imported.Model
	}
	if len(models) != len(accuracies)+5 || len(accuracies) == 0 {
		t.Fatalf("%d models were imported", len(models))
	}

	t.Run("eval gives PyG's accuracy, and a bundle keeps it", func(t *testing.T) {
		for _, name := range []string{"GAT-default", "GCN-cat", "arxiv-sage"} {
			const oneNode = 0.002
			got := nodetest.Must(graphfold.Evaluate(t.Context(), models[name], cora, "", model.RunOptions{})).Score("test")
			bundle := nodetest.Must(graphfold.Compress(t.Context(), models[name], cora, "", filepath.Join(folder, "bundle"), graphfold.CompressOptions{Ratio: 0.01}, model.RunOptions{}))
			if !(math.Abs(float64(got)-accuracies[name]) < oneNode && bundle.Own.Agreement > 0.95 && bundle.Own.Agreement > bundle.Alone.Agreement) {
				t.Errorf("%s: accuracy %v, and %v in PyG; its bundle has %+v", name, got, accuracies[name], bundle.Summary)
			}
		}
	})

	t.Run("a served bundle gives PyG's answers", func(t *testing.T) {
		for _, name := range []string{"GAT-default", "GIN-cat", "arxiv-sage"} {
			stem := filepath.Join(folder, name)
			full, codes := servedShare(t, stem, compress.Options{Method: compress.Full}, 1e-4), servedShare(t, stem, compress.Options{Ratio: 0.01}, 0.1)
			if t.Log(name, full, codes); full < 1 || codes < 0.9 {
				t.Errorf("%s: of its answers, %g are right from the full graph, and %g near from codes", name, full, codes)
			}
		}
	})

	t.Run("SMILES give the answers of OGB's features", func(t *testing.T) {
		m := models["ogb-gin-virtual"]
		got := nodetest.Must(graphfold.Predict(t.Context(), m, filepath.Join(bace, "mapping/mol.csv.gz"), model.RunOptions{})).Values
		for i, logit := range nodetest.Must(readSample(filepath.Join(folder, "ogb-gin-virtual.check"))).out.Data {
			if want := 1 / (1 + math.Exp(-float64(logit))); !(math.Abs(got[i]-want) < 1e-5) {
				t.Fatalf("molecule %d: got %g, want %g", i, got[i], want)
			}
		}
	})

	t.Run("a wrong assumption fails the check, and is named", func(t *testing.T) {
		for name, wrong := range map[string][3]string{"GCN-max": {"jk", "last", "jk=max"}, "ogb-gcn": {"graph_pooling", "mean", "graph_pooling=max"}} {
			stem := filepath.Join(folder, name)
			_, err := Import(t.Context(), stem+".weights", Options{Check: stem + ".check", Arguments: map[string]string{wrong[0]: wrong[1]}})
			wantError(t, err, "they agree with --arg "+wrong[2])
		}
	})

	// Our own models go there too, and must give what they give here.
	own := map[string]*model.Model{"ogb-gin": moleculeModel("gin", true), "ogb-gcn": moleculeModel("gcn", false)}
	for _, kind := range []string{"gcn", "sage", "gin", "gat", "gin-first"} {
		own[kind] = nodeModel(kind, 1433)
	}
	for name, m := range own {
		sample := nodetest.Must(readSample(filepath.Join(folder, map[bool]string{true: "ogb-gin.check", false: "GCN-cat.check"}[m.Nodes == nil])))
		out := nodetest.Must(sample.outputs(t.Context(), m))
		models["own-"+name] = m
		check := tensorfile.File{Tensors: stateDict{"out": nn.Tensor{Shape: []int{len(out) / m.Network.Outputs, m.Network.Outputs}, Data: out}}}
		must(t, tensorfile.WriteForeign(filepath.Join(folder, "own-"+name+".check"), check))
	}
	for name, m := range models {
		stem := filepath.Join(folder, name)
		must(t, os.WriteFile(stem+".py", []byte(nodetest.Must(Export(m, stem+".exported")).Python), 0o666))
	}
	shares := inPyG(t, "reload", folder)
	for name := range models {
		if share, ok := shares[name]; !ok || !(share <= DefaultTolerance) {
			t.Errorf("%s, exported and reloaded, is off by %g", name, share)
		}
	}
	t.Log("after export:", shares)
}
