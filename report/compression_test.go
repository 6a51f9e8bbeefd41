package report

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/compress"
	"github.com/graphfold/graphfold/internal/nodetest"
)

// bundled saves a model of the example's nodes, and a bundle of it.
func bundled(t *testing.T, kind string, how compress.Options) (model, bundle string, r *compress.Result) {
	model, bundle = filepath.Join(t.TempDir(), "model"), filepath.Join(t.TempDir(), "<bundle>")
	trained := nodetest.Must(graphfold.Train(t.Context(), nodesExample, model, nodetest.Settings(kind), graphfold.TrainOptions{}))
	return model, bundle, nodetest.Must(graphfold.Compress(t.Context(), trained.Model, nodesExample, "", bundle, how, graphfold.RunOptions{}))
}

const nodesExample = "../examples/accounts"

func TestACompressionIsDrawn(t *testing.T) {
	model, bundle, r := bundled(t, "gcn", compress.Options{Method: compress.VNG, Ratio: 0.03, TrainOnly: true})
	page := built(t, Options{Data: nodesExample}, model, bundle)
	var names []string
	for _, s := range page.figure(t, "Test agreement").Series {
		names = append(names, s.Name)
		// The sweep has this very bundle, though it counts its header generously.
		found := slices.ContainsFunc(s.points, func(at point) bool { return at.Y == float64(r.Own.Agreement) && at.X*1e3 < float64(r.Bytes+200) })
		if (s.Name == "vng" || s.Name == bundle) && !found {
			t.Errorf("%s has %v, and the bundle %v in %d bytes", s.Name, s.points, r.Own.Agreement, r.Bytes)
		}
	}
	if want := []string{"codes", "vng", "kmeans", "random", "degree", "svd", "sparse", "full graph", "no graph", bundle}; !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
	if got := len(page.figure(t, "Virtual nodes").Series[1].points); got != 10 {
		t.Errorf("%d virtual nodes are drawn", got)
	}
	if values := page.figure(t, "Singular values").Series[0].points; len(values) < 2 || len(values) > r.Rows || values[0].Y <= values[1].Y {
		t.Errorf("the singular values are %v", values)
	}
	var html strings.Builder
	if check(t, page.WriteHTML(&html)); !strings.Contains(html.String(), "&lt;bundle&gt;") || page.runs[0].Test() != r.Full.Test.String() {
		t.Errorf("the page lacks the bundle's name as text, or has the test score %s", page.runs[0].Test())
	}
}

func TestWhatABundleCannotShowIsListed(t *testing.T) {
	_, bundle, _ := bundled(t, "gat", compress.Options{})
	for data, reason := range map[string]string{"": "give --data", example: "holds many graphs", nodesExample: "attention has no fixed"} {
		if page := built(t, Options{Data: data}, bundle); len(page.Figures()) != 2 || len(page.LeftOut) != 1 || !strings.Contains(page.LeftOut[0], reason) {
			t.Errorf("on %q it draws %q, and leaves out %q", data, page.Figures(), page.LeftOut)
		}
	}
}
