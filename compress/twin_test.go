package compress

import (
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/model"
)

func TestAWildNodeThatOnlyTheTwinLacksSpoilsNoBundle(t *testing.T) {
	data := communities()
	data.Features[3*data.Width] = 1e9 // of a test node
	c := compressor(t, trainedModels["sage"](), data)
	r := nodetest.Must(c.Compress(t.Context(), Options{}))
	e := nodetest.Must(reopened(t, r.Bundle).Evaluate(t.Context(), data, "", Asking{}))
	nodetest.Near(t, "test score", []float32{float32(e.Score("test"))}, []float32{float32(r.Own.Test)}, 1e-6)
	if r.Method != Full || !r.FellBack || r.Spoilt == nil {
		t.Errorf("got %+v, because of %v", r.Summary, r.Spoilt)
	}
	if _, err := c.Compress(t.Context(), Options{Size: 10_000}); err == nil || !strings.Contains(err.Error(), `wild feature in node "n3"`) {
		t.Errorf("with a size, got %v", err)
	}
	if r := nodetest.Must(c.Compress(t.Context(), Options{TrainOnly: true})); r.Method != Codes || r.Spoilt != nil {
		t.Errorf("without that node, got %+v, because of %v", r.Summary, r.Spoilt)
	}
}

func TestABundleOfTrainingNodesKeepsToItsSplit(t *testing.T) {
	data := nodetest.Communities(2, 50, 6, false)
	m := untrained(data, "sage", false)
	m.Nodes.Met = dataset.Met{} // as in an imported model, so that the drawn split stands
	c := nodetest.Must(New(m, data, model.RandomSplit, model.RunOptions{}))
	defer c.Close()
	s := reopened(t, nodetest.Must(c.Compress(t.Context(), Options{Method: Full, TrainOnly: true})).Bundle)
	var want []string
	for _, v := range heldOut(c.graph) {
		want = append(want, data.IDs[v])
	}
	if got := nodetest.Must(s.Predict(t.Context(), data, Asking{})).Columns[0].Cells; !slices.Equal(got, want) {
		t.Errorf("it answered for %v, want %v", got, want)
	}
	if _, err := s.Evaluate(t.Context(), data, "", Asking{}); err == nil || !strings.Contains(err.Error(), "another split") {
		t.Errorf("the data's own split gave %v", err)
	}
	nodetest.Must(s.Evaluate(t.Context(), data, model.RandomSplit, Asking{}))
}

func TestAGrownGraphHoldsOutNoTrainingNode(t *testing.T) {
	first, grown := nodetest.Communities(2, 50, 6, false), nodetest.Communities(2, 100, 6, false)
	grown.Split = nil
	c := compressor(t, untrained(first, "sage", false), grown)
	held := heldOut(c.graph)
	if slices.ContainsFunc(first.Split.Train, func(v int32) bool { return slices.Contains(held, v) }) || len(held) < 20 {
		t.Errorf("it holds out %v", held)
	}
	b := nodetest.Must(c.Compress(t.Context(), Options{Method: Full, TrainOnly: true})).Bundle
	e := nodetest.Must(reopened(t, b).Evaluate(t.Context(), grown, "", Asking{}))
	if scored := e.Parts[0].Graphs + e.Parts[1].Graphs; scored != len(held) || b.Model.Nodes.Met.Trained != nil {
		t.Errorf("the bundle scores %d of %d nodes, and records %d", scored, len(held), len(b.Model.Nodes.Met.Trained))
	}
}

func TestARequestNeedsWeightsIfTrainingHadThem(t *testing.T) {
	data := nodetest.Communities(2, 50, 6, true)
	s := reopened(t, nodetest.Must(compressor(t, untrained(data, "gin", false), data).Compress(t.Context(), Options{Method: Full, TrainOnly: true})).Bundle)
	fresh := newcomers(data, data.Split.Test)
	fresh.Edges.Weight = nil
	if _, _, err := s.Outputs(t.Context(), fresh, Asking{}); err == nil || !strings.Contains(err.Error(), "have no weights") {
		t.Errorf("got %v", err)
	}
	fresh.Edges.From, fresh.Edges.To = nil, nil
	outputs(t, s, fresh, Asking{})
}
