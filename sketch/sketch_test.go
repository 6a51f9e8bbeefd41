package sketch

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/atomicfile"
	"github.com/graphfold/graphfold/internal/graphtest"
	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/internal/testenv"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
	"github.com/graphfold/graphfold/train"
)

func randomData(seed uint64) *dataset.Dataset {
	data := &dataset.Dataset{Path: "random", Graphs: graphtest.Random(rand.New(rand.NewPCG(seed, 0)), 60)}
	data.Labels.Names = []string{"odd"}
	for g := range data.Graphs.Len() {
		data.Labels.Values = append(data.Labels.Values, float64(g%2))
	}
	return data
}

func small(t *testing.T, preset string) model.Settings {
	s := nodetest.Must(model.Preset(preset))
	s.Layers, s.Width, s.Epochs, s.Batch, s.Seed = 3, 24, 2, 16, 7
	return s
}

func expectRealMemory(t *testing.T, data *dataset.Dataset, s model.Settings) {
	t.Helper()
	got := nodetest.Must(MemoryByBatch(t.Context(), data, s, []int{s.Batch}))[0]
	folded := nodetest.Must(train.Run(t.Context(), data, s, train.Options{}))
	s.Fold = fold.Off
	unfolded := nodetest.Must(train.Run(t.Context(), data, s, train.Options{}))
	if want := (Memory{s.Batch, folded.RowsRatio, folded.ActivationBytes, unfolded.ActivationBytes}); got != want || got.ActivationBytes == 0 {
		t.Errorf("foresaw %+v, but the runs had %+v", got, want)
	}
}

func TestMemoryIsThatOfARealRun(t *testing.T) {
	seed := uint64(0)
	for _, preset := range []string{"default", "ogb", "cos-molhiv"} {
		for _, layer := range nn.Models {
			for _, how := range []string{"exact", "2", "random:0.6"} {
				s := small(t, preset)
				s.Model, s.Fold = layer, nodetest.Must(fold.ParseMode(how))
				if !s.Form.Has(layer) {
					s.Form = nn.PyG
				}
				seed++
				s.Pooling = []nn.Pooling{nn.MeanPooling, nn.MaxPooling, nn.SumPooling, nn.MeanPooling}[seed%4]
				t.Run(fmt.Sprint(preset, "/", layer, "/", how), func(t *testing.T) { expectRealMemory(t, randomData(seed), s) })
			}
		}
	}
}

func TestMemoryInBF16IsThatOfARealRun(t *testing.T) {
	s := small(t, "ogb")
	s.Precision, s.Epochs = model.BF16, 1
	expectRealMemory(t, randomData(1), s)
}

func TestUnlabelledDataCountsAsOneTarget(t *testing.T) {
	opts := Options{Settings: small(t, "default"), Depth: 2}
	data := randomData(3)
	data.Split = &dataset.Split{Train: data.Graphs.All()}
	want := nodetest.Must(Of(t.Context(), data, opts))
	data.Labels = dataset.Labels{}
	if got := nodetest.Must(Of(t.Context(), data, opts)); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestRingsLeaveOneRowABatch(t *testing.T) {
	got := nodetest.Must(RowsByBatch(t.Context(), graphtest.Rings(4, 4, 4, 4, 4), []int{2, 1, 99}, 1, 0))
	// The fifth ring would be a smaller batch of two's, and is left out.
	want := []Rows{{1, []model.Number{0.25, 0.25}}, {2, []model.Number{0.125, 0.125}}, {5, []model.Number{0.05, 0.05}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMolhivRowsAreThoseOfAnIndependentPrototype(t *testing.T) {
	data := nodetest.Must(dataset.Read(t.Context(), testenv.Data(t, "graphs/ogbg_molhiv"), dataset.Options{}))
	got := nodetest.Must(RowsByBatch(t.Context(), data.Graphs, []int{512, 8192}, 5, 0))
	for i, want := range [][]float64{{0.8, 13.5, 42.4, 62.1, 71.4, 76.2}, {0.1, 3.2, 20.2, 39.5, 53.3, 62.7}, {0.04, 1.2, 11.0, 25.6, 38.6, 49.2}} {
		const points = 0.4 // it drew other batches
		if !slices.EqualFunc(got[i].Share, want, func(a model.Number, b float64) bool { return math.Abs(100*float64(a)-b) <= points }) {
			t.Errorf("got %v, want %v%%", got[i], want)
		}
	}
}

const refineInPython = `
import sys
import numpy as np

written, folder = sys.argv[1:]
def table(name):
    return np.loadtxt(f"{folder}/raw/{name}.csv.gz", delimiter=",", dtype=int, ndmin=2)
def numbered(keys):
    numbers = {}
    return [numbers.setdefault(key, len(numbers)) for key in keys]

nodes, edges = table("num-node-list")[:, 0], table("num-edge-list")[:, 0]
ends = table("edge") + np.repeat(np.cumsum(nodes) - nodes, edges)[:, None]
incoming = [[] for _ in range(nodes.sum())]
for (u, v), kind in zip(ends.tolist(), map(tuple, table("edge-feat").tolist())):
    incoming[v].append((u, kind))
    incoming[u].append((v, kind))
want = [numbered(map(tuple, table("node-feat").tolist()))]
for _ in range(3):
    last = want[-1]
    want.append(numbered((last[v], *sorted((last[u], kind) for u, kind in into)) for v, into in enumerate(incoming)))

got = np.load(written, mmap_mode="r")
assert got.dtype == np.int32 and got.shape == (4, nodes.sum()), (got.dtype, got.shape)
assert (got == np.array(want)).all()
`

func TestNumPyReadsTheColoursThatItFindsItself(t *testing.T) {
	const example = "../examples/nci"
	python, path := testenv.Python(t), filepath.Join(t.TempDir(), "colours.npy")
	data := nodetest.Must(dataset.Read(t.Context(), example, dataset.Options{}))
	if err := atomicfile.Write(path, nodetest.Must(ColoursOf(t.Context(), data.Graphs, 3)).WriteNPY); err != nil {
		t.Fatal(err)
	}
	if output, err := exec.Command(python, "-c", refineInPython, path, example).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestACancelledSketchStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	data := randomData(1)
	_, memory := MemoryByBatch(ctx, data, small(t, "default"), []int{8})
	_, rows := RowsByBatch(ctx, data.Graphs, nil, 2, 0)
	_, colours := ColoursOf(ctx, data.Graphs, 2)
	for _, err := range []error{memory, rows, colours} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}
