package dataset

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/graphfold/graphfold/graph"
)

// longTables fill many blocks. It returns their lines, and what they say.
func longTables() (nodes, edges []string, want Nodes) {
	const count = 20000
	rng := rand.New(rand.NewPCG(5, 6))
	nodes, edges = []string{"id,f,v,g,label,split"}, []string{"source,target,weight"}
	for v := range count {
		id := []string{strconv.Itoa(v), fmt.Sprint("n", v), fmt.Sprint("a longer name/", v)}[v%3]
		f, g := float32(rng.NormFloat64()), float32(rng.IntN(2000)-1000)/8
		nodes = append(nodes, fmt.Sprintf("%s,%v,[%d 1],%v,c%d,%s", id, f, v, g, v%4, partNames[v%3][0]))
		want.IDs, want.Features = append(want.IDs, id), append(want.Features, f, float32(v), 1, g)
		want.Labels.Values = append(want.Labels.Values, float32(v%4))
	}
	for i := range 3 * count {
		from, to, weight := int32(i/3), rng.Int32N(count), float32(rng.IntN(100))/3
		edges = append(edges, fmt.Sprint(want.IDs[from], ",", want.IDs[to], ",", weight))
		want.Edges = graph.EdgeList{From: append(want.Edges.From, from), To: append(want.Edges.To, to), Weight: append(want.Edges.Weight, weight)}
	}
	return nodes, edges, want
}

func withLines(lines []string, changes map[int]string) string {
	lines = slices.Clone(lines)
	for number, line := range changes {
		lines[number-1] = line
	}
	return strings.Join(lines, "\n")
}

func TestBlocksAreKeptInOrder(t *testing.T) {
	nodes, edges, want := longTables()
	files := tree{"nodes.csv": withLines(nodes, nil), "edges.csv": withLines(edges, nil)}
	for _, files := range []tree{files, files.gzipped(t)} {
		n, err := files.readNodes(NodeOptions{})
		check(t, err)
		if !slices.Equal(n.IDs, want.IDs) || !slices.Equal(n.Features, want.Features) || !slices.Equal(n.Labels.Values, want.Labels.Values) ||
			!slices.Equal(n.Edges.From, want.Edges.From) || !slices.Equal(n.Edges.To, want.Edges.To) || !slices.Equal(n.Edges.Weight, want.Edges.Weight) ||
			slices.ContainsFunc(n.Split.Train, func(v int32) bool { return v%3 != 0 }) {
			t.Errorf("%v differ from what was written", slices.Sorted(maps.Keys(files)))
		}
	}
	files["edges.csv"] = withLines(edges, map[int]string{9000: "0,z,1", 12000: "y,x,1", 18000: "1,z,1", 59000: "x,w,1"})
	n, err := files.readNodes(NodeOptions{Outside: true})
	check(t, err)
	equal(t, "outside", n.Outside, []string{"z", "y", "x", "1", "w"})
	equal(t, "their numbers", []int32{n.Edges.To[17998], n.Edges.From[58998]}, []int32{20000, 20002})
}

func TestTheFirstFaultIsTheOneTold(t *testing.T) {
	nodes, edges, _ := longTables()
	for want, c := range map[string]struct{ nodes, edges map[int]string }{
		`nodes.csv:3700: "g": "x" is text`:            {nodes: map[int]string{3700: "a,1,[1 1],x,c0,", 3701: "b,y,[1 1],1,c0,", 3740: "ragged", 9000: "ragged"}},
		`nodes.csv:5000: "f": "" is a missing value`:  {nodes: map[int]string{5000: "a,,[1],x,c0,", 4000: "b,1,[1 1],1,c0,tset"}},
		`nodes.csv:4000: "split": "tset"`:             {nodes: map[int]string{4000: "b,1,[1 1],1,c0,tset", 9000: "c,1,[1 1],1,c0,trian"}},
		`nodes.csv:8000: wrong number of cells`:       {nodes: map[int]string{8000: "a,x", 8001: "b", 8002: "c,x,[1 1],1,c0,"}},
		`nodes.csv:19000: the id "0" in "id" is alre`: {nodes: map[int]string{19000: "0,1,[1 1],1,c0,"}},
		`edges.csv:15000: unknown node "p"`:           {edges: map[int]string{15000: "p,q,-1", 15001: "ragged", 16000: "ragged"}},
		`edges.csv:30000: the edge from "0" to "3"`:   {edges: map[int]string{30000: "0,3,-1", 30001: "p,q,1", 40000: "p,q,1"}},
	} {
		_, err := tree{"nodes.csv": withLines(nodes, c.nodes), "edges.csv": withLines(edges, c.edges)}.readNodes(NodeOptions{})
		wantError(t, err, want)
	}
}

func TestAPackedTableCannotUnpackWithoutEnd(t *testing.T) {
	packed := func(text string) string { return string(zstd.EncodeTo(nil, []byte(text))) }
	for _, lines := range []string{strings.Repeat("a,b\n", 1<<18), strings.Repeat("\n", 1<<20) + "a,b\n"} {
		top := smallTables.with(tree{"edges.csv": absent, "edges.csv.zst": packed("source,target\n") + strings.Repeat(packed(lines), 2000)}).folder()
		top.mostUnpacked = 4 << 20
		_, err := readNodeFolder(top, NodeOptions{})
		wantError(t, err, "edges.csv.zst: cannot read: it unpacks to more than 4194304 bytes")
	}
}
