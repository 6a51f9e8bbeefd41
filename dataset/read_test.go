package dataset

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/graphfold/graphfold/graph"
)

func TestOGB(t *testing.T) {
	d := smallOGB.mustRead(t, Options{})
	equal(t, "graphs", describeAll(d.Graphs), []string{
		"[5 0] [7 1] [5 0] 0>1[0.5] 1>0[0.5] 1>2[2] 2>1[2]", "", "[8 0]", "[7 1] [5 0] 0>1[0.5] 1>0[0.5]",
	})
	equal(t, "node features", d.Graphs.NodeFeatures, graph.Features{Kinds: 3, CodeColumns: 2, Codes: []int32{5, 0, 7, 1, 8, 0}})
	equal(t, "edge features", d.Graphs.EdgeFeatures, graph.Features{Kinds: 2, FloatColumns: 1, Floats: []float32{0.5, 2}})
	equal(t, "labels", d.Labels, Labels{Path: filepath.FromSlash("data/raw/graph-label.csv"), Names: []string{"label"}, Values: []float64{1, 0, 0, 1}})
	equal(t, "split", d.Split, &Split{Name: "scaffold", Train: []int32{3, 0}, Valid: []int32{1}, Test: []int32{2}})
	equal(t, "columns", d.Columns, []Column{{"graph", []string{"0", "1", "2", "3"}}, {"label", []string{"1", "0", "0", "1"}}})
	equal(t, "path and format", d.Path+" "+d.Format, "data ogb")
}

func TestOGBWithOnlyItsRequiredFiles(t *testing.T) {
	d := tree{"raw/num-node-list.csv": "2\n", "raw/num-edge-list.csv": "0\n", "raw/edge.csv": ""}.mustRead(t, Options{})
	equal(t, "graphs", describeAll(d.Graphs), []string{"[] []"})
	equal(t, "node features", d.Graphs.NodeFeatures, graph.Features{Kinds: 1})
	equal(t, "edge features", d.Graphs.EdgeFeatures, graph.Features{Kinds: 1})
	equal(t, "labels", d.Labels, Labels{})
	equal(t, "split", d.Split, nil)
	equal(t, "columns", d.Columns, []Column{{"graph", []string{"0"}}})
}

func TestOneFractionMakesAFileFloats(t *testing.T) {
	// The first two integers round to one float32.
	d := smallOGB.with(tree{"raw/node-feat.csv": "16777216\n16777217\n0\n0.25\n-0.0\n0\n"}).mustRead(t, Options{})
	equal(t, "features", d.Graphs.NodeFeatures, graph.Features{Kinds: 3, FloatColumns: 1, Floats: []float32{1 << 24, 0, 0.25}})
	equal(t, "kinds", d.Graphs.NodeKind, []int32{0, 0, 1, 2, 1, 1})
}

func TestTU(t *testing.T) {
	want := []string{"[1 0.5] [2 1] [1 0.5] 0>1[0] 1>0[0] 1>2[1] 2>1[1]", "[1 2] [3 -1] 0>1[2] 1>0[2]"}
	d := smallTU.mustRead(t, Options{})
	equal(t, "graphs", describeAll(d.Graphs), want)
	equal(t, "node features", d.Graphs.NodeFeatures, graph.Features{
		Kinds: 4, CodeColumns: 1, FloatColumns: 1, Codes: []int32{1, 2, 1, 3}, Floats: []float32{0.5, 1, 2, -1},
	})
	equal(t, "labels", d.Labels.Values, []float64{-1, 1})
	equal(t, "kind", d.Labels.Kind, Classes)
	withCR := smallTU.mapped(func(name, content string) (string, string) { return name, strings.ReplaceAll(content, "\n", "\r") })
	equal(t, "lines that end in CR", contents(withCR.mustRead(t, Options{})), contents(d))
	equal(t, "columns", d.Columns, []Column{{"graph", []string{"1", "2"}}, {"label", []string{"-1", "1"}}})

	interleaved := smallTU.with(tree{
		"T_graph_indicator.txt": "2\n1\n1\n2\n1\n",
		"T_node_labels.txt":     "1\n1\n2\n3\n1\n",
		"T_node_attributes.txt": "2\n0.5\n1\n-1\n0.5\n",
		"T_A.txt":               "5,3\n1,4\n2,3\n4,1\n3,5\n3,2\n",
		"T_edge_labels.txt":     "1\n2\n0\n2\n1\n0\n",
	})
	equal(t, "interleaved graphs", describeAll(interleaved.mustRead(t, Options{}).Graphs), want)

	measured := smallTU.with(tree{
		"T_graph_indicator.txt": "1\n1\n1\n3\n3\n", "T_graph_labels.txt": absent, "T_graph_attributes.txt": "1, 2\n3, 4\n5, 6\n",
	}).mustRead(t, Options{})
	equal(t, "graphs with a skipped id", describeAll(measured.Graphs), []string{want[0], "", want[1]})
	equal(t, "names", measured.Labels.Names, []string{"label_0", "label_1"})
	equal(t, "kind", measured.Labels.Kind, Measurements)
}

func TestEdgeRule(t *testing.T) {
	for _, c := range []struct {
		name            string
		listed          [][3]int // sender, receiver, feature
		directed        bool
		wantOGB, wantTU string
	}{
		{"once", [][3]int{{0, 1, 7}}, false, "0>1[7] 1>0[7]", "0>1[7] 1>0[7]"},
		{"directed", [][3]int{{0, 1, 7}, {0, 1, 7}}, true, "0>1[7] 0>1[7]", "0>1[7]"},
		{"both ways", [][3]int{{0, 1, 7}, {1, 0, 8}}, false, "0>1[7] 1>0[8]", "0>1[7] 1>0[8]"},
		{"partly both ways", [][3]int{{0, 1, 7}, {1, 0, 7}, {1, 2, 8}}, false,
			"0>1[7] 0>1[7] 1>0[7] 1>0[7] 1>2[8] 2>1[8]", "0>1[7] 1>0[7] 1>2[8] 2>1[8]"},
		{"loop", [][3]int{{2, 2, 7}, {0, 1, 8}}, false, "0>1[8] 1>0[8] 2>2[7]", "0>1[8] 1>0[8]"},
		{"repeats that differ", [][3]int{{0, 1, 7}, {0, 1, 8}, {0, 1, 7}}, true, "0>1[7] 0>1[7] 0>1[8]", "0>1[7] 0>1[8]"},
	} {
		ogb := tree{"raw/num-node-list.csv": "3", "raw/num-edge-list.csv": fmt.Sprint(len(c.listed))}
		tu := tree{"T_graph_indicator.txt": "1\n1\n1"}
		for _, e := range c.listed {
			ogb["raw/edge.csv"] += fmt.Sprintln(e[0], e[1])
			ogb["raw/edge-feat.csv"] += fmt.Sprintln(e[2])
			tu["T_A.txt"] += fmt.Sprintln(e[0]+1, e[1]+1)
			tu["T_edge_labels.txt"] += fmt.Sprintln(e[2])
		}
		opts := Options{Directed: c.directed}
		equal(t, c.name+" in OGB", describe(ogb.mustRead(t, opts).Graphs, 0), "[] [] [] "+c.wantOGB)
		equal(t, c.name+" in TU", describe(tu.mustRead(t, opts).Graphs, 0), "[] [] [] "+c.wantTU)
	}
}

// There are enough graphs for several cores' stretches, and few enough values to meet in every pairing.
func TestALargeTUDatasetKeepsEachNodesCodesAndFloats(t *testing.T) {
	const graphs, nodes = 9000, 5
	rng := rand.New(rand.NewPCG(1, 2))
	var indicator, edges, codes, floats strings.Builder
	want, distinct := make([][2]float64, graphs*nodes), map[[2]float64]bool{}
	for v := range want {
		want[v] = [2]float64{float64(rng.IntN(3)), float64(rng.IntN(40)) / 4}
		distinct[want[v]] = true
		fmt.Fprintln(&indicator, v/nodes+1)
		fmt.Fprintln(&codes, want[v][0])
		fmt.Fprintln(&floats, want[v][1])
		if v%nodes > 0 {
			fmt.Fprintf(&edges, "%d, %d\n", v, v+1)
		}
	}
	files := tree{"T_graph_indicator.txt": indicator.String(), "T_A.txt": edges.String(), "T_node_labels.txt": codes.String(), "T_node_attributes.txt": floats.String()}
	s := files.mustRead(t, Options{Directed: true}).Graphs
	equal(t, "sizes", []int{s.Len(), len(s.NodeKind), s.NodeFeatures.Kinds}, []int{graphs, len(want), len(distinct)})
	for v, kind := range s.NodeKind {
		got, senders := [2]float64{s.NodeFeatures.At(int(kind), 0), s.NodeFeatures.At(int(kind), 1)}, s.Source[s.InStart[v]:s.InStart[v+1]]
		if got != want[v] || s.NodeStart[v/nodes] != int64(v-v%nodes) || !slices.Equal(senders, []int32{int32(v%nodes - 1)}[:min(v%nodes, 1)]) {
			t.Fatalf("node %d is %v and hears from %v; want %v", v, got, senders, want[v])
		}
	}
}

func TestMissingLabels(t *testing.T) {
	for text, want := range map[string]string{
		"1\n\n0\n\n":                    "[1 NaN 0 NaN]",
		"\n1\r\n\r\n0":                  "[NaN 1 NaN 0]",
		"1\r\r0\r\r":                    "[1 NaN 0 NaN]",
		"y\n\n1\n0\n1\n":                "[NaN 1 0 1]",
		"1\n0\n\n\n\n\n":                "[1 0 NaN NaN]",
		"\n\n\n\n":                      "[NaN NaN NaN NaN]",
		"1\n\n0\n0\n\n1\n\n":            "[1 0 0 1]",
		"NA\n\"\"\nNaN\nn/a\n":          "[NaN NaN NaN NaN]",
		"1,\n,0\n\n,\nnan,-2.5\n,\n":    "[1 NaN NaN 0 NaN NaN NaN -2.5]",
		"1\t\n\t0\n\t\n1\t1\n":          "[1 NaN NaN 0 NaN NaN 1 1]",
		"1,nan\n0,nan\n0,nan\n1,nan\n ": "[1 NaN 0 NaN 0 NaN 1 NaN]",
	} {
		d := smallOGB.with(tree{"raw/graph-label.csv": text}).mustRead(t, Options{})
		equal(t, fmt.Sprintf("%q", text), fmt.Sprint(d.Labels.Values), want)
	}
}

func TestMapping(t *testing.T) {
	const table = "active,smiles,mol_id\n1.0,CCO ,\"a,b\"\n0,,\n0,N,c\n1,CO,d\n"
	want := []Column{
		{"graph", []string{"0", "1", "2", "3"}}, {"active", []string{"1.0", "0", "0", "1"}},
		{"smiles", []string{"CCO", "", "N", "CO"}}, {"mol_id", []string{"a,b", "", "c", "d"}},
	}
	for _, text := range []string{table, "\ufeffactive;smiles;mol_id\r\n1.0;CCO;a,b\r\n0;;\r\n \r\n0;N;c\r\n1;CO;d\r\n;;\r\n"} {
		d := smallOGB.with(tree{"mapping/mol.csv": text}).mustRead(t, Options{})
		equal(t, "columns", d.Columns, want)
		equal(t, "names", d.Labels.Names, []string{"active"})
	}
	for labels, want := range map[string]string{"1\nnan\n0\n1": "[active]", "2\n3\n4\n5": "[label]", "1,1\n0,0\n0,0\n1,1": "[label_0 label_1]"} {
		d := smallOGB.with(tree{"mapping/mol.csv": table, "raw/graph-label.csv": labels}).mustRead(t, Options{})
		equal(t, "names for "+labels, fmt.Sprint(d.Labels.Names), want)
	}
}

func TestContainers(t *testing.T) {
	macOS := tree{"__MACOSX/hiv/._T_A.txt": "x", ".DS_Store": "x"}
	for _, c := range []struct {
		name         string
		plain, saved tree
	}{
		{"OGB", smallOGB, smallOGB},
		{"OGB gzipped", smallOGB, smallOGB.gzipped(t)},
		{"OGB in a top folder", smallOGB, smallOGB.gzipped(t).under("hiv").with(macOS)},
		{"TU", smallTU, smallTU},
		{"TU in a top folder", smallTU, smallTU.under("T").with(macOS)},
		{"TU from PyG", smallTU, smallTU.under("T/raw").with(tree{"T/processed/data.pt": "x"})},
	} {
		want := contents(c.plain.mustRead(t, Options{}))
		equal(t, c.name, contents(mustReadPath(t, c.saved.save(t))), want)
		archive := filepath.Join(tree{"d.zip": c.saved.zipped(t)}.save(t), "d.zip")
		equal(t, c.name+", zipped", contents(mustReadPath(t, archive)), want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	replace := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	want := contents(smallOGB.mustRead(t, Options{}))
	for name, resave := range map[string]func(string) string{
		"CRLF":           replace("\n", "\r\n"),
		"CR":             replace("\n", "\r"),
		"doubled CR":     replace("\n", "\r\r\n"),
		"semicolons":     replace(",", ";"),
		"tabs":           replace(",", "\t"),
		"spaces":         replace(",", "   "),
		"stray spaces":   replace(",", " , ", "\n", " \n "),
		"blank lines":    replace("\n", "\n\n"),
		"points":         replace("1\n", "1.0\n", "1,", "1e0,"),
		"plus signs":     replace("1", "+1"),
		"no last ending": strings.TrimSpace,
		"BOM":            func(s string) string { return "\ufeff" + s },
		"UTF-16":         func(s string) string { return "\xff\xfe" + strings.Join(strings.Split(s, ""), "\x00") + "\x00" },
		"title":          func(s string) string { return "# made in 2026\nMy graphs,,\n\nfrom,to\n" + s },
		"header":         func(s string) string { return "from,\"to (2)\"\n" + s },
		"quotes":         func(s string) string { return `"` + replace(",", `","`, "\n", "\"\n\"")(strings.TrimSpace(s)) + `"` },
	} {
		t.Run(name, func(t *testing.T) {
			saved := smallOGB.mapped(func(name, content string) (string, string) { return name, resave(content) })
			equal(t, "dataset", contents(saved.mustRead(t, Options{})), want)
		})
	}
}

func TestMetricComesFromTheName(t *testing.T) {
	dir := tree{"ogbg-molpcba.zip": smallOGB.zipped(t), "x.zip": smallOGB.under("muv").zipped(t), "hiv.zip": smallOGB.zipped(t)}.
		with(smallOGB.under("ogbg_molmuv")).with(smallOGB.under("pcba/muvi")).save(t)
	for name, want := range map[string]string{"ogbg-molpcba.zip": "ap", "x.zip": "ap", "hiv.zip": "", "ogbg_molmuv": "ap", "pcba/muvi": ""} {
		equal(t, name, mustReadPath(t, filepath.Join(dir, name)).Metric, want)
	}
}

func TestChoosingASplit(t *testing.T) {
	two := smallOGB.with(tree{"split/time/train.csv": "1", "split/time/valid.csv": "2", "split/time/test.csv": ""})
	equal(t, "chosen", two.mustRead(t, Options{Split: "time"}).Split, &Split{Name: "time", Train: []int32{1}, Valid: []int32{2}})
	equal(t, "unread", two.with(tree{"split/time/split_dict.pt": "x"}).mustRead(t, Options{NoSplit: true}).Split, nil)
	_, err := two.read(Options{})
	wantError(t, err, "choose one of: scaffold, time")
	_, err = two.read(Options{Split: "year"})
	wantError(t, err, `no split is named "year"; there is: scaffold, time`)
	_, err = smallTU.read(Options{Split: "year"})
	wantError(t, err, "the dataset has no split files")
}

func TestExample(t *testing.T) {
	d := mustReadPath(t, "../examples/nci")
	equal(t, "names", d.Labels.Names, []string{"lipophilic"})
	equal(t, "sizes", []int{d.Graphs.Len(), len(d.Split.Train), len(d.Split.Valid), len(d.Split.Test)}, []int{4991, 3992, 499, 500})
	// Toluquinone, C7H6O2, has nine heavy atoms and one ring, so nine bonds.
	equal(t, "first molecule", fmt.Sprint(d.Columns[2].Cells[0], " ", d.Graphs.Nodes(0), d.Graphs.Edges(0)), "CC1=CC(=O)C=CC1=O 9 18")
}

func TestRowsMayEndInASeparator(t *testing.T) {
	read := func(text string) (rows [][]float64, err error) {
		err = tree{"f": text}.folder().file("f").scanRows(0, anyCount, func(_ *rowScanner, row []float64) error {
			rows = append(rows, slices.Clone(row))
			return nil
		})
		return rows, err
	}
	rows, err := read("Title;;\n;;\na;b;\n1;2;\n3;4;\n")
	equal(t, "rows", fmt.Sprint(rows, err), "[[1 2] [3 4]] <nil>")
	_, err = read("1,\n3,4\n")
	wantError(t, err, "f:2")
	_, err = read("1,2\n3,\n")
	wantError(t, err, "is a missing value")
}
