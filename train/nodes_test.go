package train

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/gputest"
	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nodes"
)

func TestModelsForNodesLearnFromTheGraph(t *testing.T) {
	data := nodetest.Communities(1, 600, 4, false)
	bare := *data
	bare.Edges.From, bare.Edges.To = nil, nil
	alone := nodetest.Must(RunNodes(t.Context(), &bare, nodetest.Settings("sage"), Options{})).Test
	for _, kind := range nodetest.Kinds {
		for _, s := range []model.Settings{nodetest.Settings(kind), sampled(kind)} {
			r := nodetest.Must(RunNodes(t.Context(), data, s, Options{}))
			if !(r.Test > alone+0.05 && r.Test > 0.85) {
				t.Errorf("%s, batch %d: the accuracy is %v, and %v with no edges", kind, s.Batch, r.Test, alone)
			}
			e := nodetest.Must(nodetest.Must(nodes.Bind(r.Model, data)).Evaluate("", model.RunOptions{Precision: s.Precision}))
			if e.Score("valid") != r.Valid || e.Score("test") != r.Test {
				t.Errorf("%s: training reported %v and %v, and evaluation %v", kind, r.Valid, r.Test, e.Parts)
			}
		}
	}
}

func sampled(kind string) model.Settings {
	s := nodetest.Settings(kind)
	s.Batch, s.Fanout, s.Epochs, s.Precision = 64, []int{4, 3}, 12, model.BF16
	return s
}

func TestStepsGoFromTheWholeGraphToSmallSamples(t *testing.T) {
	for _, c := range []struct {
		nodes, batch, memory int
		want                 []int // a sample is tried with its features pinned, and then without
	}{
		{200, 0, 1, []int{120, 64, 64, 32, 32}}, {200, 50, 0, []int{50, 50}},
		{2000, 0, 0, []int{1200, 1024, 1024, 512}}, {2000, 0, 1, []int{1024, 1024, 512, 512}}, {2000, 1200, 1, []int{1200}},
	} {
		s := nodetest.Settings("sage")
		s.Batch = c.batch
		g := nodetest.Must(nodes.Untrained(nodetest.Communities(1, c.nodes, 4, false), s))
		r := &nodeCourse{run: &run{problem: &problem{model: g.Model, truth: g.Truth, train: g.Split.Train}, opts: Options{Memory: c.memory}}, graph: g, seen: g.ForTraining()}
		var got []int
		for range r.steps(backend.Traits{}) {
			if got = append(got, g.Model.Training.Settings.Batch); len(got) == max(len(c.want), 4) {
				break
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestSeveralLabelsANode(t *testing.T) {
	data := nodetest.Communities(1, 400, 4, false)
	labels := dataset.NodeLabels{Name: "tags", Classes: []string{"odd", "high"}, Multi: true}
	for v := range data.Count {
		labels.Values = append(labels.Values, float32(v%2), float32(v%4/2))
	}
	data.Labels, labels.Values[0] = labels, float32(math.NaN())
	if r := nodetest.Must(RunNodes(t.Context(), data, nodetest.Settings("sage"), Options{})); r.Model.Task.Kind != model.MultiLabel || !(r.Test > 0.95) {
		t.Errorf("the task is %s, and its score %v", r.Model.Task.Kind, r.Test)
	}
}

func TestTrainingSeesNoTestNodeUnlessTold(t *testing.T) {
	for _, transductive := range []bool{false, true} {
		data, s := nodetest.Communities(1, 200, 4, false), nodetest.Settings("gcn")
		s.Epochs, s.Transductive = 5, transductive
		before := nodetest.Must(RunNodes(t.Context(), data, s, Options{}))
		for _, v := range data.Split.Test {
			data.Features[v*4], data.Labels.Values[v] = 9, 0
		}
		after := nodetest.Must(RunNodes(t.Context(), data, s, Options{}))
		if same := reflect.DeepEqual(before.Model.Weights, after.Model.Weights) && before.Valid == after.Valid; same == transductive {
			t.Errorf("with Transductive %t, the runs being the same is %t", transductive, same)
		}
	}
}

func TestARunOnNodesResumesExactlyOnOtherThreads(t *testing.T) {
	data := nodetest.Communities(1, 300, 4, true)
	for _, s := range []model.Settings{nodetest.Settings("gat"), sampled("sage")} {
		s.Epochs = 6
		ctx, stop := context.WithCancel(t.Context())
		opts := Options{Threads: 1, Checkpoint: filepath.Join(t.TempDir(), "c"), OnEpoch: func(r Report) {
			if r.Number == 3 {
				stop()
			}
		}}
		if _, err := RunNodes(ctx, data, s, opts); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		resumed := nodetest.Must(RunNodes(t.Context(), data, s, Options{Threads: 3, From: new(nodetest.Must(model.LoadCheckpoint(opts.Checkpoint)))}))
		if unbroken := nodetest.Must(RunNodes(t.Context(), data, s, Options{Threads: 2})); !reflect.DeepEqual(resumed.Model, unbroken.Model) {
			t.Errorf("%s: the models differ", s.Model)
		}
	}
}

func TestNodesAreLearntOnTheGPU(t *testing.T) {
	data, s := nodetest.Communities(1, 200, 4, false), nodetest.Settings("sage")
	s.Epochs = 15
	for _, s := range []model.Settings{s, sampled("gcn")} {
		if r := nodetest.Must(RunNodes(t.Context(), data, s, Options{Device: gputest.Device(t)})); !(r.Test > 0.8) {
			t.Errorf("%s: the accuracy is %v", s.Model, r.Test)
		}
	}
}
