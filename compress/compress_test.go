package compress

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/gputest"
	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nodes"
	"github.com/graphfold/graphfold/train"
)

func compressor(t testing.TB, m *model.Model, data *dataset.Nodes) *Compressor {
	c := nodetest.Must(New(m, data, "", model.RunOptions{}))
	t.Cleanup(c.Close)
	return c
}

func untrained(data *dataset.Nodes, kind string, directed bool) *model.Model {
	s := nodetest.Settings(kind)
	s.Directed = directed
	m := nodetest.Must(nodes.Untrained(data, s)).Model
	nodetest.Unsettle(m)
	return m
}

func communities() *dataset.Nodes { return nodetest.Communities(1, 2000, 24, false) }

var trainedModels = map[string]func() *model.Model{}

func init() {
	for _, kind := range nodetest.Kinds {
		trainedModels[kind] = sync.OnceValue(func() *model.Model {
			return nodetest.Must(train.RunNodes(context.Background(), communities(), nodetest.Settings(kind), train.Options{})).Model
		})
	}
}

// reopened takes a bundle through its file.
func reopened(t testing.TB, b *Bundle) *Server {
	path := filepath.Join(t.TempDir(), "b")
	if err := b.Save(path); err != nil {
		t.Fatal(err)
	}
	if sizes, size := nodetest.Must(b.Sizes()), int(nodetest.Must(os.Stat(path)).Size()); sizes.File != size || sizes.Bytes+sizes.IDs+sizes.Weights != size {
		t.Errorf("the sizes are %+v, and the file has %d bytes", sizes, size)
	}
	s := nodetest.Must(nodetest.Must(Load(path)).Open(model.RunOptions{}))
	t.Cleanup(s.Close)
	return s
}

// newcomers returns some of the data's nodes, as a person would list them: with their edges to one another and to the training nodes.
func newcomers(data *dataset.Nodes, fresh []int32) *dataset.Nodes {
	d := &dataset.Nodes{Count: len(fresh), Width: data.Width}
	for _, v := range fresh {
		d.IDs, d.Features = append(d.IDs, data.IDs[v]), append(d.Features, data.Features[int(v)*data.Width:][:data.Width]...)
	}
	number := graph.Places(data.Count, slices.Concat(fresh, data.Split.Train))
	for _, v := range data.Split.Train {
		d.Outside = append(d.Outside, data.IDs[v])
	}
	for i, u := range data.Edges.From {
		if from, to := number[u], number[data.Edges.To[i]]; min(from, to) >= 0 && int(min(from, to)) < len(fresh) {
			if d.Edges.From, d.Edges.To = append(d.Edges.From, from), append(d.Edges.To, to); data.Edges.Weight != nil {
				d.Edges.Weight = append(d.Edges.Weight, data.Edges.Weight[i])
			}
		}
	}
	return d
}

func outputs(t testing.TB, s *Server, data *dataset.Nodes, how Asking) []float32 {
	got, _, err := s.Outputs(t.Context(), data, how)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func eachKind(run func(what string, data *dataset.Nodes, m *model.Model)) {
	for _, kind := range nodetest.KindsAndVariants {
		for _, odd := range []bool{false, true} { // directed, with weights
			data := nodetest.Communities(2, 150, 6, odd)
			run(fmt.Sprint(kind, " ", odd), data, untrained(data, kind, odd))
		}
	}
}

func TestFullGivesTheWholeGraphsAnswers(t *testing.T) {
	eachKind(func(what string, data *dataset.Nodes, m *model.Model) {
		c, fresh := compressor(t, m, data), slices.Concat(data.Split.Test, data.Split.Valid)
		r := nodetest.Must(c.Compress(t.Context(), Options{Method: Full, TrainOnly: true}))
		want := nodes.Outputs(c.network, c.graph.Whole().Batch(c.network, fresh, false))
		nodetest.Near(t, what, outputs(t, reopened(t, r.Bundle), newcomers(data, fresh), Asking{}), want, 1e-5)
		nodetest.Near(t, what+", swept", c.open(r.Bundle).(*subgraph).sweep(c.engine, c.test.request), want, 1e-5)
		if r.Own != r.Full || r.Bytes < r.FullBytes || r.Bytes > r.FullBytes+1500 {
			t.Errorf("%s: %+v in %d bytes", what, r.Summary, r.Bytes)
		}
		// A bundle that knows them already must not count their edges twice.
		all := reopened(t, nodetest.Must(c.Compress(t.Context(), Options{Method: Full})).Bundle)
		nodetest.Near(t, what+", known", all.answer(t.Context(), all.arrival(c.graph, fresh), Asking{}), want, 1e-5)
	})
}

func TestOneByOneIsEachAloneWhateverCameBefore(t *testing.T) {
	eachKind(func(what string, data *dataset.Nodes, m *model.Model) {
		c, fresh := compressor(t, m, data), slices.Concat(data.Split.Test, data.Split.Valid)
		for _, method := range Methods {
			if !method.Serves(m.Network.Model) {
				continue
			}
			opts := Options{Method: method, TrainOnly: true, Ratio: 0.7}
			if method == Full {
				opts.Ratio = 0
			}
			s := reopened(t, nodetest.Must(c.Compress(t.Context(), opts)).Bundle)
			var want []float32
			for _, v := range fresh {
				want = append(want, outputs(t, s, newcomers(data, []int32{v}), Asking{})...)
			}
			outputs(t, s, newcomers(data, fresh), Asking{})
			nodetest.Near(t, fmt.Sprint(what, " ", method), outputs(t, s, newcomers(data, fresh), Asking{OneByOne: true}), want, 1e-5)
		}
	})
}

// The new node has the feature 16, and an edge to the path's end, whose feature is 4.
func TestANewNodeBesideAPath(t *testing.T) {
	path := &dataset.Nodes{
		Count: 4, Width: 1, Features: []float32{1, 2, 4, 8}, IDs: []string{"007", "7", "acct:é", "9007199254740993"},
		Edges: graph.EdgeList{From: []int32{0, 1}, To: []int32{1, 2}}, Split: &dataset.Split{Train: graph.Numbers(4)},
	}
	fresh := &dataset.Nodes{
		Count: 2, Width: 1, Features: []float32{16, 8}, IDs: []string{"e", "lone"}, Outside: []string{"acct:é", "ghost"},
		Edges: graph.EdgeList{From: []int32{0, 3}, To: []int32{2, 1}},
	}
	for kind, want := range map[string]float32{"sage": 20, "gcn": 9.632993, "gin": 20} {
		for _, opts := range []Options{{Method: Full}, {Method: VNG, Ratio: 1}} {
			s := reopened(t, nodetest.Must(compressor(t, nodetest.Ones(kind, false), path).Compress(t.Context(), opts)).Bundle)
			if _, _, err := s.Outputs(t.Context(), fresh, Asking{}); err == nil || !strings.Contains(err.Error(), `"ghost"`) {
				t.Errorf("an unknown id gave %v", err)
			}
			for range 2 {
				got, skipped, err := s.Outputs(t.Context(), fresh, Asking{SkipUnknown: true})
				if nodetest.Near(t, fmt.Sprint(kind, " ", opts.Method), got, []float32{want, 8}, 1e-6); skipped != 1 || err != nil {
					t.Errorf("skipped %d edges: %v", skipped, err)
				}
			}
		}
	}
}

func TestAmbiguousRequestsAreRefused(t *testing.T) {
	data := nodetest.Communities(2, 50, 6, false)
	s := reopened(t, nodetest.Must(compressor(t, untrained(data, "sage", false), data).Compress(t.Context(), Options{Method: Full, TrainOnly: true})).Bundle)
	for cause, spoil := range map[string]func(*dataset.Nodes){
		`already knows a node "n0"`:  func(d *dataset.Nodes) { d.IDs[0] = "n0" },
		`"n0" and "n2" has no new`:   func(d *dataset.Nodes) { d.Edges.From[0], d.Edges.To[0] = 1, 2 },
		`Outside lists "n0" twice`:   func(d *dataset.Nodes) { d.Outside[1] = "n0" },
		"has 5 features a node, but": func(d *dataset.Nodes) { d.Width = 5 },
	} {
		d := newcomers(data, data.Split.Test[:1])
		spoil(d)
		if _, _, err := s.Outputs(t.Context(), d, Asking{}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestRowNumbersThatTheBundleKnowsAreRefused(t *testing.T) {
	data := nodetest.Communities(2, 50, 6, false)
	data.IDs = nil
	s := reopened(t, nodetest.Must(compressor(t, untrained(data, "sage", false), data).Compress(t.Context(), Options{Method: Full})).Bundle)
	fresh := &dataset.Nodes{Count: 2, Width: 6, Features: make([]float32, 12), Outside: []string{"17"}, Edges: graph.EdgeList{From: []int32{0, 0}, To: []int32{1, 2}}}
	if _, err := s.Predict(t.Context(), fresh, Asking{}); err == nil || !strings.Contains(err.Error(), "could mean its own row") {
		t.Errorf("got %v", err)
	}
}

func TestTheDefaultBundleIsSmallAndKeepsItsPromise(t *testing.T) {
	for _, kind := range nodetest.Kinds {
		data := communities()
		r := nodetest.Must(compressor(t, trainedModels[kind](), data).Compress(t.Context(), Options{TrainOnly: true}))
		if r.Method != Codes || r.Bytes*20 > r.FullBytes || r.Full.Valid-r.Own.Valid > 0.01001 || r.Unquantised-r.Own.ValidAgreement > 0.02001 || r.Own.Agreement < 0.95 {
			t.Errorf("%s: %+v in %d bytes; exact messages agree on %v", kind, r.Summary, r.Bytes, r.Unquantised)
		}
		e := nodetest.Must(reopened(t, r.Bundle).Evaluate(t.Context(), data, "", Asking{}))
		nodetest.Near(t, kind, []float32{float32(e.Score("valid")), float32(e.Score("test"))}, []float32{float32(r.Own.Valid), float32(r.Own.Test)}, 1e-6)
	}
}

func TestABundleOfAllNodesHasAsManyBitsANode(t *testing.T) {
	data := communities()
	c := compressor(t, trainedModels["gcn"](), data)
	some, all := nodetest.Must(c.Compress(t.Context(), Options{TrainOnly: true})), nodetest.Must(c.Compress(t.Context(), Options{}))
	e := nodetest.Must(reopened(t, all.Bundle).Evaluate(t.Context(), data, "", Asking{}))
	if all.Known != data.Count || all.Own != some.Own || all.codeBitsANode() < 0.9*some.codeBitsANode() || !e.AlreadyKnown || !(e.Score("test") > some.Own.Test-0.02) {
		t.Errorf("got %+v with %g bits a node and %+v; its twin is %+v with %g", all.Summary, all.codeBitsANode(), e, some.Summary, some.codeBitsANode())
	}
}

func TestCheapBitsGiveTheExactMessages(t *testing.T) {
	for _, kind := range nodetest.Kinds[1:] { // the symmetric GCN's degrees stay coarse
		data := nodetest.Communities(2, 150, 6, false)
		c := compressor(t, untrained(data, kind, false), data)
		m := c.open(c.training.fit(t.Context(), 1e7, Options{}).Bundle)
		nodetest.Near(t, kind, c.outputs(m, c.test.request), c.outputs(c.training.exactMessages(t.Context(), c.test.request.known), c.test.request), 0.03)
	}
}

func TestTestNodesSteerNothing(t *testing.T) {
	var made []*Result
	for _, spoilt := range []bool{false, true} {
		data := communities()
		for _, v := range data.Split.Test {
			if spoilt {
				data.Features[v*24], data.Labels.Values[v] = 5, 0
				data.Edges.From, data.Edges.To = append(data.Edges.From, v, v), append(data.Edges.To, v-1, v-2)
			}
		}
		made = append(made, nodetest.Must(compressor(t, trainedModels["gcn"](), data).Compress(t.Context(), Options{TrainOnly: true})))
	}
	if !reflect.DeepEqual(made[0].contents, made[1].contents) || !reflect.DeepEqual(made[0].Trials, made[1].Trials) || made[0].Own.Test == made[1].Own.Test {
		t.Errorf("the searches were %v and %v, and the test scores %v and %v", made[0].Trials, made[1].Trials, made[0].Own.Test, made[1].Own.Test)
	}
}

func TestASizeIsKept(t *testing.T) {
	c := compressor(t, trainedModels["gcn"](), communities())
	for _, method := range Methods[:len(Methods)-1] {
		size := 60_000
		if method == Codes {
			size = 10_000 // more would buy nothing
		}
		r := nodetest.Must(c.Compress(t.Context(), Options{Method: method, Size: size}))
		if r.Bytes > size || r.Bytes < size/2 || r.Known != 2000 {
			t.Errorf("%s: %d bytes for %d nodes", method, r.Bytes, r.Known)
		}
	}
	if _, err := c.Compress(t.Context(), Options{Size: 100}); err == nil || !strings.Contains(err.Error(), "over the 100 asked for") {
		t.Errorf("100 bytes gave %v", err)
	}
}

func TestDegenerateGraphsGiveSoundBundles(t *testing.T) {
	for name, spoil := range map[string]func(*dataset.Nodes){
		"identical features": func(d *dataset.Nodes) { d.Features = slices.Repeat([]float32{3}, len(d.Features)) },
		"zero features":      func(d *dataset.Nodes) { clear(d.Features) },
		"no edges":           func(d *dataset.Nodes) { d.Edges = graph.EdgeList{} },
		"one class":          func(d *dataset.Nodes) { clear(d.Labels.Values) },
		"no labels":          func(d *dataset.Nodes) { d.Labels, d.Split = dataset.NodeLabels{}, nil },
		"one training node":  func(d *dataset.Nodes) { d.Split = &dataset.Split{Train: []int32{0}, Valid: graph.Numbers(10)[1:]} },
	} {
		for _, kind := range []string{"gcn", "sage", "gin"} {
			data := nodetest.Communities(2, 10, 6, false)
			m := untrained(data, kind, false)
			if spoil(data); len(data.Labels.Classes) > 0 {
				m = untrained(data, kind, false)
			}
			c := compressor(t, m, data)
			for _, method := range Methods[:len(Methods)-1] {
				for _, ratio := range []float64{0, 0.01, 0.5, 1} {
					r, err := c.Compress(t.Context(), Options{Method: method, Ratio: ratio, TrainOnly: true})
					if method == Codes && ratio > 0 && err != nil && strings.Contains(err.Error(), "asked for") {
						continue
					} else if err != nil {
						t.Fatalf("%s, %s, %s at %g: %v", name, kind, method, ratio, err)
					}
					got := c.outputs(c.open(r.Bundle), c.valid.request)
					if r.Rows < 1 || r.Rows > r.Known || r.FellBack != (ratio == 0) || slices.ContainsFunc(got, func(x float32) bool { return !(math.Abs(float64(x)) < 1e3) }) {
						t.Errorf("%s, %s, %s at %g: %+v gives %v", name, kind, method, ratio, r.Summary, got)
					}
				}
			}
		}
	}
}

func TestWhatCannotBeDoneIsRefused(t *testing.T) {
	data := nodetest.Communities(2, 50, 6, false)
	c := compressor(t, untrained(data, "gat", false), data)
	for cause, opts := range map[string]Options{
		"use codes": {Method: VNG}, "only one of": {Size: 1, Ratio: 0.5}, "for the method vng": {Rank: 3}, "at most 1": {Method: Random, Ratio: 6},
	} {
		if _, err := c.Compress(t.Context(), opts); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
	data.Outside, data.Edges.From[0] = []string{"ghost"}, int32(data.Count)
	if _, err := New(c.graph.Model, data, "", model.RunOptions{}); err == nil || !strings.Contains(err.Error(), `"ghost", which is not among`) {
		t.Errorf("an edge from outside gave %v", err)
	}
	ctx, stop := context.WithCancel(t.Context())
	stop()
	if _, err := c.Compress(ctx, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("an ended context gave %v", err)
	}
}

func TestBundlesAreMadeAndServedOnTheGPU(t *testing.T) {
	opts := model.RunOptions{Device: gputest.Device(t)}
	for _, kind := range nodetest.Kinds {
		data := nodetest.Communities(2, 100, 6, true)
		m, fresh := untrained(data, kind, false), newcomers(data, data.Split.Test)
		c := nodetest.Must(New(m, data, "", opts))
		t.Cleanup(c.Close)
		made := []*Bundle{c.training.fit(t.Context(), 300, Options{}).Bundle, c.training.fit(t.Context(), 0, Options{Method: Full}).Bundle}
		if kind != "gat" {
			made = append(made, c.training.fit(t.Context(), 0.2, Options{Method: VNG, Rank: 3}).Bundle, c.training.fit(t.Context(), 0.5, Options{Method: SVD}).Bundle)
		}
		for _, b := range made {
			b.ids = c.training.ids()
			there := nodetest.Must(b.Open(opts))
			t.Cleanup(there.Close)
			nodetest.Near(t, fmt.Sprint(kind, " ", b.Method), outputs(t, there, fresh, Asking{}), outputs(t, reopened(t, b), fresh, Asking{}), 1e-4)
		}
		here := compressor(t, m, data).training
		nodetest.Near(t, kind+" variances", narrowed(c.training.axes.variances[:8]), narrowed(here.principalAxes(t.Context()).variances[:8]), 1e-3)
	}
}

func narrowed(values []float64) (narrow []float32) {
	for _, x := range values {
		narrow = append(narrow, float32(x))
	}
	return narrow
}
