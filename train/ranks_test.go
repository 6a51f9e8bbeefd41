package train

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/gputest"
	"github.com/graphfold/graphfold/internal/graphtest"
	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/internal/rankstest"
	"github.com/graphfold/graphfold/internal/testenv"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/mpi"
	"github.com/graphfold/graphfold/nn"
)

// among trains on so many ranks, and returns the checkpoint that rank 0 leaves.
func among(t *testing.T, size int, opts Options, run func(Options) (*Result, error)) model.Checkpoint {
	t.Helper()
	opts.Threads, opts.Checkpoint = 1, filepath.Join(t.TempDir(), "checkpoint")
	results := rankstest.Run(size, func(g model.Ranks) *Result {
		own := opts
		if size > 1 {
			own.Ranks = g
		}
		result, err := run(own)
		if err != nil {
			panic(err) // the other ranks would wait for ever
		}
		return result
	})
	for rank, r := range results {
		if !reflect.DeepEqual(r.Model.Weights, results[0].Model.Weights) {
			t.Errorf("rank %d ends with other weights than rank 0", rank)
		}
	}
	c, err := model.LoadCheckpoint(opts.Checkpoint)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// sameSteps compares runs whose weights hardly move, so that Adam's first moment is a plain mean of each step's gradients.
func sameSteps(t *testing.T, got, want model.Checkpoint) {
	t.Helper()
	const tolerance = 2e-3 // of the largest cell; a batch norm of a few rows magnifies rounding
	for i, epoch := range want.Training.History {
		if other := got.Training.History[i]; !(math.Abs(other.Loss/epoch.Loss-1) < 1e-4 && math.Abs(float64(other.ValidLoss/epoch.ValidLoss)-1) < 1e-4) {
			t.Errorf("got %+v, want %+v", other, epoch)
		}
	}
	for what, pair := range map[string][2]nn.Weights{"gradient": {got.Progress.Adam.First, want.Progress.Adam.First}, "value": {got.Progress.Weights, want.Progress.Weights}} {
		var largest, worst float64
		var where string
		for name, tensor := range pair[1] {
			for i, cell := range tensor.Data {
				largest = max(largest, math.Abs(float64(cell)))
				if gap := math.Abs(float64(pair[0][name].Data[i] - cell)); !(gap <= worst) {
					worst, where = gap, name
				}
			}
		}
		if !(worst < tolerance*largest) {
			t.Errorf("the %s of %s is off by %g, where the largest is %g", what, where, worst, largest)
		}
	}
}

func labelledAtRandom(seed uint64, graphs int) *dataset.Dataset {
	rng := rand.New(rand.NewPCG(seed, 0))
	data := &dataset.Dataset{Path: "random", Graphs: graphtest.Random(rng, graphs), Labels: dataset.Labels{Names: []string{"a", "b"}}}
	for range graphs {
		data.Labels.Values = append(data.Labels.Values, rng.Float64(), []float64{rng.Float64(), math.NaN()}[rng.IntN(2)])
	}
	all := graph.Numbers(graphs)
	data.Split = &dataset.Split{Name: "own", Train: all[3:], Valid: all[:2], Test: all[2:3]}
	return data
}

func frozen(name string, form nn.Form) model.Settings {
	s := small(2)
	s.Model, s.Form, s.Dropout, s.Rate, s.Batch = name, form, 0, 1e-12, 6 // which leaves two of seven ranks idle
	s.VirtualNode, s.Residual, s.Layers = form == nn.COS, form == nn.COS, 3
	if form == nn.COS {
		s.Slope = 0.99 // or a cell that rounding takes across zero would change the gradients by more than the tolerance
	}
	return s
}

func TestRanksTakeTheStepsOfOne(t *testing.T) {
	seed := uint64(0)
	for _, form := range []nn.Form{nn.OGB, nn.PyG, nn.COS, nn.Lean} {
		for _, name := range nn.Models {
			if seed++; !form.Has(name) {
				continue
			}
			t.Run(fmt.Sprint(form, "/", name), func(t *testing.T) {
				s, data := frozen(name, form), labelledAtRandom(seed, 23)
				if s.Fold = []fold.Mode{fold.Exact, fold.Off}[seed%2]; name == "gin" {
					s.Width = 128 // wide enough to be sent layer by layer
				} else if name == "gcn" {
					s.Ensemble = 2
				}
				run := func(opts Options) (*Result, error) { return Run(t.Context(), data, s, opts) }
				alone := among(t, 1, Options{}, run)
				for _, size := range []int{2, 4, 7} {
					sameSteps(t, among(t, size, Options{}, run), alone)
				}
			})
		}
	}
}

// The test starts itself under mpirun, and the variable tells those copies where rank 0 is to leave its checkpoint.
func TestMPIRanksTakeTheStepsOfOne(t *testing.T) {
	const variable = "GRAPHFOLD_TEST_CHECKPOINT"
	s, data := frozen("gin", nn.COS), labelledAtRandom(1, 14)
	s.Width, s.Layers, s.Batch = 128, 2, 4 // one batch has three graphs
	run := func(opts Options) (*Result, error) { return Run(t.Context(), data, s, opts) }
	if path := os.Getenv(variable); path != "" {
		job := nodetest.Must(mpi.Join(t.Context()))
		if _, err := run(Options{Ranks: job.Ranks, Threads: job.Threads, Checkpoint: path}); err != nil || job.Ranks == nil {
			t.Fatal(job.Ranks, err)
		}
		job.Finish()
		return
	}
	launchers, alone := testenv.Launchers(t), among(t, 1, Options{}, run)
	for _, mpirun := range launchers {
		for _, size := range []int{2, 4} {
			path := filepath.Join(t.TempDir(), "checkpoint")
			t.Setenv(variable, path)
			if out, err := mpirun.Command(t, size, os.Args[0], "-test.run=^"+t.Name()+"$").CombinedOutput(); err != nil {
				t.Fatalf("%s: %v\n%s", mpirun, err, out)
			}
			sameSteps(t, nodetest.Must(model.LoadCheckpoint(path)), alone)
		}
	}
}

func TestRanksTakeTheStepsOfOneOnNodes(t *testing.T) {
	data := nodetest.Communities(1, 300, 4, false)
	for _, kind := range nodetest.Kinds {
		t.Run(kind, func(t *testing.T) {
			s := nodetest.Settings(kind)
			s.Dropout, s.Rate, s.Epochs = 0, 1e-12, 2
			run := func(opts Options) (*Result, error) { return RunNodes(t.Context(), data, s, opts) }
			sameSteps(t, among(t, 3, Options{}, run), among(t, 1, Options{}, run))
		})
	}
}

func TestRanksLearnFromDrawnNeighbours(t *testing.T) {
	data := nodetest.Communities(1, 600, 4, false)
	c := among(t, 3, Options{}, func(opts Options) (*Result, error) { return RunNodes(t.Context(), data, sampled("sage"), opts) })
	if valid := c.Training.Valid(); !(valid > 0.85) {
		t.Errorf("the accuracy is %v", valid)
	}
}

func TestRanksOnAGPUTakeTheStepsOfOne(t *testing.T) {
	s, data := frozen("gin", nn.COS), labelledAtRandom(1, 15)
	s.Epochs, s.Layers = 1, 2
	run := func(opts Options) (*Result, error) { return Run(t.Context(), data, s, opts) }
	sameSteps(t, among(t, 2, Options{Device: gputest.Device(t)}, run), among(t, 1, Options{}, run))
	s = nodetest.Settings("sage")
	s.Dropout, s.Rate, s.Epochs = 0, 1e-12, 1
	run = func(opts Options) (*Result, error) {
		return RunNodes(t.Context(), nodetest.Communities(1, 60, 4, false), s, opts)
	}
	sameSteps(t, among(t, 2, Options{Device: gputest.Device(t)}, run), among(t, 1, Options{}, run))
}

func TestRanksThatDifferAreRefused(t *testing.T) {
	for what, change := range map[string]func(*model.Settings, *dataset.Dataset){
		"settings": func(s *model.Settings, _ *dataset.Dataset) { s.Rate /= 2 },
		"data":     func(_ *model.Settings, d *dataset.Dataset) { d.Labels.Values[0]++ },
	} {
		for _, err := range rankstest.Run(3, func(g model.Ranks) error {
			s, data := small(1), chains(40, measured)
			if g.Rank() == 2 {
				change(&s, data)
			}
			_, err := Run(t.Context(), data, s, Options{Ranks: g})
			return err
		}) {
			if err == nil || !strings.Contains(err.Error(), "ranks 0 and 2 differ in their "+what) {
				t.Errorf("%s: %v", what, err)
			}
		}
	}
}

func TestAllRanksStopWhenTheCheckpointCannotBeWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file", "checkpoint")
	if err := os.WriteFile(filepath.Dir(path), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	epochs := rankstest.Run(2, func(g model.Ranks) int {
		s := small(1_000_000)
		s.Patience = 0
		r, err := Run(t.Context(), chains(40, measured), s, Options{Ranks: g, Checkpoint: path, Threads: 1})
		if r == nil || err == nil {
			t.Errorf("rank %d has the result %v and the error %v", g.Rank(), r, err)
			return -g.Rank()
		}
		return len(r.Model.Training.History)
	})
	if epochs[0] != epochs[1] {
		t.Errorf("the ranks stopped after %v epochs", epochs)
	}
}
