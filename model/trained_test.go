package model_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/graphtest"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/train"
)

// trained returns a regression on random graphs, with a drawn split.
func trained(t *testing.T, preset string) (*model.Model, *dataset.Dataset) {
	rng := rand.New(rand.NewPCG(5, 0))
	data := &dataset.Dataset{Path: "random", Graphs: graphtest.Random(rng, 80), Labels: dataset.Labels{Names: []string{"y"}}}
	for range data.Graphs.Len() {
		data.Labels.Values = append(data.Labels.Values, rng.NormFloat64())
	}
	s, _ := model.Preset(preset)
	s.Layers, s.Width, s.Epochs, s.Batch = 2, 20, 2, 16
	result, err := train.Run(t.Context(), data, s, train.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result.Model, data
}

func TestNodeVectorsPoolToThePredictions(t *testing.T) {
	for _, preset := range []string{"default", "cos-molhiv"} {
		m, data := trained(t, preset)
		graphs, width := []int32{40, 3, 17}, m.Network.Width
		vectors, err := m.NodeVectors(data, graphs)
		if err != nil {
			t.Fatal(err)
		}
		p, err := m.Predict(t.Context(), data, model.RunOptions{})
		if err != nil {
			t.Fatal(err)
		}
		for _, g := range graphs {
			nodes := data.Graphs.Nodes(int(g))
			output := float64(m.Weights["head.bias"].Data[0])
			for i, cell := range vectors[:nodes*width] {
				output += float64(cell) * float64(m.Weights["head.weight"].Data[i%width]) / float64(nodes)
			}
			vectors = vectors[nodes*width:]
			const float32Rounding = 1e-4 // of sums near 1, through two layers
			if got, want := output*m.Task.Deviation[0]+m.Task.Mean[0], p.Row(int(g))[0]; !(math.Abs(got-want) <= float32Rounding) {
				t.Errorf("%s: graph %d pools to %g, but its prediction is %g", preset, g, got, want)
			}
		}
		if len(vectors) > 0 {
			t.Errorf("%s: %d cells belong to no node", preset, len(vectors))
		}
	}
}

func TestHeldOutIsTheLastPartThatEvaluateScores(t *testing.T) {
	m, data := trained(t, "default")
	other := *data
	other.Graphs = graphtest.Rings(slices.Repeat([]int{20}, data.Graphs.Len())...) // larger than any that it was trained on
	other.Graphs.NodeFeatures, other.Graphs.EdgeFeatures = data.Graphs.NodeFeatures, data.Graphs.EdgeFeatures
	other.Labels.Values = append([]float64{math.NaN()}, data.Labels.Values[1:]...)
	noTest := other
	noTest.Split = &dataset.Split{Train: []int32{0, 1, 2}, Valid: []int32{3, 4}}
	for name, c := range map[string]struct {
		data         *dataset.Dataset
		part, graphs int
	}{"test": {data, 2, 8}, "all": {&other, 0, 79}, "valid": {&noTest, 1, 2}} {
		o, err := m.HeldOut(t.Context(), c.data, "", model.RunOptions{})
		if err != nil {
			t.Fatal(err)
		}
		e, err := m.Evaluate(t.Context(), c.data, "", model.RunOptions{})
		if err != nil {
			t.Fatal(err)
		}
		var squares float64
		for i, label := range o.Actual {
			squares += (o.Predicted[i] - label) * (o.Predicted[i] - label)
		}
		got, want := []any{o.Name, o.Graphs, len(o.Actual)}, []any{name, c.graphs, c.graphs}
		rmse := math.Sqrt(squares / float64(c.graphs))
		if !reflect.DeepEqual(got, want) || !(math.Abs(rmse-float64(e.Parts[c.part].Score)) <= 1e-5) || !(math.Abs(rmse-float64(o.Score)) <= 1e-12) {
			t.Errorf("got %v with RMSE %g and score %v, want %v and %v", got, rmse, o.Score, want, e.Parts[c.part])
		}
	}
}
