package dataset

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestBadFiles(t *testing.T) {
	const (
		nodeList, edgeList = "raw/num-node-list.csv", "raw/num-edge-list.csv"
		nodes, edges       = "raw/node-feat.csv", "raw/edge.csv"
		labels, mapping    = "raw/graph-label.csv", "mapping/mol.csv"
		train, test        = "split/scaffold/train.csv", "split/scaffold/test.csv"
	)
	// Each message begins with the path of the changed file.
	for _, c := range []struct{ file, content, want string }{
		{nodeList, "", ": the file lists no graphs"},
		{nodeList, "3\n-1\n", ":2: -1 is not a number of nodes"},
		{nodeList, "3\n1.5\n", ":2: 1.5 is not a number of nodes"},
		{nodeList, "3\n9000000000\n", ":2: 9000000000 more nodes would pass the limit of 2147483646"},
		{edgeList, "2\n0\n0\n", ": too few rows: it has 3, but num-node-list.csv gives 4 graphs"},
		{edges, absent, ": the file is missing"},
		{edges, "0,1\n1,3\n", ":2: column 2: there is no node 3 in graph 0, which has 3"},
		{edges, "0,1\n1,2\n-1,0\n", ":3: column 1: there is no node -1 in graph 3"},
		{edges, "0,0.5\n", ":1: column 2: there is no node 0.5"},
		{edges, "0,1\n1,2\n1,0\n0,1\n", ":4: too many rows: num-edge-list.csv gives 3 edges"},
		{edges, "0,1,1\n", ":1: wrong number of columns: 3, not 2"},
		{edges, "0,1\r1,2\n1,0\n", ":1: column 2: some lines end in a carriage return alone"},
		{nodes, "1,5\nNaN,5\n", `:2: column 1: "NaN" is a missing value`},
		{nodes, "1,5\n,5\n", `:2: column 1: "" is a missing value`},
		{nodes, "1,5\n1,1e39\n", `:2: column 2: "1e39" is infinite or too large`},
		{nodes, "-inf,5\n", `:1: column 1: "-inf" is infinite`},
		{nodes, "1,5\n1\n", ":2: wrong number of columns: 1, not 2"},
		{nodes, "1,5;2\n", `:1: column 1: "1,5" is not a number; write decimals with a point`},
		{nodes, ",a\n0,5\n", `:1: column 1: "" is a missing value`},
		{nodes, "1\n2\n\n4\n5\n6\n", ": too few rows: it has 5, but num-node-list.csv gives 6 nodes; line 3 is blank"},
		{nodes, strings.Repeat("1,", maxColumns) + "1", ":1: more columns than the limit of 65536"},
		{nodes, "1\n" + strings.Repeat("1", maxLineBytes+1), ":2: the line is longer than the limit of 16777216 bytes"},
		{labels, ",\n0,1\nyes,no\n100000,100000\n100000,100000\n", `:3: column 1: "yes" is text`},
		{labels, "1\n0\n0\n", ": too few rows: it has 3"},
		{labels, "1,0\n\n0,1\n1,1\n", ": too few rows: it has 3"},
		{labels, "1\n0\n0\n1\n1\n", ":5: too many rows"},
		{labels, "1\n\n0\n1\n\n", ": cannot tell which blank lines are missing labels"},
		{labels, "1,\n0,\n0,\n1,\n", ": every row ends in a separator"},
		{labels, "<5\n0\n0\n1\n", `:1: column 1: "<5" is not a number`},
		{labels, "get name\nmain\nset\nrun\n", `: lines 1 to 4 are text and 0 rows follow, but num-node-list.csv gives 4 graphs; text labels are read only as`},
		{mapping, "smiles\nC\n", ": too few rows: it has 1"},
		{mapping, "smiles\nC\nC\nC\nC\nC\n", ":6: too many rows"},
		{mapping, "smiles,id\nC,1\nC\n", ":3: wrong number of columns: 1, not 2"},
		{mapping, "smiles\n" + strings.Repeat("C", maxLineBytes+1<<16), ":2: the line is longer"},
		{train, "", ": the file lists no graphs"},
		{train, "0\n4\n", ":2: there is no graph 4: num-node-list.csv gives 4 graphs"},
		{train, "0\n0\n", ":2: graph 0 is already listed in train.csv"},
		{test, "1\n", ":1: graph 1 is already listed in valid.csv"},
		{test, absent, ": the file is missing"},
		{"split/scaffold/split_dict.pt", "x", ": this split is a PyTorch pickle"},
		{edges + ".gz", "x", ": edge.csv is there too"},

		{"T_A.txt", "", ": the file lists no edges"},
		{"T_A.txt", "1, 6\n", ":1: column 2: there is no node 6: T_graph_indicator.txt gives 5 nodes"},
		{"T_A.txt", "0, 1\n", ":1: column 1: there is no node 0"},
		{"T_A.txt", "1, 2\n3, 4\n", ":2: the edge joins node 3 of graph 1 to node 4 of graph 2"},
		{"T_graph_indicator.txt", "0\n", ":1: 0 is not a graph id"},
		{"T_graph_indicator.txt", "1\n2000000000\n", ":2: graph id 2000000000 leaves more graphs without nodes"},
		{"T_graph_indicator.txt", absent, ": the file is missing"},
		{"T_node_labels.txt", "1\n0.5\n", ":2: column 1: 0.5 is not a 32-bit integer"},
		{"T_edge_labels.txt", "1\n", ": too few rows: it has 1, but T_A.txt gives 6 edges"},
	} {
		base := smallOGB
		if strings.HasPrefix(c.file, "T_") {
			base = smallTU
		}
		_, err := base.with(tree{c.file: c.content}).read(Options{})
		wantError(t, err, "data/"+c.file+c.want)
	}
}

func TestOtherLayouts(t *testing.T) {
	for want, files := range map[string]tree{
		"data: not a dataset":                        {"notes.txt": "x"},
		"data/raw/data.npz: this is OGB's binary":    {"raw/data.npz": "x"},
		"data/raw: this is an OGB node-prediction":   smallOGB.with(tree{"raw/graph-label.csv": absent, "raw/node-label.csv": "1"}),
		"data/raw: this is a heterogeneous":          {"raw/triplet-type-list.csv.gz": "x"},
		"data: OGB's files belong in a folder named": {"edge.csv": "0,1"},
		"data: it holds both T and U":                smallTU.with(tree{"U_A.txt": "1, 2"}),
	} {
		_, err := files.read(Options{})
		wantError(t, err, want)
	}
}

func TestDamagedContainers(t *testing.T) {
	packed := smallOGB.with(tree{"mapping/mol.csv": "id,smiles\na,C\nb,N\nc,O\nd,S\n"}).gzipped(t)
	for name, content := range packed {
		for size := range len(content) {
			_, err := packed.with(tree{name: content[:size]}).read(Options{})
			wantError(t, err, name+": the file is cut off")
		}
	}
	whole := smallOGB.zipped(t)
	dir := tree{
		"cut.zip":   whole[:len(whole)/2],
		"bad.zip":   smallOGB.with(tree{"raw/edge.csv": "0,9"}).under("hiv").zipped(t),
		"table.csv": "1,2\n",
	}.save(t)
	for name, want := range map[string]string{
		"cut.zip":   "cut.zip: the zip file is unreadable, damaged or cut off",
		"bad.zip":   "bad.zip/hiv/raw/edge.csv:1: column 2",
		"table.csv": "table.csv: not a dataset",
		"nothing":   "nothing",
	} {
		_, err := Read(t.Context(), filepath.Join(dir, name), Options{})
		wantError(t, err, want)
	}
}

func TestClaimedCountsAllocateLittle(t *testing.T) {
	billions := "2000000000\n0\n1\n2\n"
	for want, changes := range map[string]tree{
		"node-feat.csv: too few rows":     {"raw/num-node-list.csv": billions},
		"edge.csv: too few rows":          {"raw/num-edge-list.csv": billions},
		"have neither features nor edges": {"raw/num-node-list.csv": billions, "raw/node-feat.csv": absent},
		"gives 2000000003 edges":          {"raw/num-node-list.csv": billions, "raw/num-edge-list.csv": billions, "raw/node-feat.csv": absent},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := smallOGB.with(changes).read(Options{})
		runtime.ReadMemStats(&after)
		wantError(t, err, want)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 4<<20 {
			t.Errorf("allocated %d bytes before finding: %s", allocated, want)
		}
	}
}

func TestTheErrorDoesNotDependOnTiming(t *testing.T) {
	// The first file is long, so it is the last to fail.
	files := smallOGB.with(tree{"raw/node-feat.csv": strings.Repeat("\n", 1<<18) + "?", "raw/edge.csv": "?", "raw/graph-label.csv": "?"})
	for range 5 {
		_, err := files.read(Options{})
		wantError(t, err, "node-feat.csv:262145:")
	}
}
