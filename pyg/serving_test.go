package pyg

import (
	"bytes"
	"encoding/json"
	"math"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/graphfold/graphfold/compress"
	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/nodetest"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/serve"
)

// servedShare returns how many twins of nodes get PyG's probabilities from a server, to a tolerance. A twin has
// a node's features and incoming edges. With directed edges it changes no other node, so it must get that node's answer.
func servedShare(t *testing.T, stem string, how compress.Options, tolerance float64) float64 {
	m := nodetest.Must(Import(t.Context(), stem+".weights", Options{Arguments: map[string]string{"directed": "true"}})).Model
	s, path := nodetest.Must(readSample(stem+".check")), filepath.Join(t.TempDir(), "net")
	width, classes := s.x.Shape[1], m.Network.Outputs
	c := nodetest.Must(compress.New(m, &dataset.Nodes{Count: s.x.Shape[0], Width: width, Features: s.x.Data, Edges: s.edges}, "", model.RunOptions{}))
	defer c.Close()
	must(t, nodetest.Must(c.Compress(t.Context(), how)).Save(path))
	server := nodetest.Must(serve.Open(serve.Options{}, path))
	defer server.Close()

	const count = 100
	var twins []map[string]any
	for node := range int32(count) {
		neighbours := []int32{}
		for i, to := range s.edges.To {
			if to == node {
				neighbours = append(neighbours, s.edges.From[i])
			}
		}
		twins = append(twins, map[string]any{"features": s.x.Data[int(node)*width:][:width], "neighbours": neighbours})
	}
	body, response := nodetest.Must(json.Marshal(map[string]any{"nodes": twins, "probabilities": true})), httptest.NewRecorder()
	server.ServeHTTP(response, httptest.NewRequest("POST", "http://localhost/predict/net", bytes.NewReader(body)))
	var answer struct {
		Predictions []struct{ Probabilities map[string]float64 }
	}
	if json.Unmarshal(response.Body.Bytes(), &answer) != nil || len(answer.Predictions) != count {
		t.Fatalf("status %d: %.300s", response.Code, response.Body)
	}
	near := 0.0
	for node, got := range answer.Predictions {
		want, off := make([]float64, classes), 0.0
		for class := range want {
			want[class] = float64(s.out.Data[node*classes+class])
		}
		logSoftmax(want)
		for class, x := range want {
			off = max(off, math.Abs(got.Probabilities[strconv.Itoa(class)]-math.Exp(x)))
		}
		if off <= tolerance {
			near++
		}
	}
	return near / count
}
