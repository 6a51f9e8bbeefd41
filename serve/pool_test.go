package serve

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"testing"

	"github.com/graphfold/graphfold/compress"
)

// The requests are large enough for their lists to be pooled, and some fail after they have taken theirs.
func TestRequestsThatReuseMemoryKeepTheirOwnAnswers(t *testing.T) {
	_, graphs := randomGraphs(t, "features")
	s := opened(t, Options{Workers: 2, Limits: Limits{Batch: 1}}, bundleOf(t, compress.Codes, false), graphModel(t, "features"))
	ask := func(i int) string {
		rng := rand.New(rand.NewPCG(uint64(i), 0))
		var nodes []object
		var features []float64
		var ids, ends []string
		for v := range 1 + 5*i {
			id, row, neighbours := fmt.Sprint("new", i, "-", v), []float64{rng.Float64(), 1, float64(v)}, []string{}
			for range rng.IntN(40) {
				neighbour := fmt.Sprint("n", rng.IntN(300))
				neighbours, ends = append(neighbours, neighbour), append(ends, neighbour, id)
			}
			nodes, features, ids = append(nodes, object{"id": id, "features": row, "neighbours": neighbours}), append(features, row...), append(ids, id)
		}
		var answers string
		for _, r := range []*http.Request{
			request("/predict/net", object{"nodes": nodes, "skip_unknown": i%4 > 0}),
			request("/v2/models/net/infer", object{"parameters": object{"skip_unknown": true}, "inputs": []object{
				{"name": "features", "datatype": "FP32", "shape": []int{len(ids), 3}, "data": features},
				{"name": "ids", "datatype": "BYTES", "shape": []int{len(ids)}, "data": ids},
				{"name": "edges", "datatype": "BYTES", "shape": []int{len(ends) / 2, 2}, "data": ends},
			}}),
			request("/predict/features", object{"graphs": graphs[i:]}),
		} {
			w := send(s, r)
			if answers += w.Body.String(); w.Code != http.StatusOK && i%4 > 0 {
				t.Errorf("got %d and %s", w.Code, w.Body)
			}
		}
		return answers
	}
	var alone []string
	for i := range 8 {
		alone = append(alone, ask(i))
	}
	var clients sync.WaitGroup
	for i, want := range alone {
		clients.Go(func() {
			for range 10 {
				if got := ask(i); got != want {
					t.Errorf("got %.600s, want %.600s", got, want)
					return
				}
			}
		})
	}
	clients.Wait()
}

func TestNumberingAgreesWithAMap(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{1, 2, 500, 17, 500} {
		numbers, want := newNumbering(count), map[string]int32{}
		for range count {
			id := fmt.Sprint(rng.IntN(2 * count))
			if _, met := want[id]; !met {
				want[id] = int32(len(want))
			}
			if got := numbers.of(id); got != want[id] || numbers.ids[got] != id {
				t.Fatalf("%q is %d, want %d", id, got, want[id])
			}
		}
		numbers.recycle()
	}
}
