package graphfold

import (
	"bytes"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/train"
)

const example = "examples/nci"

// The files under testdata/vN were written by the first build of that format, and
// are never written again. The figures here are what that build printed.
func TestFilesOfEveryFormatStillWork(t *testing.T) {
	t.Run("v1", func(t *testing.T) { expectFormat(t, "testdata/v1", []float64{0.157065, 0.327693, 0.224787}, 0.55483) })
	t.Run("v2", func(t *testing.T) { expectFormat(t, "testdata/v2", []float64{0.213099, 0.589227, 0.202721}, 0.57203) })
}

func expectFormat(t *testing.T, dir string, predictions []float64, thirdLoss float64) {
	m, err := Load(dir + "/model.safetensors")
	if err != nil {
		t.Fatal(err)
	}
	p, err := Predict(t.Context(), m, example, RunOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for g, want := range predictions {
		if !(math.Abs(p.Values[g]-want) <= 1e-5) {
			t.Errorf("graph %d: got %g, want %g", g, p.Values[g], want)
		}
	}

	from, err := model.LoadCheckpoint(dir + "/checkpoint.safetensors")
	if err != nil {
		t.Fatal(err)
	}
	r, err := Train(t.Context(), example, filepath.Join(t.TempDir(), "m"), from.Training.Settings, TrainOptions{From: &from})
	if err != nil {
		t.Fatal(err)
	}
	if history := r.Model.Training.History; len(history) != 3 || !(math.Abs(history[2].Loss-thirdLoss) <= 1e-3) {
		t.Errorf("resuming gave %+v, want a third epoch with a loss of %g", history, thirdLoss)
	}
}

func TestADivergedRunDoesNotReplaceAModel(t *testing.T) {
	dir := t.TempDir()
	path, before := filepath.Join(dir, "m.safetensors"), nodetest.Must(os.ReadFile("testdata/v2/model.safetensors"))
	if err := os.WriteFile(path, before, 0o600); err != nil {
		t.Fatal(err)
	}
	from, err := model.LoadCheckpoint("testdata/v1/checkpoint.safetensors")
	if err != nil {
		t.Fatal(err)
	}
	copy(from.Progress.Weights["layers.0.expand.weight"].Data, []float32{3e38, 3e38})

	_, err = Train(t.Context(), example, path, from.Training.Settings, TrainOptions{From: &from})
	if !errors.Is(err, train.ErrDiverged) || !strings.Contains(err.Error(), "m.last-good.safetensors holds the last good weights, from epoch 2") {
		t.Fatalf("got %v", err)
	}
	if after, err := os.ReadFile(path); err != nil || !bytes.Equal(after, before) {
		t.Errorf("the output now holds %d bytes (%v)", len(after), err)
	}
	if m, err := Load(filepath.Join(dir, "m.last-good.safetensors")); err != nil || m.Training.BestEpoch != 2 {
		t.Errorf("the last good model: %v", err)
	}
}

func TestADivergedRunWritesNothingBesideADevice(t *testing.T) {
	path := filepath.Join(t.TempDir(), "null")
	if err := os.Symlink(os.DevNull, path); err != nil {
		t.Skip(err)
	}
	m := nodetest.Must(Load("testdata/v2/model.safetensors"))
	if _, err := save(&TrainResult{Model: m}, train.ErrDiverged, path, ""); len(nodetest.Must(os.ReadDir(filepath.Dir(path)))) != 1 {
		t.Errorf("a file was left beside it: %v", err)
	}
}

func TestInputsAreProtected(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, protected := range map[string]bool{
		"model": true, "data/raw/edge.csv.gz": true, "data/split/time/test.csv": true, "data/X_A.txt": true,
		"data/nodes.csv": true, "data/scores.csv": false, "raw/scores.txt": false,
	} {
		text := map[string]string{"data/scores.csv": "id,pred_label,error\n"}[name]
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
		if err := ProtectInputs(name, "./model", "data/"); (err != nil) != protected {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAnOutputReplacesOnlyItsOwnKind(t *testing.T) {
	page := filepath.Join(t.TempDir(), "page")
	if err := os.WriteFile(page, []byte("<!DOCTYPE html>"), 0o600); err != nil {
		t.Fatal(err)
	}
	for original, own := range map[string]FileKind{
		"testdata/v1/model.safetensors": ModelFile, "testdata/v3/vng.bundle": BundleFile, "examples/logp.csv": "", page: PageFile,
		"testdata/v1/checkpoint.safetensors": "", example + "/raw/edge.csv.gz": "",
	} {
		path := filepath.Join(t.TempDir(), "out")
		if err := os.WriteFile(path, nodetest.Must(os.ReadFile(original)), 0o600); err != nil {
			t.Fatal(err)
		}
		for _, kind := range []FileKind{ModelFile, BundleFile, WeightsFile, ArrayFile, PageFile, PredictionsFile} {
			if err := CheckOutput(path, kind); (err == nil) != (kind == own) {
				t.Errorf("%s over %s: got %v", kind, original, err)
			}
		}
		if own != ModelFile {
			if _, err := Train(t.Context(), example, path, Settings{}, TrainOptions{}); err == nil || !strings.Contains(err.Error(), "is not replaced with a model") {
				t.Errorf("training over %s: got %v", original, err)
			}
		}
	}
}
