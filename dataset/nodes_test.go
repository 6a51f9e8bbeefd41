package dataset

import (
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/internal/testenv"
)

func (files tree) readNodes(opts NodeOptions) (*Nodes, error) {
	return readNodeFolder(files.folder(), opts)
}

// describeNodes writes each node's id, features, labels and part, and then the edges.
func describeNodes(n *Nodes) string {
	ids := n.IDs
	if ids == nil {
		ids = numerals(n.Count)
	}
	var words []string
	for v, id := range ids {
		word := fmt.Sprint(id, n.Features[v*n.Width:][:n.Width])
		switch l := n.Labels; {
		case l.Multi:
			word += fmt.Sprint(l.Values[v*len(l.Classes):][:len(l.Classes)])
		case l.Classes != nil && !math.IsNaN(float64(l.Values[v])):
			word += l.Classes[int(l.Values[v])]
		}
		if n.Split != nil {
			for part, nodes := range n.Split.parts() {
				if slices.Contains(*nodes, int32(v)) {
					word += ":" + partNames[part][0]
				}
			}
		}
		words = append(words, word)
	}
	ids = slices.Concat(ids, n.Outside)
	var edges []string
	for i, from := range n.Edges.From {
		if edges = append(edges, ids[from]+">"+ids[n.Edges.To[i]]); n.Edges.Weight != nil {
			edges[i] += fmt.Sprint("*", n.Edges.Weight[i])
		}
	}
	slices.Sort(edges)
	return strings.Join(append(words, edges...), " ")
}

// checkNodes wants the description of the nodes or, after "error: ", a part of the error.
func checkNodes(t *testing.T, what string, n *Nodes, err error, want string) {
	t.Helper()
	if part, ok := strings.CutPrefix(want, "error: "); ok {
		wantError(t, err, part)
	} else if err != nil {
		t.Errorf("%s: %v", what, err)
	} else {
		equal(t, what, describeNodes(n), want)
	}
}

func TestPublishedNodeCounts(t *testing.T) {
	// Nodes, listed edges, features, classes and splits.
	for name, want := range map[string][5]int{
		"cora":                   {2708, 5278, 1433, 7, 1},
		"facebook":               {22470, 170823, 128, 4, 1},
		"coauthor-cs":            {18333, 81894, 128, 15, 1},
		"amazon-computers":       {13752, 245861, 767, 10, 1},
		"arxiv-tape":             {169343, 1157799, 40, 40, 1},
		"published/cora.npz":     {2708, 5429, 1433, 7, 0},
		"published/tolokers.npz": {11758, 519000, 10, 2, 10},
	} {
		path := testenv.Data(t, "nodes/"+name)
		n, err := ReadNodes(t.Context(), path, NodeOptions{})
		check(t, err)
		equal(t, name, [5]int{n.Count, len(n.Edges.From), n.Width, len(n.Labels.Classes), len(n.SplitNames)}, want)
		equal(t, name+" holds nodes", HoldsNodes(path), true)
	}
	for _, name := range []string{"graphs/ogbg_molbace", "tu/MUTAG", "tu/PROTEINS.zip", "molecules/split", "molecules/split/esol.csv"} {
		equal(t, name+" holds nodes", HoldsNodes(testenv.Data(t, name)), false)
	}
	_, err := ReadNodes(t.Context(), testenv.Data(t, "nodes/published/cora-pickled.npz"), NodeOptions{})
	wantError(t, err, "adj_matrix.npy: it holds pickled Python objects")
	_, err = ReadNodes(t.Context(), testenv.Data(t, "nodes/published/twitch-ptbr"), NodeOptions{})
	wantError(t, err, `it could be "mature", "partner"`)
}

func runPython(t *testing.T, args ...string) string {
	output, err := exec.Command(testenv.Python(t), args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return string(output)
}

// TestPublishedNodesAgainstPython compares sums in which every value is weighted by its place.
func TestPublishedNodesAgainstPython(t *testing.T) {
	var got strings.Builder
	for _, c := range []struct {
		name string
		opts NodeOptions
	}{
		{"cora", NodeOptions{}},
		{"published/cora.npz", NodeOptions{}},
		{"published/tolokers.npz", NodeOptions{Options: Options{Split: "3"}}},
		{"published/twitch-ptbr", NodeOptions{Targets: []string{"mature"}}},
	} {
		n, err := ReadNodes(t.Context(), testenv.Data(t, "nodes/"+c.name), c.opts)
		check(t, err)
		if n.Split == nil {
			n.Split = new(Split)
		}
		fmt.Fprintln(&got, digest(n.Features), digest(n.Labels.Values), digest(n.Edges.From), digest(n.Edges.To), digest(n.Split.Valid))
	}
	equal(t, "digests", got.String(), runPython(t, "testdata/node_layouts.py", "digest", testenv.Data(t, "nodes")))
}

func digest[T int32 | float32](values []T) (sum uint32) {
	for i, x := range values {
		sum += uint32(i+1) * (math.Float32bits(float32(x)) >> 3)
		sum += math.Float32bits(float32(x))
	}
	return sum
}

func TestLayoutsThatPythonWrote(t *testing.T) {
	dir := t.TempDir()
	runPython(t, "testdata/node_layouts.py", "write", dir)
	const edges = " 0>1 1>2 2>1"
	const split = "0[1 0]3:train 1[2 0.5]10:train 2[0 0]3:valid 3[8 -1]10:test" + edges
	for name, want := range map[string]string{
		"ogb": split, "ogb.zip": split, "reddit": split, "reddit.zip": split, "coords": split, "saint": split,
		"yandex.npz": split, "pyg.npz": split, "pyg_folder": split, "npy_table": split, "sparse_table": split,
		"saint_multi":   "0[1 0][0 1]:train 1[2 0.5][1 1]:train 2[0 0][NaN NaN]:valid 3[8 -1][0 0]:test" + edges,
		"sparse.npz":    "a[1 0]x b[2 0.5]y c[0 0] d[8 -1]y a>b*0.5 b>c*1 c>b*2",
		"text.npz":      "0[1]b 1[1]a 2[1]b 3[1]" + edges,
		"negative.npz":  "error: adj_data.npy: the edge from 2 to 1 has the weight -2",
		"nan.npz":       "error: x.npy: row 3, column 1 (counted from 0) is +Inf",
		"short.npz":     "error: y.npy: it is for 3 nodes, but the rest of the data has 4",
		"ghost.npz":     "error: edge_index.npy: there is no node 4",
		"overlap.npz":   "error: test_mask.npy: node 0 is in train, and again in test",
		"indptr.npz":    "error: adj_indptr.npy: it must hold 5 offsets that rise from 0 to 3",
		"claims.npz":    "error: x.npy: the zip file is damaged: it claims",
		"flipped.npz":   "error: x.npy: the file is",
		"shuffled":      "error: features.npy: cannot tell whether its rows follow the ids",
		"unlabelled":    "0[1 0] 1[2 0.5] 2[0 0] 3[8 -1]" + edges,
		"nothing.npz":   "error: no array is named edges, edge_index or adj_indices; there is: x",
		"measures.npz":  "error: node 0 has the label 0.5; node models learn classes",
		"cut_off.npz":   "error: the zip file is unreadable, damaged or cut off",
		"two_graphs":    "error: it lists 2 graphs",
		"saint_unknown": `error: class_map.json: "4": there is no such node`,
	} {
		path := filepath.Join(dir, name)
		n, err := ReadNodes(t.Context(), path, NodeOptions{})
		checkNodes(t, name, n, err, want)
		equal(t, name+" holds nodes", HoldsNodes(path), name != "unlabelled")
	}
	for wanted, want := range map[string]string{
		"1": "0[1 0]3:test 1[2 0.5]10:valid 2[0 0]3:train 3[8 -1]10:train" + edges,
		"2": `error: no split is named "2"; there is: 0, 1`,
	} {
		for _, name := range []string{"yandex.npz", "pyg.npz"} {
			n, err := ReadNodes(t.Context(), filepath.Join(dir, name), NodeOptions{Options: Options{Split: wanted}})
			checkNodes(t, name, n, err, want)
		}
	}
}

var smallOGBNodes = tree{
	"raw/num-node-list.csv": "3\n",
	"raw/num-edge-list.csv": "2\n",
	"raw/node-feat.csv":     "0.5\n-1\n2\n",
	"raw/edge.csv":          "0,1\n0,1\n",
	"raw/node-label.csv":    "10\nnan\n9\n",
	"split/time/train.csv":  "2\n",
	"split/time/valid.csv":  "0\n",
	"split/time/test.csv":   "1\n",
}

func TestOGBNodes(t *testing.T) {
	for want, changes := range map[string]tree{
		"0[0.5]10:valid 1[-1]:test 2[2]9:train 0>1 0>1":                  nil,
		"0[1][0 1]:valid 1[1][1 1]:test 2[1][NaN 0]:train 0>1 0>1":       {"raw/node-feat.csv": absent, "raw/node-label.csv": "0,1\n1,1\n,0\n"},
		"error: edge.csv.gz:2: column 2: there is no node 3":             {"raw/edge.csv": "0,1\n0,3\n"},
		"error: test.csv.gz:1: node 2 is already listed in train.csv":    {"split/time/test.csv": "2\n"},
		"error: labels in several columns must be 0 or 1":                {"raw/node-label.csv": "0,1\n1,2\n0,0\n"},
		"error: heterogeneous":                                           {"raw/triplet-type-list.csv": ""},
		"error: it lists 2 graphs":                                       {"raw/num-node-list.csv": "2\n1\n"},
		"error: has a label for each of many graphs":                     {"raw/graph-label.csv": "1\n"},
		"error: its 2000000000 nodes have neither features nor edges; t": {"raw/num-node-list.csv": "2000000000", "raw/node-feat.csv": absent, "raw/node-label.csv": absent},
	} {
		n, err := smallOGBNodes.with(changes).gzipped(t).under("top").readNodes(NodeOptions{})
		checkNodes(t, fmt.Sprint(changes), n, err, want)
	}
	_, err := smallOGBNodes.readNodes(NodeOptions{Targets: []string{"year"}})
	wantError(t, err, `no column is named "year"`)
}

func TestRandomNodeSplit(t *testing.T) {
	missing := float32(math.NaN())
	single := NodeLabels{Classes: []string{"a", "b"}, Values: slices.Concat(slices.Repeat([]float32{0}, 90), slices.Repeat([]float32{1}, 10), []float32{missing})}
	multi := NodeLabels{Classes: single.Classes, Multi: true}
	for _, x := range single.Values {
		multi.Values = append(multi.Values, 1+0*x, x)
	}
	for _, labels := range []NodeLabels{single, multi} {
		split := RandomNodeSplit(labels, 1)
		checkPartition(t, split, 100)
		equal(t, "shares", [][3]int{shares(split, 0, 90), shares(split, 90, 101)}, [][3]int{{54, 18, 18}, {6, 2, 2}})
		equal(t, "same seed", RandomNodeSplit(labels, 1), split)
		equal(t, "other seed differs", slices.Equal(RandomNodeSplit(labels, 2).Test, split.Test), false)
	}
}

func BenchmarkReadNodes(b *testing.B) {
	for _, name := range []string{"arxiv-tape", "facebook", "amazon-computers", "published/tolokers.npz", "published/cora.npz"} {
		b.Run(filepath.Base(name), func(b *testing.B) {
			path := testenv.Data(b, "nodes/"+name)
			b.ReportAllocs()
			for b.Loop() {
				_, err := ReadNodes(b.Context(), path, NodeOptions{})
				check(b, err)
			}
		})
	}
}
