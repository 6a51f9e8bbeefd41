// Package nodetest makes small graphs of nodes, and models for them, for tests.
package nodetest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

// Kinds lists the models, by the names that Settings takes.
var Kinds = []string{"gcn", "gcn-mean", "sage", "gin", "gat"}

// KindsAndVariants adds those that only an imported model has.
var KindsAndVariants = append(slices.Clone(Kinds), "sage-plain", "gin-plain", "gat-plain", "sage-first", "gin-first", "gat-first", "gcn-cat", "gin-cat", "gat-max", "sage-max", "gcn-last")

var variants = map[string]nn.Variant{
	"plain": {NoNorm: true}, "first": {ActivateFirst: true},
	"cat": {NoNorm: true, Jump: nn.JumpCat}, "max": {Jump: nn.JumpMax}, "last": {Jump: nn.JumpLast},
}

// Settings returns those of a small network.
func Settings(kind string) model.Settings {
	s, _ := model.Preset(model.NodesPreset) // it exists
	name, variant, _ := strings.Cut(kind, "-")
	s.Model, s.MeanGCN, s.Width, s.Epochs, s.Dropout = name, variant == "mean", 20, 40, 0.2
	if name == "gat" {
		s.Heads = 2
	}
	switch s.Variant = variants[variant]; kind {
	case "gin-plain":
		s.NoInnerNorm, s.LastInner = true, 4
	case "gat-plain":
		s.LastHeads = 3
	case "sage-plain", "gin-first", "sage-max":
		s.Slope = 0.1
	}
	return s
}

// Communities returns nodes of four classes with noisy features, most of whose edges stay within a class. It has
// a hub, loops, repeated edges and, last, a node with no edges. Of every five nodes, one is for validation and one for test.
func Communities(seed uint64, count, width int, weighted bool) *dataset.Nodes {
	const classes = 4
	rng := rand.New(rand.NewPCG(seed, 0))
	d := &dataset.Nodes{Path: "communities", Count: count, Width: width, Split: &dataset.Split{Name: "fifths"}}
	d.Labels = dataset.NodeLabels{Name: "kind", Classes: []string{"ant", "bee", "cat", "dog"}}
	for v := range count {
		d.IDs, d.Labels.Values = append(d.IDs, fmt.Sprint("n", v)), append(d.Labels.Values, float32(v%classes))
		for i := range width {
			d.Features = append(d.Features, float32(rng.NormFloat64()+1.2*math.Cos(float64((v%classes+1)*(i+1)))))
		}
		part := []*[]int32{&d.Split.Train, &d.Split.Valid, &d.Split.Train, &d.Split.Test, &d.Split.Train}[v%5]
		*part = append(*part, int32(v))
	}
	join := func(u, v int) {
		if d.Edges.From, d.Edges.To = append(d.Edges.From, int32(u)), append(d.Edges.To, int32(v)); weighted {
			d.Edges.Weight = append(d.Edges.Weight, 0.25+2*rng.Float32())
		}
	}
	for v := range count - 1 {
		for range 3 {
			join(v, rng.IntN((count-1)/classes)*classes+v%classes)
		}
		switch v % 7 {
		case 0:
			join(v, rng.IntN(count-1))
		case 1:
			join(0, v)
			join(v, 0)
		case 2:
			join(v, v)
		}
	}
	return d
}

// Unsettle moves every weight and statistic from where it starts, so that none can be ignored unseen.
func Unsettle(m *model.Model) {
	for name, tensor := range m.Weights {
		for i := range tensor.Data {
			tensor.Data[i] += 0.2 * float32(math.Sin(float64(len(name)*31+i*i)))
		}
	}
}

// Near fails unless the two agree to a share of the largest wanted value, or of 1.
func Near(tb testing.TB, what string, got, want []float32, share float64) {
	tb.Helper()
	if len(got) != len(want) || len(want) == 0 {
		tb.Fatalf("%s: got %d values, want %d", what, len(got), len(want))
	}
	tolerance := share * float64(max(slices.Max(want), -slices.Min(want), 1))
	for i, x := range got {
		if !(math.Abs(float64(x-want[i])) <= tolerance) {
			tb.Fatalf("%s: value %d is %g, want %g", what, i, x, want[i])
		}
	}
}

// Must returns the value, and panics on an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Ones returns a model of one layer, from one feature to one output, whose weights are 1 and
// whose biases and attention are 0. GIN's MLP passes positive values through.
func Ones(kind string, directed bool) *model.Model {
	s := Settings(kind)
	s.Layers, s.Width, s.Heads = 1, 1, 1
	m := &model.Model{
		Network:  nn.Config{Architecture: s.Architecture, Nodes: nn.Encoding{Mean: []float64{0}, Deviation: []float64{1}}, Outputs: 1},
		Task:     model.Task{Kind: model.Binary, Metric: metric.ROCAUC, Targets: []string{"label"}, Classes: []float64{0, 1}},
		Nodes:    &model.NodeColumns{Labels: []string{"label"}, Classes: []string{"no", "yes"}},
		Directed: directed,
	}
	m.Weights = m.Network.InitialWeights(0)
	for name, tensor := range m.Weights {
		tensor.Data[0] = map[string]float32{"weight": 1, "own": 1, "variance": 1 - backend.NormEpsilon}[name[strings.LastIndex(name, ".")+1:]]
	}
	return m
}
