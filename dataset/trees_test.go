package dataset

import (
	"encoding/csv"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/internal/testenv"
)

// smallTrees is a function with two names in it, a lone node and a pair.
var smallTrees = tree{
	"raw/num-node-list.csv":      "4\n1\n2\n",
	"raw/num-edge-list.csv":      "3\n0\n1\n",
	"raw/edge.csv":               "0,1\n1,2\n1,3\n0,1\n",
	"raw/node-feat.csv":          "0,3\n1,0\n2,1\n2,2\n0,3\n0,3\n1,0\n",
	"raw/node_depth.csv":         "0\n1\n20\n300\n0\n0\n1\n",
	"raw/node_dfs_order.csv":     "0\n1\n2\n3\n0\n0\n1\n",
	"raw/node_is_attributed.csv": "0\n1\n1\n1\n0\n0\n1\n",
	"raw/graph-label.csv":        "get name\nnan\nget name\n",
	"mapping/typeidx2type.csv":   "type idx,type\n0,Module\n1,FunctionDef\n2,Str\n",
	"mapping/attridx2attr.csv":   "attr idx,attr\n0,_mask_\n1, \n2,\"a,\n\"\"b\"\n3,__NONE__\n4,\n5,__UNK__\n",
}

func TestSyntaxTrees(t *testing.T) {
	const nodes = "[0 3 0] [1 0 1] [2 1 20] [2 2 20] "
	d := smallTrees.gzipped(t).mustRead(t, Options{})
	equal(t, "graphs", describeAll(d.Graphs), []string{
		nodes + "0>1[0 0] 1>0[0 1] 1>2[0 0] 1>2[1 0] 1>3[0 0] 2>1[0 1] 2>1[1 1] 2>3[1 0] 3>1[0 1] 3>2[1 1]",
		"[0 3 0]", "[0 3 0] [1 0 1] 0>1[0 0] 1>0[0 1]",
	})
	equal(t, "names", *d.Trees, Trees{[]string{"Module", "FunctionDef", "Str"}, []string{"_mask_", " ", "a,\n\"b", "__NONE__", "", "__UNK__"}})
	equal(t, "column", d.Columns[1], Column{"label", []string{"get name", "nan", "get name"}})
	equal(t, "no order file", contents(smallTrees.with(tree{"raw/node_dfs_order.csv": absent}).mustRead(t, Options{})), contents(d))

	d = smallTrees.with(tree{"raw/node_dfs_order.csv": "0\n1\n3\n2\n0\n0\n1\n"}).mustRead(t, Options{Directed: true})
	equal(t, "directed, in another order", describe(d.Graphs, 0), nodes+"0>1[0 0] 1>2[0 0] 1>3[0 0] 1>3[1 0] 3>2[1 0]")
}

func TestLabelsOfSyntaxTrees(t *testing.T) {
	for content, want := range map[string][]string{
		"\ufeff# names\r\n\"get  name\" \r\n\r\n\"\"\r\nutf 8,\r\n\r\n": {"get name", "", "utf 8"},
		"get\rset\rrun\r":     {"get", "set", "run"},
		"2 to 3\nnull\ngröße": {"2 to 3", "null", "größe"},
	} {
		d := smallTrees.with(tree{"raw/graph-label.csv": content}).mustRead(t, Options{})
		equal(t, "kind", d.Labels.Kind, Subtokens)
		equal(t, "labels", d.Columns[1].Cells, want)
		equal(t, "words", len(d.Labels.WordsOf(1)), len(strings.Fields(want[1])))
	}
	numbers := smallTrees.with(tree{"raw/graph-label.csv": "class\n1\n0\n1\n"}).mustRead(t, Options{}).Labels
	equal(t, "numbers", fmt.Sprint(numbers.Kind, numbers.Values), fmt.Sprint(Unstated, []float64{1, 0, 1}))
	equal(t, "none", len(smallTrees.with(tree{"raw/graph-label.csv": absent}).mustRead(t, Options{}).Labels.Names), 0)
}

func TestNamesAsPeopleSaveThem(t *testing.T) {
	for _, content := range []string{
		"0,Module\n1,FunctionDef\n2,Str",
		"0,Module\r1,FunctionDef\r2,Str\r",
		",type\r\n0,Module\r\n1,FunctionDef\r\n\r\n2,Str\r\n,\r\n",
		"type idx, type\n0, Module\n1, FunctionDef\n2, Str\n",
		"type idx;type;\n0;Module;\n1;FunctionDef;\n2.0;Str;\n",
	} {
		equal(t, content, smallTrees.with(tree{"mapping/typeidx2type.csv": content}).mustRead(t, Options{}).Trees.Types, []string{"Module", "FunctionDef", "Str"})
	}
}

func TestBadSyntaxTrees(t *testing.T) {
	const labels, types, nodes = "raw/graph-label.csv", "mapping/typeidx2type.csv", "raw/node-feat.csv"
	for _, c := range []struct{ file, content, want string }{
		{labels, "name\nget\nset\nrun\n", ":4: too many rows: num-node-list.csv gives 3 graphs; a file of sub-tokens may have no title or header"},
		{labels, "get\n\nrun\n", `: too few rows: it has 2, but num-node-list.csv gives 3 graphs; write ""`},
		{labels, "get,name\nset\nrun\n", `:1: "get,name" is not one column`},
		{labels, "get\rset\nrun\n", ":1: some lines end in a carriage return alone"},
		{labels, "get\ngr\xf6\xdfe\nrun\n", `:2: "gr\xf6\xdfe" is not UTF-8`},
		{labels, "1\nx\n0\n", `:2: column 1: "x" is text`},
		{types, absent, ": the file is missing, and syntax trees"},
		{types, "type idx,type\n", ": the file lists no names"},
		{types, "1,Module\n", ":1: the first name must have the number 0"},
		{types, "0,Module\n2,Str\n", `:2: "2" is not 1`},
		{types, "0,Module,x\n", ":1: wrong number of columns: 3, not 2"},
		{nodes, "0,3\n1,0\n3,1\n2,2\n0,3\n0,3\n1,0\n", ": row 3: column 1: 3 has no name under mapping, where they run from 0 to 2"},
		{nodes, strings.Repeat("0,-1\n", 7), ": row 1: column 2: -1 has no name"},
		{nodes, strings.Repeat("0,0.5\n", 7), ": a syntax tree's node needs two integers"},
		{"raw/node_depth.csv", absent, ": the file is missing"},
		{"raw/node_depth.csv", "0\n-1\n", ":2: -1 is not a depth"},
		{"raw/node_is_attributed.csv", absent, ": the file is missing"},
		{"raw/node_is_attributed.csv", "0\n2\n", ":2: 2 is not 0 or 1"},
		{"raw/node_dfs_order.csv", "0\n", ": too few rows"},
		{"raw/edge-feat.csv", "1\n1\n1\n1\n", ": syntax trees cannot have this file"},
	} {
		_, err := smallTrees.with(tree{c.file: c.content}).read(Options{})
		wantError(t, err, "data/"+c.file+c.want)
	}
}

// TestSyntaxTreesAgainstAPlainReader follows the edges and inputs of OGB's baselines.
func TestSyntaxTreesAgainstAPlainReader(t *testing.T) {
	dir := testenv.Data(t, "graphs/pystdlib_code")
	d := mustReadPath(t, dir)
	table := func(name string) [][]float64 { return plainTable(t, filepath.Join(dir, "raw", name+".csv.gz")) }
	features, depths, attributed, ends := table("node-feat"), table("node_depth"), table("node_is_attributed"), table("edge")
	nodeCounts, edgeCounts, labels := table("num-node-list"), table("num-edge-list"), plainRecords(t, filepath.Join(dir, "raw", "graph-label.csv.gz"))
	equal(t, "sizes", append(d.Trees.Sizes(), d.Graphs.Len()), []int{100, 10030, 21, 12125})
	for g := 0; g < len(nodeCounts) && !t.Failed(); g++ {
		var nodes, edges []string
		join := func(u, v float64, role int) {
			edges = append(edges, fmt.Sprintf("%g>%g[%d 0]", u, v, role), fmt.Sprintf("%g>%g[%d 1]", v, u, role))
		}
		last := -1.0
		for v := 0.0; v < nodeCounts[g][0]; v++ {
			nodes = append(nodes, fmt.Sprint(append(features[0], min(depths[0][0], 20))))
			if attributed[0][0] == 1 {
				if last >= 0 {
					join(last, v, 1)
				}
				last = v
			}
			features, depths, attributed = features[1:], depths[1:], attributed[1:]
		}
		for range int(edgeCounts[g][0]) {
			join(ends[0][0], ends[0][1], 0)
			ends = ends[1:]
		}
		equal(t, "graph", describe(d.Graphs, g), description(nodes, edges))
		equal(t, "label", d.Labels.WordsOf(g), strings.Split(labels[g][0], " "))
	}
}

// FuzzTrees replaces one file of good syntax trees. Whatever is accepted must be whole.
func FuzzTrees(f *testing.F) {
	names := slices.Sorted(maps.Keys(smallTrees))
	for i, name := range names {
		f.Add(uint8(i), smallTrees[name], false)
	}
	f.Fuzz(func(t *testing.T, which uint8, content string, directed bool) {
		d, err := smallTrees.with(tree{names[int(which)%len(names)]: content}).read(Options{Directed: directed})
		if err != nil {
			wantError(t, err, "data/")
			return
		}
		checkWhole(t, d)
		for i, code := range d.Graphs.NodeFeatures.Codes {
			if sizes := d.Trees.Sizes(); code < 0 || int(code) >= sizes[i%len(sizes)] {
				t.Fatalf("the code %d lies outside %v", code, sizes)
			}
		}
		for _, words := range d.Labels.Words {
			if len(words) == 0 || slices.Contains(words, "") {
				t.Fatalf("a label is %q", words)
			}
		}
	})
}

// FuzzNames reads back any name that a CSV writer has written.
func FuzzNames(f *testing.F) {
	for _, seed := range []string{"", " x ", "a,\"b\"\n", "# 1;\t2", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		var text strings.Builder
		check(t, csv.NewWriter(&text).WriteAll([][]string{{"attr idx", "attr"}, {"0", name}, {"1", "last"}}))
		var got []string
		check(t, readNames(&got, tree{"n.csv": text.String()}.folder().file("n.csv")))
		equal(t, "names", got, []string{strings.ToValidUTF8(strings.ReplaceAll(name, "\r\n", "\n"), "\uFFFD"), "last"})
	})
}
