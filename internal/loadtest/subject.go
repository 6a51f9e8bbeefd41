package loadtest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/graphfold/graphfold/compress"
	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nodes"
	"github.com/graphfold/graphfold/screen"
)

// Subject is a file to serve, in two versions, and requests whose answers the library has computed for each.
type Subject struct {
	Path     string // holds the first version at the start
	url      string
	output   string
	files    [2][]byte
	versions [2]string
	singles  []question // of one item each
	large    question
}

type question struct {
	body, request []byte
	want          [2][]float64
}

const (
	// LargeItems is the size of the requests that overload a server.
	LargeItems = 256
	// tolerance allows for float32 sums in another order.
	tolerance = 1e-5
)

type input struct {
	Name     string `json:"name"`
	Datatype string `json:"datatype"`
	Shape    []int  `json:"shape"`
	Data     any    `json:"data"`
}

func (s *Subject) ask(inputs ...input) question {
	body, _ := json.Marshal(map[string]any{"inputs": inputs, "outputs": []any{map[string]string{"name": s.output}}}) // all is finite
	return question{body: body, request: Post(s.url, body)}
}

// saveVersions calls answer with each version at the subject's path. It leaves the model's weights as they were.
func (s *Subject) saveVersions(m *model.Model, save func(path string) error, answer func(version int) error) error {
	original, shifted := m.Weights, m.Network.InitialWeights(0)
	defer func() { m.Weights = original }()
	for name, tensor := range original {
		if tensor.Data = slices.Clone(tensor.Data); strings.HasSuffix(name, ".bias") {
			for i := range tensor.Data {
				tensor.Data[i] += 0.05 * float32(1+i%3)
			}
		}
		shifted[name] = tensor
	}
	for _, version := range []int{1, 0} {
		if m.Weights = original; version == 1 {
			m.Weights = shifted
		}
		err := save(s.Path)
		if err == nil {
			s.files[version], err = os.ReadFile(s.Path)
		}
		if err := cmp.Or(err, answer(version)); err != nil {
			return err
		}
		s.versions[version] = fmt.Sprintf("%016x", xxh3.Hash(s.files[version]))
	}
	return nil
}

func newSubject(dir, name, output string) *Subject {
	return &Subject{Path: filepath.Join(dir, name+".safetensors"), url: "/v2/models/" + name + "/infer", output: output}
}

// Molecules saves a model of one target in a folder, and asks it about each SMILES.
func Molecules(dir string, m *model.Model, smiles []string) (*Subject, error) {
	s := newSubject(dir, "molecules", "prediction")
	ask := func(smiles []string) question { return s.ask(input{"smiles", "BYTES", []int{len(smiles)}, smiles}) }
	for one := range slices.Chunk(smiles, 1) {
		s.singles = append(s.singles, ask(one))
	}
	s.large = ask(smiles[:LargeItems])
	return s, s.saveVersions(m, m.Save, func(version int) error {
		scorer, err := screen.Open(m, model.RunOptions{})
		if err != nil {
			return err
		}
		defer scorer.Close()
		p, err := scorer.Score(context.Background(), smiles, nil)
		if err != nil {
			return err
		}
		for i := range s.singles {
			s.singles[i].want[version] = p.Row(i)
		}
		s.large.want[version] = p.Values[:LargeItems*len(p.Targets)]
		return nil
	})
}

// Nodes saves a bundle of many classes in a folder. It asks about each of the data's test nodes, up to
// a count, as a new one that has its edges to the training nodes.
func Nodes(dir string, b *compress.Bundle, g *nodes.Graph, count int) (*Subject, error) {
	s, fresh := newSubject(dir, "nodes", "probabilities"), g.Split.Test[:min(count, len(g.Split.Test))]
	training := graph.Places(g.Data.Count, g.Split.Train)
	var arrivals []*dataset.Nodes
	for _, group := range append(slices.Collect(slices.Chunk(fresh, 1)), fresh[:LargeItems]) {
		data := Arrivals(g, group, func(u int32) bool { return training[u] >= 0 })
		ends := Ends(data)
		arrivals, s.singles = append(arrivals, data), append(s.singles, s.ask(
			input{"features", "FP32", []int{data.Count, data.Width}, data.Features},
			input{"ids", "BYTES", []int{data.Count}, data.IDs}, input{"edges", "BYTES", []int{len(ends) / 2, 2}, ends}))
	}
	err := s.saveVersions(b.Model, b.Save, func(version int) error {
		server, err := b.Open(model.RunOptions{Threads: 1})
		if err != nil {
			return err
		}
		defer server.Close()
		for i, data := range arrivals {
			outputs, _, err := server.Outputs(context.Background(), data, compress.Asking{})
			if err != nil {
				return err
			}
			s.singles[i].want[version] = (&nodes.Graph{Model: b.Model, Data: data}).Predictions(graph.Numbers(data.Count), outputs, true).Values
		}
		return nil
	})
	s.singles, s.large = s.singles[:len(fresh)], s.singles[len(fresh)]
	return s, err
}

// Arrivals returns new nodes with the features of some of a graph's, and their edges from those that are known.
func Arrivals(g *nodes.Graph, like []int32, known func(node int32) bool) *dataset.Nodes {
	data, places := &dataset.Nodes{Count: len(like), Width: g.Data.Width}, map[int32]int32{}
	for i, v := range like {
		data.IDs, data.Features = append(data.IDs, "new-"+g.ID(v)), append(data.Features, g.Data.Features[int(v)*data.Width:][:data.Width]...)
		neighbours, _ := g.Edges.Into(v)
		for _, u := range neighbours {
			if !known(u) {
				continue
			} else if _, met := places[u]; !met {
				places[u], data.Outside = int32(data.Count+len(data.Outside)), append(data.Outside, g.ID(u))
			}
			data.Edges.From, data.Edges.To = append(data.Edges.From, places[u]), append(data.Edges.To, int32(i))
		}
	}
	return data
}

// Ends returns the ids at both ends of each edge of Arrivals.
func Ends(n *dataset.Nodes) []string {
	ends := []string{}
	for i, from := range n.Edges.From {
		ends = append(ends, n.Outside[int(from)-n.Count], n.IDs[n.Edges.To[i]])
	}
	return ends
}

// answer is the version that a response names, and its numbers.
type answer struct {
	Version string `json:"model_version"`
	Outputs []struct {
		Data []model.Number `json:"data"`
	} `json:"outputs"`
}

// distance returns the largest difference from the wanted values, which is infinite if a body does not hold them.
func distance(body []byte, want func(version string) []float64) (largest float64) {
	var a answer
	if json.Unmarshal(body, &a) != nil || len(a.Outputs) != 1 || len(a.Outputs[0].Data) == 0 || len(a.Outputs[0].Data) != len(want(a.Version)) {
		return math.Inf(1)
	}
	for i, x := range want(a.Version) {
		if got := a.Outputs[0].Data[i]; got.Defined() == math.IsNaN(x) {
			return math.Inf(1)
		} else if got.Defined() {
			largest = max(largest, math.Abs(float64(got)-x))
		}
	}
	return largest
}
