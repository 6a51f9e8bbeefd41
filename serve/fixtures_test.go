package serve

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/graphfold/graphfold"
	"github.com/graphfold/graphfold/compress"
	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/moltest"
	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nodes"
)

type object = map[string]any

func must[T any](value T, err error) T { return nodetest.Must(value, err) }

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// trained returns the path of a small model of the data.
func trained(tb testing.TB, name, data string, adjust func(*model.Settings)) string {
	s, path := must(model.Preset(graphfold.PresetFor(data))), filepath.Join(tb.TempDir(), name+".safetensors")
	if s.Layers, s.Width, s.Epochs, s.Split = 2, 16, 2, model.RandomSplit; adjust != nil {
		adjust(&s)
	}
	must(graphfold.Train(context.Background(), data, path, s, graphfold.TrainOptions{}))
	return path
}

func moleculeTable(tb testing.TB) string {
	return moltest.Table(tb, "smiles,y,z,colour,heat,acid", 90, func(i int) string {
		return fmt.Sprintf("%s,%d,%d.5,%s,%d,%d", moltest.Chain(i), i%7, i%5, []string{"red", "green", "blue"}[i%3], i%11, i%4)
	})
}

func moleculeModel(tb testing.TB, seed uint64) string {
	return trained(tb, "mol", moleculeTable(tb), func(s *model.Settings) { s.Targets, s.Task, s.Seed = []string{"y"}, model.Regression, seed })
}

// randomGraphs returns a folder in OGB's layout, and the same graphs in the plain form. They have
// loops and repeated edges, some list their edges both ways, and some have none.
func randomGraphs(tb testing.TB, style string) (dir string, plain []object) {
	rng, files := rand.New(rand.NewPCG(1, 2)), map[string]string{}
	line := func(file string, cells ...any) []any {
		files["raw/"+file] += strings.ReplaceAll(strings.TrimSpace(fmt.Sprintln(cells...)), " ", ",") + "\n"
		return cells
	}
	types, attributes := []string{"Call", "Name", "If"}, []string{"__NONE__", "x", "y", "__UNK__"}
	for g := range 40 {
		count, lists := 1+rng.IntN(6), map[string][]any{}
		add := func(key string, value any) { lists[key] = append(lists[key], value) }
		for range count {
			switch kind, attribute := rng.IntN(3), rng.IntN(4); style {
			case "features":
				add("node_features", line("node-feat.csv", kind, attribute))
			case "trees":
				line("node-feat.csv", kind, attribute)
				add("types", types[kind])
				add("attributes", attributes[attribute])
				add("node_features", append(line("node_depth.csv", rng.IntN(30)), line("node_is_attributed.csv", min(attribute, 1))...))
			}
		}
		for range rng.IntN(2 * count) {
			u, v := rng.IntN(count), rng.IntN(count)
			for _, ends := range [][]any{{u, v}, {v, u}}[:1+g%2] {
				if add("edges", line("edge.csv", ends...)); style == "features" {
					add("edge_features", line("edge-feat.csv", rng.Float64()))
				}
			}
		}
		line("num-node-list.csv", count)
		line("num-edge-list.csv", len(lists["edges"]))
		if style == "trees" {
			files["raw/graph-label.csv"] += []string{"get name\n", "run\n"}[g%2]
		} else {
			line("graph-label.csv", 10*(g%3))
		}
		plain = append(plain, object{"num_nodes": count})
		for key, list := range lists {
			plain[g][key] = list
		}
	}
	for file, names := range map[string][]string{"mapping/typeidx2type.csv": types, "mapping/attridx2attr.csv": attributes} {
		for i, name := range names {
			if style == "trees" {
				files[file] += map[bool]string{true: "idx,name\n"}[i == 0] + fmt.Sprint(i, ",", name, "\n")
			}
		}
	}
	dir = tb.TempDir()
	for name, text := range files {
		check(tb, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		check(tb, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir, plain
}

func graphModel(tb testing.TB, style string) string {
	dir, _ := randomGraphs(tb, style)
	return trained(tb, style, dir, nil)
}

// bundleOf returns the path of a GCN's bundle that knows the training nodes of communities.
func bundleOf(tb testing.TB, method compress.Method, directed bool) string {
	data, s := communities(), nodetest.Settings("gcn")
	s.Directed = directed
	m := must(nodes.Untrained(data, s)).Model
	nodetest.Unsettle(m)
	c := must(compress.New(m, data, "", model.RunOptions{}))
	defer c.Close()
	opts := compress.Options{Method: method, TrainOnly: true}
	if method != compress.Full {
		opts.Ratio = 0.3
	}
	path := filepath.Join(tb.TempDir(), "net.bundle")
	check(tb, must(c.Compress(context.Background(), opts)).Save(path))
	return path
}

// communities has the features a, b and c. Its nodes n0, n2, n4, n5 and n7 are for training.
func communities() *dataset.Nodes {
	data := nodetest.Communities(1, 300, 3, false)
	data.FeatureNames = []string{"a", "b", "c"}
	return data
}

func opened(tb testing.TB, opts Options, paths ...string) *Server {
	s := must(Open(opts, paths...))
	tb.Cleanup(s.Close)
	return s
}

// request is a GET if the body is nil. A body that is not a string is written as JSON.
func request(path string, body any, headers ...string) *http.Request {
	method, text := http.MethodPost, io.Reader(nil)
	switch body := body.(type) {
	case nil:
		method = http.MethodGet
	case string:
		text = strings.NewReader(body)
	case io.Reader:
		text = body
	default:
		text = strings.NewReader(string(must(json.Marshal(body))))
	}
	r := httptest.NewRequest(method, "http://localhost"+path, text)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	return r
}

func send(s *Server, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	return w
}

// expect fails unless a response has the status, and holds the text.
func expect(tb testing.TB, w *httptest.ResponseRecorder, status int, text string) {
	tb.Helper()
	if w.Code != status || !strings.Contains(strings.ReplaceAll(w.Body.String(), `\"`, `'`), text) {
		tb.Errorf("got %d and %.600s\nwant %d and %s", w.Code, w.Body, status, text)
	}
}

type plainAnswer struct {
	Version      string
	SkippedEdges int `json:"skipped_edges"`
	UnknownNodes int `json:"unknown_nodes"`
	Predictions  []struct {
		ID, SMILES, Error  string
		Prediction, Spread any
		Probability        float64
		Probabilities      map[string]float64
	}
}

func parsed[T any](tb testing.TB, w *httptest.ResponseRecorder) (answer T) {
	tb.Helper()
	if w.Code != http.StatusOK {
		tb.Fatalf("status %d: %s", w.Code, w.Body)
	}
	check(tb, json.Unmarshal(w.Body.Bytes(), &answer))
	return answer
}

func predicted(tb testing.TB, s *Server, name string, body any) plainAnswer {
	tb.Helper()
	return parsed[plainAnswer](tb, send(s, request("/predict/"+name, body)))
}

// same allows for float32 sums in another order. NaN is wanted as null.
func same(tb testing.TB, what string, got any, want float64) {
	tb.Helper()
	if x, ok := got.(float64); math.IsNaN(want) != (got == nil) || got != nil && !(ok && math.Abs(x-want) <= 1e-5) {
		tb.Errorf("%s: got %v, want %g", what, got, want)
	}
}
