package serve

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/compress"
)

func everyKind(tb testing.TB) *Server {
	limits := Limits{BodyBytes: 1 << 15, Items: 4, Nodes: 50, Edges: 6}
	return opened(tb, Options{Limits: limits}, moleculeModel(tb, 1), bundleOf(tb, compress.Codes, false), graphModel(tb, "features"), graphModel(tb, "bare"), graphModel(tb, "trees"))
}

const infer = "/v2/models/mol/infer"

func smilesTensor(rest string) string { return `{"inputs":[{"name":"smiles",` + rest + `}]}` }
func oneNode(rest string) string      { return `{"nodes":[{"features":[1,2,3]` + rest + `}]}` }

var requests = []struct {
	path, body string
	status     int
	text       string
}{
	{infer, `{"id":"é\n","inputs":[{"name":"smiles","datatype":"BYTES","shape":[1,1],"data":[["C1"]]}],"other":1}`, 200,
		`"id":"é\n","outputs":[{"name":"prediction","datatype":"FP64","shape":[1,1],"data":[null]},{"name":"error","datatype":"BYTES","shape":[1],"data":["ring 1`},
	{infer, `{"inputs":[{"name":"smiles","datatype":"BYTES","shape":[1],"data":["C"]}],"outputs":[{"name":"error"}]}`, 200, `"outputs":[{"name":"error","datatype":"BYTES","shape":[1],"data":[""]}]`},
	{infer, `{"inputs":[],"outputs":[{"name":"logits"}]}`, 400, "no output 'logits'; it has ['prediction' 'error']"},
	{infer, `{"outputs":[{"name":"prediction","parameters":{"classification":2}}]}`, 400, "classification"},
	{infer, `{"smiles":["C"]}`, 400, "plain JSON goes to /predict/mol"},
	{infer, `{"inputs":[{"name":"x"}]}`, 400, "/inputs/0: the model has no input 'x'"},
	{infer, smilesTensor(`"datatype":"BYTES","shape":[2],"data":["C"]`), 400, "needs 2 values, and it has 1"},
	{infer, smilesTensor(`"datatype":"BYTES","shape":[1,2],"data":["C","N"]`), 400, "has the shape [1 2]"},
	{infer, smilesTensor(`"datatype":"BYTES","shape":[2,1],"data":[["C","N"]]`), 400, "nests as [1 2]"},
	{infer, smilesTensor(`"datatype":"BYTES","shape":[],"data":["C"]`), 400, "has the shape []"},
	{infer, smilesTensor(`"datatype":"BYTES","shape":[-1],"data":["C"]`), 400, "-1 is not a size"},
	{infer, smilesTensor(`"datatype":"BYTES","shape":[1073741824,0],"data":[]`), 400, "has the shape"},
	{infer, smilesTensor(`"datatype":"BYTES","shape":[2],"data":["C",1]`), 400, "must hold strings"},
	{infer, smilesTensor(`"datatype":"FP32","shape":[1],"data":["C"]`), 400, "not of the type FP32"},
	{infer, smilesTensor(`"datatype":"FP16","shape":[1],"data":[1]`), 400, "'FP16' is not offered"},
	{infer, smilesTensor(`"datatype":"BYTES","shape":[1],"parameters":{"binary_data_size":5}`), 400, "claims 5 binary bytes"},
	{"/v2/models/net/infer", newNodesTensors + "}", 200, `"name":"probabilities","datatype":"FP64","shape":[2,4]`},
	{"/v2/models/net/infer", strings.Replace(newNodesTensors, `[5],"data":[2,`, `[4],"data":[`, 1) + "}", 400, "each of the 5 edges, and has 4"},
	{"/v2/models/bare/infer", `{"inputs":[{"name":"num_nodes","datatype":"INT64","shape":[2],"data":[2,1]},{"name":"num_edges","datatype":"INT64","shape":[2],"data":[1,0]},
		{"name":"edges","datatype":"INT32","shape":[1,2],"data":[0,1]}]}`, 200, `"data":["",""]`},
	{"/v2/models/mol/versions/7/infer", "{}", 404, "not '7'"},
	{"/predict/nobody", "{}", 404, "no model 'nobody'; there are ['bare'"},
	{"/predict", "{}", 404, "POST /predict/MODEL"},
	{"/v2/models/mol", "{}", 405, "this takes GET"},

	{"/predict/mol", ``, 400, "not valid JSON"},
	{"/predict/mol", `[]`, 400, "the body must be an object"},
	{"/predict/mol", `{"smiles":[]}`, 400, "no molecules"},
	{"/predict/mol", `{"smiles":"C"} {}`, 400, "not valid JSON"},
	{"/predict/mol", `{"smiles":"C","smiles":"N"}`, 400, "duplicate"},
	{"/predict/mol", `{"SMILES":"C"}`, 400, "/SMILES: there is no such key; there are ['smiles'"},
	{"/predict/mol", `{"smiles":["C",null]}`, 400, "/smiles/1"},
	{"/predict/mol", `{"smiles":["C",["N"]]}`, 400, "differ in length or in depth"},
	{"/predict/mol", `{"smiles":"C","descriptors":[[]]}`, 400, "no input 'descriptors'"},
	{"/predict/mol", `{"smiles":["C","C","C","C","C"]}`, 413, "limit of 4 molecules"},
	{"/predict/mol", `{"smiles":"` + strings.Repeat("[CH2]C(Cl)(Br)N", 10) + `"}`, 200, `"predictions"`},
	{"/predict/mol", `{"smiles":"` + strings.Repeat("[CH2]C(Cl)(Br)N", 10) + `C"}`, 413, "limit of 50 atoms"},
	{"/predict/mol", `{"smiles":"` + strings.Repeat("C", 1<<15) + `"}`, 413, "limit of 32768 bytes"},

	{"/predict/net", newNodesPlain + "}", 200, `"id":"9007199254740993"`},
	{"/predict/net", oneNode(`,"neighbours":["n0","ghost"]`), 400, "'ghost', which is neither new nor known to the bundle; set skip_unknown"},
	{"/predict/net", oneNode(`,"id":"n0"`), 400, "already knows a node 'n0'"},
	{"/predict/net", oneNode(`,"id":1},{"id":"1","features":[0,0,0]`), 400, "two nodes have the id '1'"},
	{"/predict/net", oneNode(`,"id":1.0`), 400, "a string or an integer"},
	{"/predict/net", oneNode(`,"neighbour":["n0"]`), 400, "/nodes/0/neighbour: there is no such key"},
	{"/predict/net", oneNode(`,"neighbours":["n0"],"weights":[-2]`), 400, "edge 1 has the weight -2"},
	{"/predict/net", oneNode(`,"neighbours":["n0"],"weights":[1,1]`), 400, "each of the 1 edges"},
	{"/predict/net", oneNode(`,"neighbours":[0,0,0,0,0,0,0]`), 413, "limit of 6 edges"},
	{"/predict/net", `{"nodes":[{"features":[1,2,3]}],"edges":[["n0","n2"]]}`, 400, "no new node at either end"},
	{"/predict/net", `{"nodes":[{"features":[1,null,3]}]}`, 400, "/nodes/0/features/1"},
	{"/predict/net", `{"nodes":[{"features":[1,1e39,3]}]}`, 400, "node 0: feature 1 is 1e+39"},
	{"/predict/net", `{"nodes":[{"features":[1,2]},{"features":[3,4,5,6]}]}`, 400, "/nodes/0: the model reads 3 features, not 2"},
	{"/predict/net", `{"nodes":[{"features":{"a":1,"b":2}}]}`, 400, "lack 'c'"},
	{"/predict/net", `{"nodes":[{"features":{"a":1,"b":2,"c":3,"d":4}}]}`, 400, "'d' is not one of"},
	{"/predict/net", `{"nodes":[{"features":{"a":1,"b":null,"c":3}}]}`, 400, "/nodes/0/features/b"},

	{"/predict/bare", `{"graphs":[{"num_nodes":0},{"num_nodes":1}]}`, 200, `"prediction":null,"error":"the graph has no nodes"`},
	{"/predict/bare", `{"graphs":[{"num_nodes":2,"edges":[[0,2]]},{"num_nodes":3}]}`, 400, "graph 0: edge 0 names the node 2"},
	{"/predict/bare", `{"graphs":[{"num_nodes":2,"edges":[[0,0.5]]}]}`, 400, "names the node 0.5"},
	{"/predict/bare", `{"graphs":[{"num_nodes":3,"edges":[[0,1,2],[1,2,0]]}]}`, 400, "'edges' has the shape [2 3]"},
	{"/predict/bare", `{"graphs":[{"num_nodes":-1}]}`, 400, "cannot have -1 nodes"},
	{"/predict/bare", `{"graphs":[{"num_nodes":30},{"num_nodes":30}]}`, 413, "limit of 50 nodes"},
	{"/predict/bare", `{"graphs":[{"node_features":[[1]]}]}`, 400, "no input 'node_features'"},
	{"/predict/features", `{"graphs":[{"node_features":[[0,1],[1,1]],"edges":[[0,1]],"edge_features":[[0.5]]}]}`, 200, `"predictions"`},
	{"/predict/features", `{"graphs":[{"node_features":[[0,1],[1,1]],"edges":[[0,1]]}]}`, 400, "'edge_features' needs a row for each of the 1 edges"},
	{"/predict/features", `{"graphs":[{"node_features":[[0,1.5]]}]}`, 400, "not a 32-bit integer"},
	{"/predict/features", `{"graphs":[{"node_features":[[0,9]]}]}`, 200, "a category that the model does not know"},
	{"/predict/trees", `{"graphs":[{"types":["If","Name"],"attributes":["x","y"],"node_features":[[0,1],[1,1]],"edges":[[0,1]]}]}`, 200, `"predictions"`},
	{"/predict/trees", `{"graphs":[{"types":["If"],"attributes":["x"],"node_features":[[0,2]]}]}`, 400, "1 or 0"},
}

func TestEachRequestGetsItsStatusAndReason(t *testing.T) {
	s := everyKind(t)
	for i, r := range requests {
		t.Run(strconv.Itoa(i), func(t *testing.T) { expect(t, send(s, request(r.path, r.body)), r.status, r.text) })
	}
	unannounced := io.MultiReader(strings.NewReader(`{"smiles":"C"`), strings.NewReader(strings.Repeat(" ", 1<<15)+"}"))
	expect(t, send(s, request("/predict/mol", unannounced)), 413, "--max-body")
	expect(t, send(s, request("/predict/mol", io.MultiReader(strings.NewReader(`{"smiles":"C"}`)))), 200, "")
	expect(t, send(s, request("/predict/mol", "{}", "Content-Encoding", "gzip")), 415, "uncompressed")
	expect(t, send(s, request(infer, "CCO", jsonLengthHeader, "0")), 400, "no raw binary request")
	expect(t, send(s, request("/v2/", nil)), 200, `"name":"graphfold"`)
	if held := s.bodies.held.Load(); held != 0 {
		t.Errorf("%d bytes are still charged", held)
	}
}

func TestLargeBodiesCannotCrowdOutSmallOnes(t *testing.T) {
	s := opened(t, Options{Limits: Limits{BodyBytes: 1 << 16}}, moleculeModel(t, 1))
	padded := func(bytes int) *http.Request {
		return request("/predict/mol", `{"smiles":"C"}`+strings.Repeat(" ", bytes))
	}
	var arriving []heldBody
	for err := error(nil); err == nil; {
		var body heldBody
		body, err = s.bodies.read(padded(60_000))
		arriving = append(arriving, body)
	}
	expect(t, send(s, padded(60_000)), 429, "too many large requests")
	expect(t, send(s, padded(1000)), 200, "")
	for _, body := range arriving {
		s.bodies.release(body)
	}
	expect(t, send(s, padded(60_000)), 200, "")
}

// FuzzRequests goes through both forms and every kind, down to the workers.
func FuzzRequests(f *testing.F) {
	s := everyKind(f)
	var paths []string
	for _, m := range s.slots {
		paths = append(paths, "/predict/"+m.name, "/v2/models/"+m.name+"/infer")
	}
	for i, path := range paths {
		for _, r := range requests {
			if r.path == path && len(r.body) < 1000 {
				f.Add(uint8(i), r.body, "")
			}
		}
	}
	f.Add(uint8(1), smilesTensor(`"datatype":"BYTES","shape":[1],"parameters":{"binary_data_size":6}`), "\x02\x00\x00\x00CO")
	f.Add(uint8(3), `{"inputs":[{"name":"features","datatype":"INT16","shape":[1,3],"parameters":{"binary_data_size":6}}],"parameters":{"binary_data_output":true}}`, "abcdef")
	f.Fuzz(func(t *testing.T, path uint8, text, binary string) {
		r := request(paths[int(path)%len(paths)], text+binary)
		if binary != "" {
			r.Header.Set(jsonLengthHeader, fmt.Sprint(len(text)))
		}
		sameAsByTokens(t, text)
		w := send(s, r)
		answer := w.Body.Bytes()
		if length, err := strconv.Atoi(w.Header().Get(jsonLengthHeader)); err == nil {
			answer = answer[:length]
		}
		if w.Code != 200 && w.Code != 400 && w.Code != 413 || !json.Valid(answer) {
			t.Errorf("got %d and %s", w.Code, w.Body)
		}
	})
}
