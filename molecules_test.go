package graphfold

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/moltest"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/train"
)

func small(t *testing.T, epochs int) Settings {
	s, err := Preset(model.MoleculesPreset)
	if err != nil {
		t.Fatal(err)
	}
	s.Layers, s.Width, s.Epochs, s.Patience = 2, 16, epochs, 0
	return s
}

// trained returns the result with the model as it is read back, and that file.
func trained(t *testing.T, data string, s Settings, opts TrainOptions) (*TrainResult, []byte) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "m")
	r, err := Train(t.Context(), data, path, s, opts)
	if err != nil {
		t.Fatal(err)
	}
	file, err := os.ReadFile(path)
	if r.Model, _ = Load(path); err != nil || r.Model == nil {
		t.Fatal("the model cannot be read")
	}
	return r, file
}

func predicted(t *testing.T, m *Model, data string, opts RunOptions) *Predictions {
	t.Helper()
	p, err := Predict(t.Context(), m, data, opts)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// chains has a row for each of so many chains, with what the label makes of its count of nitrogens.
func chains(t *testing.T, header string, rows int, label func(row, nitrogens int) string) string {
	return moltest.Table(t, header, rows, func(i int) string {
		return moltest.Chain(81+i) + "," + label(i, strings.Count(moltest.Chain(81+i), "N"))
	})
}

func countNitrogens(_, nitrogens int) string { return fmt.Sprint(nitrogens, ".5") }

func TestResultsAreInTheDatasUnits(t *testing.T) {
	data := moltest.Table(t, "smiles,y,split", 20, func(i int) string {
		return fmt.Sprintf("%s,%d,%s", strings.Repeat("C", i+1), 1010+10*i, []string{"train", "train", "valid", "train", "test"}[i%5])
	})
	s, _ := Preset(model.MoleculesPreset)
	r, _ := trained(t, data, s, TrainOptions{LeastSteps: train.EnoughSteps})
	values := predicted(t, r.Model, data, RunOptions{}).Values
	for i, value := range values {
		if !(math.Abs(value-float64(1010+10*i)) < 10) {
			t.Errorf("%d carbons give %g", i+1, value)
		}
	}
	var squares float64
	for i := 4; i < 20; i += 5 {
		squares += math.Pow(values[i]-float64(1010+10*i), 2)
	}
	if rmse := math.Sqrt(squares / 4); !(math.Abs(rmse-float64(r.Test)) < 1e-3) {
		t.Errorf("the predictions have an RMSE of %g, and %v was reported", rmse, r.Test)
	}
}

func TestEvaluationDrawsTheTrainingsSplitAgain(t *testing.T) {
	s := small(t, 1)
	s.Seed = 3
	r, _ := trained(t, "examples/logp.csv", s, TrainOptions{})
	e, err := Evaluate(t.Context(), r.Model, "examples/logp.csv", "", RunOptions{})
	if err != nil || e.Split != "scaffold" || e.OtherSplit || !(math.Abs(float64(e.Score("test")-r.Test)) < 1e-5) {
		t.Fatalf("got %+v, want a test score of %v (%v)", e, r.Test, err)
	}
	if e, err := Evaluate(t.Context(), r.Model, "examples/logp.csv", "random", RunOptions{}); err != nil || e.Parts[2].Graphs > r.TestPart.Graphs/4 {
		t.Errorf("another split tests molecules of the training: %+v (%v)", e, err)
	}
}

func sizes(t *testing.T, m *Model, data string) (text string) {
	t.Helper()
	e, err := Evaluate(t.Context(), m, data, "", RunOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range e.Parts {
		text += fmt.Sprintf("%s %d ", part.Name, part.Graphs)
	}
	return strings.TrimSpace(text)
}

func TestAChangedTableTestsOnlyUnseenMolecules(t *testing.T) {
	// The sulphur marks one end, so that no two of these are the same molecule.
	table := func(header string, rows int, rest string, spell func(string) string) string {
		return moltest.Table(t, header, rows, func(i int) string { return fmt.Sprintf("%s,%d.5%s", spell("S"+moltest.Chain(81+i)), i, rest) })
	}
	backwards := func(smiles string) string {
		atoms := []byte(smiles)
		slices.Reverse(atoms)
		return string(atoms)
	}
	r, _ := trained(t, table("smiles,y", 50, "", strings.Clone), small(t, 1), TrainOptions{})
	respelled := table("smiles,y", 50, "", backwards)
	for data, want := range map[string]string{
		respelled:                                       "train 40 valid 5 test 5",
		table("smiles,y", 53, "", strings.Clone):        "train 40 valid 5 test 8",
		table("smiles,y,split", 53, ",test", backwards): "train 40 valid 5 test 8",
		table("smiles,y", 4, "", func(s string) string { return "F" + s }): "all 4",
	} {
		if got := sizes(t, r.Model, data); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if e, err := Evaluate(t.Context(), r.Model, respelled, "", RunOptions{}); err != nil || !(math.Abs(float64(e.Score("test")-r.Test)) < 1e-5) {
		t.Errorf("got %+v, want a test score of %v (%v)", e, r.Test, err)
	}
}

func TestFineTuningIsNotTestedOnWhatTheFirstModelLearnt(t *testing.T) {
	table := func(target string, parts ...string) string {
		return moltest.Table(t, "smiles,split,"+target, len(parts), func(i int) string { return fmt.Sprintf("S%s,%s,%d.5", moltest.Chain(i), parts[i], i) })
	}
	first, _ := trained(t, table("y", "train", "train", "train", "test"), small(t, 1), TrainOptions{})
	s, err := train.FineTuning(small(t, 1), first.Model, "first")
	if err != nil {
		t.Fatal(err)
	}
	for target, want := range map[string]string{"y": "1 2 2, train 5 valid 1 test 2", "other": "2 3 0, train 3 valid 2 test 3"} {
		data := table(target, "test", "valid", "train", "test", "valid", "train", "train", "test")
		r, _ := trained(t, data, s, TrainOptions{Init: first.Model})
		again, _ := trained(t, data, s, TrainOptions{From: &model.Checkpoint{Model: r.Model}})
		for _, r := range []*TrainResult{r, again} {
			if got := fmt.Sprintf("%d %d %d, %s", r.ValidPart.Graphs, r.TestPart.Graphs, len(r.Skipped), sizes(t, r.Model, data)); got != want {
				t.Errorf("%s: got %s, want %s", target, got, want)
			}
		}
	}
}

func TestTinyAndRepeatedMoleculesTrain(t *testing.T) {
	for _, smiles := range [][]string{{"CCO", "CCN", "CCC", "CCCl", "C"}, slices.Repeat([]string{"c1ccccc1"}, 4)} {
		data := moltest.Table(t, "smiles,y,split", len(smiles), func(i int) string { return fmt.Sprintf("%s,%d.5,train", smiles[i], i) })
		s := small(t, 2)
		s.Batch, s.Dropout = 4, 0
		folded, _ := trained(t, data, s, TrainOptions{})
		s.Fold = fold.Off
		unfolded, _ := trained(t, data, s, TrainOptions{})
		// The first loss precedes any step. Adam magnifies the rounding in gradients that should be zero, as benzene's are.
		a, b := folded.Model.Training.History, unfolded.Model.Training.History
		if !folded.Model.Weights.Finite() || !(math.Abs(a[0].Loss-b[0].Loss) < 1e-3) || len(smiles) == 4 && a[0].RowsRatio != 1.0/24 {
			t.Errorf("%v: folded %+v, unfolded %+v", smiles, a, b)
		}
	}
}

func TestASeedGivesOneFileOnAnyThreads(t *testing.T) {
	data, s := chains(t, "smiles,y", 50, countNitrogens), small(t, 3)
	s.Seed = 1
	_, one := trained(t, data, s, TrainOptions{Threads: 1})
	if _, four := trained(t, data, s, TrainOptions{Threads: 4}); !bytes.Equal(one, four) {
		t.Error("the files differ")
	}
}

func TestAnEnsembleWithFoldsResumesToTheSameFile(t *testing.T) {
	data, s := chains(t, "smiles,y", 60, countNitrogens), small(t, 3)
	s.Ensemble, s.Folds = 2, 3
	r, want := trained(t, data, s, TrainOptions{})
	if folds := r.Model.Training.Folds; len(folds) != 3 || folds[0].Graphs+folds[1].Graphs+folds[2].Graphs != 60 {
		t.Fatalf("the folds are %+v", folds)
	}
	path := filepath.Join(t.TempDir(), "m")
	// The runs stop in the model's own training, in the second fold, and not at all.
	for i, epochs := range []int{2, 1 + 3 + 1, 2*3 + 1} {
		from, err := Resumable(path)
		if err != nil {
			t.Fatal(err)
		}
		ctx, stop := context.WithCancel(t.Context())
		_, err = Train(ctx, data, path, s, TrainOptions{From: from, OnEpoch: func(train.Report) {
			if epochs--; epochs == 0 {
				stop()
			}
		}})
		stop()
		if _, absent := os.Stat(path); errors.Is(err, context.Canceled) != (i < 2) || (absent != nil) != (i < 2) {
			t.Fatalf("run %d: %v, and of its model: %v", i, err, absent)
		}
	}
	if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the resumed run wrote another file (%v)", err)
	}
}

func TestDescriptorsAreLearntAndFoundByName(t *testing.T) {
	data := chains(t, "smiles,y,heat,constant", 100, func(i, _ int) string { return fmt.Sprintf("%d.5,%d,5", i*37%100, 300+i*37%100) })
	s := small(t, 60)
	s.Descriptors, s.Rate, s.Batch = []string{"heat", "constant"}, 0.02, 16
	r, _ := trained(t, data, s, TrainOptions{})
	p := predicted(t, r.Model, moltest.File(t, "t.csv", "constant,Heat,smiles", "5,310,CNCOCN", "5,390,CNCOCN", "5,,CNCOCN"), RunOptions{})
	if rise := p.Values[1] - p.Values[0]; !(math.Abs(rise-80) < 20) || p.Errors[2] == nil {
		t.Errorf("got %v and %v", p.Values, p.Errors)
	}
}

func TestFineTuningStartsFromTheModel(t *testing.T) {
	s := small(t, 30)
	s.Rate, s.Batch = 0.01, 16
	first, _ := trained(t, chains(t, "smiles,y", 160, countNitrogens), s, TrainOptions{})
	tune := func(data string) *Model {
		s, err := train.FineTuning(small(t, 1), first.Model, "first")
		if err != nil {
			t.Fatal(err)
		}
		s.Rate, s.Ensemble = 1e-12, 2
		r, _ := trained(t, data, s, TrainOptions{Init: first.Model})
		return r.Model
	}
	same := func(m *Model, name string) bool {
		return slices.EqualFunc(m.Weights[name].Data, first.Model.Weights[name].Data, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 })
	}
	m := tune(moltest.Table(t, "smiles,y", 20, func(i int) string { return fmt.Sprintf("%sS,%d.5", moltest.Chain(i), 100+i) }))
	if !same(m, "nodes.table") || !same(m, "head.weight") || !reflect.DeepEqual(m.Task.Mean, first.Model.Task.Mean) || fmt.Sprint(m.Familiar.Elements) != "[C N O S]" {
		t.Errorf("for the same target, the weights, the scale or the elements were not kept: %v", m.Familiar.Elements)
	}
	if spread := predicted(t, m, moltest.File(t, "t.smi", "CNNC"), RunOptions{}).Spread[0]; !(spread > 1e-3) {
		t.Errorf("the members are copies, with a spread of %g", spread)
	}
	if m = tune(chains(t, "smiles,other", 20, countNitrogens)); !same(m, "nodes.table") || same(m, "head.weight") {
		t.Error("for another target, only the head must be new")
	}
}

func TestWordsAreClasses(t *testing.T) {
	names := []string{"none", "one", "Many"}
	data, s := chains(t, "smiles,amines", 160, func(_, nitrogens int) string { return names[min(nitrogens, 2)] }), small(t, 40)
	s.Rate, s.Batch, s.Balance = 0.01, 16, true
	r, _ := trained(t, data, s, TrainOptions{})
	asked := moltest.File(t, "t.smi", "COCCOC", "CNNCNN")
	p := predicted(t, r.Model, asked, RunOptions{Probabilities: true})
	if words := predicted(t, r.Model, asked, RunOptions{}).Words; fmt.Sprint(words, p.Targets) != "[none Many] [amines_Many amines_none amines_one]" || p.Row(1)[0] < 0.5 {
		t.Errorf("got %v, and %v for %v", words, p.Values, p.Targets)
	}
}

func TestAFeaturizedFolderScoresAsItsTable(t *testing.T) {
	data, folder := chains(t, "smiles,y", 40, countNitrogens), filepath.Join(t.TempDir(), "folder")
	s := small(t, 1)
	s.Featuriser = "ogb"
	if _, err := Featurize(t.Context(), data, folder, s, false); err != nil {
		t.Fatal(err)
	}
	fromTable, _ := trained(t, data, s, TrainOptions{})
	fromFolder, _ := trained(t, folder, small(t, 1), TrainOptions{})
	again := filepath.Join(t.TempDir(), "again")
	if _, err := Featurize(t.Context(), folder, again, Settings{}, false); err != nil {
		t.Fatal(err)
	}
	want := predicted(t, fromTable.Model, data, RunOptions{})
	for i, got := range []*Predictions{
		predicted(t, fromTable.Model, folder, RunOptions{}), predicted(t, fromTable.Model, again, RunOptions{}), predicted(t, fromFolder.Model, data, RunOptions{}),
	} {
		if !slices.Equal(got.Targets, want.Targets) || !slices.EqualFunc(got.Values, want.Values, func(a, b float64) bool { return math.Abs(a-b) < 1e-5 }) {
			t.Errorf("pairing %d: got %v %v, want %v", i, got.Targets, got.Values, want.Values)
		}
	}
}
