package report

import (
	"context"
	"errors"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/graphtest"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/train"
)

const example = "../examples/nci"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// trained saves a small run on the example, with a checkpoint beside it, after any change to its data and settings.
func trained(t *testing.T, name string, change func(*dataset.Dataset, *model.Settings)) (string, *train.Result) {
	data, err := dataset.Read(t.Context(), example, dataset.Options{})
	check(t, err)
	s, err := model.Preset(model.DefaultPreset)
	check(t, err)
	s.Layers, s.Width, s.Epochs, s.Batch, s.Rate = 2, 16, 3, 128, 0.01
	if change != nil {
		change(data, &s)
	}
	path := filepath.Join(t.TempDir(), name)
	result, err := train.Run(t.Context(), data, s, train.Options{Checkpoint: path + ".checkpoint"})
	check(t, err)
	check(t, result.Model.Save(path))
	return path, result
}

func built(t *testing.T, opts Options, paths ...string) *Page {
	t.Helper()
	page, err := Build(t.Context(), paths, opts)
	check(t, err)
	return page
}

func (p *Page) figure(t *testing.T, title string) *chart {
	t.Helper()
	for _, s := range p.sections {
		if i := slices.IndexFunc(s.Charts, func(c *chart) bool { return strings.HasPrefix(c.Title, title) }); i >= 0 {
			return s.Charts[i]
		}
	}
	t.Fatalf("no figure %q among %q; left out: %q", title, p.Figures(), p.LeftOut)
	return nil
}

func TestTheFiguresHoldTheRunsOwnNumbers(t *testing.T) {
	path, result := trained(t, "a", nil)
	page, record := built(t, Options{Data: example}, path), result.Model.Training
	if len(page.LeftOut) > 0 {
		t.Error(page.LeftOut)
	}

	byEpoch := page.figure(t, "Validation rocauc by epoch").Series
	for i, epoch := range record.History {
		if got := byEpoch[0].points[i]; got != (point{X: float64(epoch.Number), Y: float64(epoch.Valid)}) {
			t.Errorf("%+v is drawn at %v", epoch, got)
		}
	}
	if got := byEpoch[1].points; !slices.Equal(got, []point{{X: float64(record.BestEpoch), Y: float64(result.Valid)}}) {
		t.Errorf("the best epoch, %d, is marked at %v", record.BestEpoch, got)
	}

	roc, area := page.figure(t, "ROC: lipophilic").Series[0].points, 0.0
	for i := 1; i < len(roc); i++ {
		area += (roc[i].X - roc[i-1].X) * (roc[i].Y + roc[i-1].Y) / 2
	}
	if !(math.Abs(area-float64(result.Test)) <= 1e-4) { // other chunks round otherwise, and may swap a pair
		t.Errorf("the area under the ROC curve is %g, but training scored %v", area, result.Test)
	}

	first := point{X: 128, Y: float64(record.History[0].ActivationBytes) / 1e6}
	if got := page.figure(t, "Memory by batch size").Series[0].points; !slices.Contains(got, first) {
		t.Errorf("the first epoch's %v is not among %v", first, got)
	}

	// Two layers see two hops, so a context of that depth has one vector, and a shallower one has many.
	spread := func(title string) (widest float64) {
		for _, context := range page.figure(t, title).Series[1:] {
			for _, at := range context.points {
				widest = max(widest, math.Hypot(at.X-context.points[0].X, at.Y-context.points[0].Y))
			}
		}
		return widest
	}
	if shallow, deep := spread("Contexts of depth 1"), spread("Contexts of depth 2"); !(shallow > 0.1 && deep < 1e-4) {
		t.Errorf("contexts spread over %g at depth 1, and %g at depth 2", shallow, deep)
	}
}

func TestARegressionIsDrawnAgainstItsLabels(t *testing.T) {
	path, result := trained(t, "a", func(_ *dataset.Dataset, s *model.Settings) { s.Task = model.Regression })
	points, squares := built(t, Options{Data: example}, path).figure(t, "Predicted against measured").Series[0].points, 0.0
	for _, at := range points {
		if squares += (at.Y - at.X) * (at.Y - at.X); at.X != 0 && at.X != 1 {
			t.Fatalf("%g is not a label", at.X)
		}
	}
	if rmse := math.Sqrt(squares / 500); len(points) != 500 || !(math.Abs(rmse-float64(result.Test)) <= 1e-5) {
		t.Errorf("%d points have an RMSE of %g, but the 500 test graphs have %v", len(points), rmse, result.Test)
	}
}

func TestConfusionCountsPairsOfLabels(t *testing.T) {
	got := confusion([]float64{0, 2, 0, 1}, []float64{0, 1, 0, 1}, []float64{10, 20, 30})
	if want := []point{{10, 10, 2}, {20, 30, 1}, {20, 20, 1}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSeedsOfOneModelShareALineOfMemory(t *testing.T) {
	a, _ := trained(t, "a", nil)
	b, _ := trained(t, "b", func(_ *dataset.Dataset, s *model.Settings) { s.Seed = 1 })
	wide, _ := trained(t, "wide", func(_ *dataset.Dataset, s *model.Settings) { s.Width = 32 })
	page := built(t, Options{Data: example}, a, wide, b)
	var names []string
	for _, s := range page.figure(t, "Share of memory").Series {
		names = append(names, s.Name)
	}
	if want := []string{a + " and 1 more like it, fold exact", wide + ", fold exact"}; !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
	if got := len(page.figure(t, "ROC").Series); got != 3 {
		t.Errorf("three runs have %d ROC curves", got)
	}
}

func TestACheckpointWithNoValidationSaysWhatIsLeftOut(t *testing.T) {
	path, _ := trained(t, "a", func(data *dataset.Dataset, s *model.Settings) { data.Split.Valid, s.Epochs = nil, 1 })
	page := built(t, Options{}, path+".checkpoint")
	var html strings.Builder
	check(t, page.WriteHTML(&html))
	for _, want := range []string{"1 of 1, unfinished", "no epoch has a validation score", "give --data"} {
		if !strings.Contains(html.String(), want) {
			t.Errorf("the page does not say %q", want)
		}
	}
	if got := page.Figures(); !slices.Equal(got, []string{"Loss by epoch"}) {
		t.Errorf("the figures are %q", got)
	}
}

func TestACancelledReportIsAnErrorAndNotAThinPage(t *testing.T) {
	path, _ := trained(t, "a", nil)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Build(ctx, []string{path}, Options{Data: example}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAwkwardRangesAreDrawn(t *testing.T) {
	for _, ends := range [][2]float64{{0, 0}, {1, 1}, {-3, -3}, {1, 1 + 1e-15}, {0, 1e-300}, {-1e300, 1e300}} {
		c := &chart{x: epochAxis}
		c.add(series{Mark: line, points: []point{{X: 1, Y: ends[0]}, {X: 2, Y: ends[1]}}})
		svg, err := c.svg()
		check(t, err)
		if strings.Contains(svg, "NaN") || strings.Contains(svg, "Inf") || strings.Count(svg, "<text") < 5 {
			t.Errorf("%v gives\n%s", ends, svg)
		}
	}
}

func TestPredictingNeedsNoPlotsOrSharedLibraries(t *testing.T) {
	imports, err := exec.Command("go", "list", "-deps", "..", "../model").Output()
	check(t, err)
	if text := string(imports); !strings.Contains(text, "graphfold/nn") || strings.Contains(text, "gonum.org/v1/plot") || strings.Contains(text, "purego") {
		t.Errorf("the front door imports\n%s", text)
	}
}

func TestATableOfMoleculesIsScoredAsInTraining(t *testing.T) {
	const table = "../examples/logp.csv"
	s, err := model.Preset("molecules")
	check(t, err)
	s.Width, s.Epochs, s.Batch = 16, 1, 256
	path := filepath.Join(t.TempDir(), "m")
	result, err := graphfold.Train(t.Context(), table, path, s, graphfold.TrainOptions{})
	check(t, err)
	page := built(t, Options{Data: table}, path)
	if page.figure(t, "Contexts"); page.runs[0].Test() != result.Test.String() || len(page.LeftOut) > 0 {
		t.Errorf("the test score is %s, want %v; left out: %q", page.runs[0].Test(), result.Test, page.LeftOut)
	}
}

func TestAModelOfOtherGraphsIsLeftOutOfATablesFigures(t *testing.T) {
	path, _ := trained(t, "a", func(data *dataset.Dataset, _ *model.Settings) {
		data.Graphs, data.Labels.Values, data.Split = graphtest.Rings(3, 4, 5, 6), []float64{0, 1, 0, 1}, &dataset.Split{Train: []int32{0, 1}, Valid: []int32{2, 3}}
	})
	if page := built(t, Options{Data: "../examples/logp.csv"}, path); len(page.LeftOut) != 1 || !strings.Contains(page.LeftOut[0], "needs the data") {
		t.Errorf("left out: %q", page.LeftOut)
	}
}
