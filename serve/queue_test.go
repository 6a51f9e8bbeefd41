package serve

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/graphfold/graphfold/internal/moltest"
	"github.com/graphfold/graphfold/model"
)

// until relies on the test binary's own time limit.
func until(done func() bool) {
	for !done() {
		time.Sleep(time.Millisecond)
	}
}

type response struct{ *httptest.ResponseRecorder }

// gated is a kind whose workers report each batch's size, and wait to be let on.
type gated struct {
	kind
	entered chan int
	proceed chan struct{}
}

func (g gated) open(count int) ([]worker, error) {
	workers, err := g.kind.open(count)
	for i, w := range workers {
		workers[i].predict = func(ctx context.Context, q query) (*model.Predictions, error) {
			g.entered <- q.inputs[g.describe().inputs[0].Name].rows()
			<-g.proceed
			return w.predict(ctx, q)
		}
	}
	return workers, err
}

// held is a server whose one worker is held within a first request, so that a test decides what waits behind that.
type held struct {
	*Server
	gated
	clients sync.WaitGroup
}

func hold(t *testing.T, opts Options, path string, first any) *held {
	opts.Workers = 1
	h := &held{Server: opened(t, opts, path)}
	m, k, err := readKind(path, h.opts.Limits)
	check(t, err)
	h.gated = gated{k, make(chan int, 100), make(chan struct{})}
	h.slots[0].replace(must(h.slots[0].deploy(m, h.gated, "held")))
	h.clients.Go(func() { send(h.Server, request("/predict/"+nameOf(path), first)) })
	<-h.entered
	return h
}

// enqueue returns once the request waits. Its response is complete after letGo.
func (h *held) enqueue(r *http.Request) *response {
	d, w := h.slots[0].current, new(response)
	before := len(d.queue)
	h.clients.Go(func() { w.ResponseRecorder = send(h.Server, r) })
	until(func() bool { return len(d.queue) > before })
	return w
}

func (h *held) letGo() (batches []int) {
	close(h.proceed)
	h.clients.Wait()
	for len(h.entered) > 0 {
		batches = append(batches, <-h.entered)
	}
	return batches
}

func TestBatchingChangesNoAnswer(t *testing.T) {
	_, plain := randomGraphs(t, "features")
	plain[3] = object{"node_features": [][]int{{77, 0}}} // an unknown category
	for path, body := range map[string]func(i int) object{
		moleculeModel(t, 1): func(i int) object {
			return object{"smiles": []string{moltest.Chain(50 * i), []string{"C1", "F/C=C/F", `F/C=C\F`}[i%3]}}
		},
		graphModel(t, "features"): func(i int) object { return object{"graphs": plain[2*i:][:2]} },
	} {
		h, name := hold(t, Options{Limits: Limits{Batch: 9}}, path, body(0)), nameOf(path)
		leaving, leave := context.WithCancel(t.Context())
		h.enqueue(request("/predict/"+name, body(0)).WithContext(leaving))
		var responses []*response
		for i := range 7 {
			responses = append(responses, h.enqueue(request("/predict/"+name, body(i))))
		}
		leave()
		if batches := h.letGo(); !slices.Equal(batches, []int{8, 6}) {
			t.Errorf("%s: the batches had %v items", name, batches)
		}
		for i, w := range responses {
			alone := predicted(t, h.Server, name, body(i)).Predictions
			for j, row := range parsed[plainAnswer](t, w.ResponseRecorder).Predictions {
				if want, ok := alone[j].Prediction.(float64); ok {
					same(t, name, row.Prediction, want)
					same(t, name, row.Probability, alone[j].Probability)
				} else if row.Prediction != nil || row.Error != alone[j].Error {
					t.Errorf("%s: got %+v, want %+v", name, row, alone[j])
				}
			}
		}
	}
}

func TestAFullQueueRefusesAtOnceAndDropsNothing(t *testing.T) {
	const body = `{"smiles":["C","N"]}`
	h := hold(t, Options{Limits: Limits{Queue: 3}}, moleculeModel(t, 1), body)
	waiting := []*response{h.enqueue(request("/predict/mol", body)), h.enqueue(request("/predict/mol", body))}
	refused := send(h.Server, request("/predict/mol", body))
	if expect(t, refused, 429, "--max-queue"); refused.Header().Get("Retry-After") == "" {
		t.Error("there is no Retry-After")
	}
	expect(t, send(h.Server, request("/v2/health/ready", nil)), 200, `"ready":true`)
	expect(t, send(h.Server, request("/metrics", nil)), 200, `graphfold_queued_items{model="mol"} 4`)
	h.letGo()
	for _, w := range append(waiting, &response{send(h.Server, request("/predict/mol", body))}) {
		expect(t, w.ResponseRecorder, 200, `"smiles":"N"`)
	}
}

func TestARequestThatWaitsTooLongGets503AndIsNotComputed(t *testing.T) {
	h := hold(t, Options{}, moleculeModel(t, 1), `{"smiles":"C"}`)
	h.slots[0].current.limits.Timeout = time.Millisecond
	expect(t, send(h.Server, request("/predict/mol", `{"smiles":"C"}`)), 503, "--timeout")
	h.letGo()
	if h.Close(); len(h.entered) > 0 {
		t.Error("it was computed")
	}
}

func TestAReloadLetsTheOldModelFinish(t *testing.T) {
	h := hold(t, Options{}, moleculeModel(t, 1), `{"smiles":"C"}`)
	waiting, m := h.enqueue(request("/predict/mol", `{"smiles":"N"}`)), h.slots[0]
	h.clients.Go(func() {
		if err := h.Reload(); err != nil {
			t.Error(err)
		}
	})
	until(func() bool { return send(h.Server, request("/v2/models/mol/versions/held", nil)).Code == 404 })
	expect(t, send(h.Server, request("/predict/mol", `{"smiles":"N"}`)), 200, must(versionOf(m.path)))
	h.letGo()
	expect(t, waiting.ResponseRecorder, 200, `"version":"held"`)
}
