package compress

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/counting"
	"github.com/graphfold/graphfold/internal/dense"
	"github.com/graphfold/graphfold/internal/gputest"
	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/internal/ranks"
	"github.com/graphfold/graphfold/internal/rankstest"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
	"github.com/graphfold/graphfold/nodes"
)

// asIfLarge has codes fitted to a sample, and wide nodes clustered on their principal axes.
func asIfLarge(t *testing.T) {
	fitted, sample, clustered := mostFitted, fittedSample, mostClustered
	t.Cleanup(func() { mostFitted, fittedSample, mostClustered = fitted, sample, clustered })
	mostFitted, fittedSample, mostClustered = 0, 500, 0
}

func TestSweptMessagesAreThoseOfOneBatch(t *testing.T) {
	eachKind(func(what string, data *dataset.Nodes, m *model.Model) {
		c, places := compressor(t, m, data), []int32{0, 7, 63, 64, 89}
		got := c.training.exactMessages(t.Context(), places).tables
		for i, all := range c.network.Messages(c.training.Batch(c.network, c.training.Nodes, false)) {
			nodetest.Near(t, what, c.space.Read(got[i].Value), c.space.Read(c.space.Gather(graph.Picks(all.Rows, places, nil), all)), 1e-5)
		}
	})
}

func TestCodesFromASampleKeepTheirPromise(t *testing.T) {
	made := func(opts model.RunOptions) *Result {
		c := nodetest.Must(New(trainedModels["gcn"](), communities(), "", opts))
		defer c.Close()
		return nodetest.Must(c.Compress(t.Context(), Options{}))
	}
	whole := made(model.RunOptions{})
	asIfLarge(t)
	if r := made(model.RunOptions{}); r.Method != Codes || r.Spoilt != nil || r.Bytes > whole.Bytes*3/2 || r.Own.Agreement < 0.95 || reflect.DeepEqual(r.contents, whole.contents) {
		t.Errorf("got %+v in %d bytes; fitted to all nodes, they take %d", r.Summary, r.Bytes, whole.Bytes)
	}
}

// spread returns the weighted squared distance of all layers' inputs from their clusters' means.
func spread(t *testing.T, c *Compressor) (sum float64) {
	s := c.training
	g, weights, offset := s.virtualGraph(t.Context(), clustering{20, true}), s.nodeWeights(true), 0
	pass := s.Sweep()
	pass.OnLayer = func(_ int, rows dense.Matrix) {
		for i, x := range s.space.Read(rows) {
			off := float64(x) - g.before.At(int(g.Of[i/rows.Cols]), offset+i%rows.Cols)
			sum += float64(weights[i/rows.Cols]) * off * off
		}
		offset += rows.Cols
	}
	s.network.Sweep(pass, nil)
	return sum
}

func TestClustersOnPrincipalAxesAreAsTight(t *testing.T) {
	data := nodetest.Communities(1, 1000, 2*mostAxes, false)
	m := untrained(data, "gcn", false)
	want := spread(t, compressor(t, m, data))
	asIfLarge(t)
	if got := spread(t, compressor(t, m, data)); got == want || !(got < 1.02*want) {
		t.Errorf("the objective is %g, and %g with all columns", got, want)
	}
}

func TestRanksMakeOneRanksBundle(t *testing.T) {
	asIfLarge(t)
	for _, opts := range []Options{{}, {Method: VNG, Ratio: 0.02}} {
		made := func(group *ranks.Group) *Result {
			c := nodetest.Must(New(trainedModels["sage"](), communities(), "", model.RunOptions{Ranks: group, Threads: 1}))
			defer c.Close()
			return nodetest.Must(c.Compress(t.Context(), opts))
		}
		want := made(nil)
		for _, got := range append(rankstest.Run(2, made), rankstest.Run(3, made)...) {
			if !reflect.DeepEqual(got.contents, want.contents) || got.Summary != want.Summary {
				t.Errorf("got %+v in %d bytes, want %+v in %d", got.Summary, got.Bytes, want.Summary, want.Bytes)
			}
		}
	}
}

func TestALargeGraphsStepsRunOnTheGPU(t *testing.T) {
	asIfLarge(t)
	fittedSample = 40
	data := nodetest.Communities(2, 150, mostAxes, false)
	m := untrained(data, "sage", false)
	there := nodetest.Must(New(m, data, "", model.RunOptions{Device: gputest.Device(t)}))
	defer there.Close()
	here := compressor(t, m, data)
	nodetest.Near(t, "objective", []float32{float32(spread(t, there))}, []float32{float32(spread(t, here))}, 0.05)
	agreement := func(c *Compressor) []float32 {
		scores, _ := c.measure(c.training.fit(t.Context(), 1000, Options{}))
		return []float32{float32(scores.ValidAgreement)}
	}
	nodetest.Near(t, "agreement", agreement(there), agreement(here), 0.1)
}

func TestARequestHoldsOneLayersMessagesAtATime(t *testing.T) {
	const fresh, known, width = 20_000, 200_000, 1024
	edges := graph.EdgeList{From: graph.Numbers(fresh + known)[fresh:], To: slices.Repeat(graph.Numbers(fresh), known/fresh)}
	r := request{count: fresh, known: make([]int32, known), edges: graph.NewAdjacency(fresh+known, edges, false), features: func([]float32, int32) {}}
	for _, kind := range []string{"sage", "gcn", "gin"} {
		s := nodetest.Settings(kind)
		s.Width = width
		m := nodetest.Must(nodes.Untrained(nodetest.Communities(1, 50, 6, false), s)).Model
		err := withEngine(m, model.RunOptions{Device: counting.Device{}}, func(e *engine) error {
			stored := &storedMessages{spell: ownRow}
			for _, cols := range m.Network.MessageWidths() {
				stored.tables = append(stored.tables, nn.Table{Value: e.space.New(1, cols)})
			}
			for range 3 { // the arena is joined after the first
				e.outputs(stored, r)
			}
			if held := float64(e.device.PeakBytes()+e.device.Arena().SpareBytes()) / (4 * (fresh + known) * width); held > 1.7 {
				t.Errorf("%s: the arena has grown to %.2f times a layer's messages", kind, held)
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func TestSparseRefusesMoreFeaturesThanItCanNumber(t *testing.T) {
	huge := &source{Part: &nodes.Part{Graph: &nodes.Graph{Data: &dataset.Nodes{Width: 1 << 15}}, Nodes: make([]int32, 1<<16)}}
	err := func() (err error) {
		defer backend.Recover(&err)
		huge.fitSparse(0.1)
		return nil
	}()
	if err == nil || !strings.Contains(err.Error(), "65536 × 32768 cells") {
		t.Errorf("got %v", err)
	}
}
