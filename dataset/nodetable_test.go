package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var smallTables = tree{
	"nodes.csv": "id,f,g,label,split\na,1,0.5,x,train\nb,2,1,y,valid\nc,4,2,,test\nd,8,3,x,\n",
	"edges.csv": "source,target\na,b\nb,c\n",
}

const smallNodes = "a[1 0.5]x:train b[2 1]y:valid c[4 2]:test d[8 3]x"

func TestWaysToSaveOneGraph(t *testing.T) {
	const masks = "label,train_mask,val_mask,test_mask,feat\n"
	for _, changes := range []tree{
		nil,
		{"nodes.csv": "Customers;;\n\nNode ID;F;G;Label;Set\na;1;0,5;x;Train\nb;2;1;y;VAL\nc;4;2;NA;test\nd;8;3;x;none\n"},
		{"nodes.csv": ",split,class,f,g,user,zip_id\n0,train,x,1,.5,a,1\n1,val,y,2,1,b,1\n2,test,,4,2,c,2\n3,,x,8,3,d,2\n"},
		{"nodes.csv": "id,name,f,g,y,split,\na,Al,1,0.5,x,train,\nb,Bo,2,1,y,valid,\nc,7,4,2,,test,\nd,Di,8,3,x,,\n"},
		{"nodes.csv": "node_id," + masks + "a,x,True,False,False,\"1, 0.5\"\nb,y,0,1,0,\"2,1\"\nc,,0,0,1,[4.\t2.]\nd,x,0,0,,\"[8\n 3e0]\"\n"},
		{"edges.csv": absent, "edges.txt": "a b\nb c\n", "README.txt": "Notes"},
		{"edges.csv": "when,to,from\n1,b,a\n2,c,b\n"},
		{"edges.csv": ",citing,cited\n0,a,b\n1,b,c\n"},
		{"edges.csv": absent, "follows.tsv": "src\tdst\na\tb\nb\tc\n", "~$nodes.xlsx": ""},
		{"nodes.csv": absent, "knowledge.csv": smallTables["nodes.csv"]},
		{
			"meta.yaml": "dataset_name: demo\nseparator: '|'\nnode_data:\n- file_name: ./n.csv\n  node_id_field: key\nedge_data:\n- {file_name: e.csv, src_id_field: p, dst_id_field: q}\n",
			"n.csv":     strings.NewReplacer("id,f", "key|f", ",", "|").Replace(smallTables["nodes.csv"]), "e.csv": "q|p\nb|a\nc|b\n",
		},
		{"nodes.csv": "id,age,label,split\na,1,x,train\nb,2,y,valid\nc,4,,test\nd,8,x,\n", "features.json": `{"d":[8,3],"a":[1,0.5],"b":[2,1],"c":[4,2]}`},
	} {
		n, err := smallTables.with(changes).readNodes(NodeOptions{})
		checkNodes(t, fmt.Sprint(changes), n, err, smallNodes+" a>b b>c")
	}
	path := filepath.Join(tree{"graph.zip": smallTables.gzipped(t).under("top").zipped(t)}.save(t), "graph.zip")
	n, err := ReadNodes(t.Context(), path, NodeOptions{})
	checkNodes(t, "zip", n, err, smallNodes+" a>b b>c")
	equal(t, "holds nodes", HoldsNodes(path), true)
	equal(t, "notes", n.Notes, []string{`the split is in "split"`, `the features are in "f", "g"`, `the labels are in "label"`,
		`the ids are in "id"`, `the edges in edges.csv.gz lead from "source" to "target"`})
}

type tableCase struct {
	nodes, edges string
	opts         NodeOptions
	want         string
}

func checkTables(t *testing.T, cases []tableCase) {
	t.Helper()
	for _, c := range cases {
		files := tree{"nodes.csv": c.nodes, "edges.csv": c.edges}
		if c.edges == "" {
			files["edges.csv"] = "src,dst\n"
		}
		n, err := files.with(nil).readNodes(c.opts)
		checkNodes(t, c.nodes, n, err, c.want)
	}
}

func TestIDs(t *testing.T) {
	const odd, twoIDs = "id,y\n007,p\n7,p\nacct:é,q\n9007199254740993,q\n", "id,new_id,y\n1,0,p\n0,1,q\n"
	checkTables(t, []tableCase{
		{nodes: odd, edges: "007,7\n7,9007199254740993\n", want: "007[1]p 7[1]p acct:é[1]q 9007199254740993[1]q 007>7 7>9007199254740993"},
		{nodes: odd, edges: "u,v\n7,007\n7,07\n", want: `error: edges.csv:3: unknown node "07"; ids are compared as text`},
		{nodes: odd, edges: "7,ghost\n", want: `error: edges.csv:1: unknown node "ghost"; add it to "id" in nodes.csv`},
		{nodes: "id,new_id,y\n50,1,p\n1,0,q\n", edges: "0,1\n", want: "1[1]p 0[1]q 0>1"},
		{nodes: twoIDs, edges: "0,1\n", want: `error: with --id; it could be "id", "new_id"`},
		{nodes: twoIDs, edges: "0,1\n", opts: NodeOptions{ID: "new_id"}, want: "0[1]p 1[1]q 0>1"},
		{nodes: "f,y\n0.5,p\n2,q\n", edges: "1,0\n", want: "0[0.5]p 1[2]q 1>0"},
		{nodes: "user,f,y\n12,3,p\n11,4,q\n", edges: "11,12\n", want: "12[3]p 11[4]q 11>12"},
		{nodes: "id,y\nu,p\nv,q\n", edges: "u,v\nv,u\n", want: "u[1]p v[1]q v>u"},
		{nodes: "id,y\na,p\n\nb,q\na,q\n", want: `error: nodes.csv:5: the id "a" in "id" is already on line 2`},
		{nodes: "id,y\na,p\n,q\n", want: `error: nodes.csv:3: the id in "id" is empty`},
		{nodes: "id,y\n\xe9,p\n", want: `error: nodes.csv:2: "\xe9" is not in UTF-8`},
		{nodes: "id,f,y\na,1,p\nTotal,1,\n", want: "error: looks like a row of totals"},
		{nodes: "id,y\n", want: "error: nodes.csv: the file lists no nodes"},
	})
}

func TestEdgeTables(t *testing.T) {
	const nodes = "id,y\na,p\nb,q\n"
	checkTables(t, []tableCase{
		{nodes: nodes, edges: "Source;Target;Weight\na;b;0,5\nb;b;0\na;b;2\n", want: "a[1]p b[1]q a>b*0.5 a>b*2 b>b*0"},
		{nodes: nodes, edges: "a,b,3\n", want: "a[1]p b[1]q a>b*3"},
		{nodes: nodes, edges: "a,b,\nb,a,\n", want: "a[1]p b[1]q a>b b>a"},
		{nodes: nodes, edges: "src,dst,w\na,b,-2\n", want: `error: edges.csv:2: the edge from "a" to "b" has the weight -2`},
		{nodes: nodes, edges: "src,dst,w\na,b,\n", want: `error: the edge from "a" to "b" has the weight NaN`},
		{nodes: nodes, edges: "src,dst\na,\n", want: "error: edges.csv:2: an end of the edge is empty"},
		{nodes: nodes, edges: "src,dst\na,b\nb\na,b\n", want: "error: edges.csv:3: wrong number of cells"},
		{nodes: nodes, edges: "buyer,seller,broker\na,b,a\n", want: "error: cannot tell what its columns are"},
		{nodes: nodes, edges: absent, want: "error: there is no table of edges"},
	})
}

func TestFeatureColumns(t *testing.T) {
	copied := "id,f,code,label\n"
	for v := range 40 {
		copied += fmt.Sprintf("n%d,%d,%d,c%d\n", v, v%4, 5-v%2, v%2)
	}
	checkTables(t, []tableCase{
		{nodes: "id,x,y,on,label\na,1,2,TRUE,p\nb,3,4,false,q\n", want: "a[1 2 1]p b[3 4 0]q"},
		{nodes: "id,0,1,val,y\na,1,2,3,p\n", want: "a[1 2 3]p"},
		{nodes: "id,f,label_id,old_label,t\na,1,0,0,p\n", opts: NodeOptions{Targets: []string{"T"}}, want: "a[1]p"},
		{nodes: "id,f,g,h,y\na,1,2,3,p\n", opts: NodeOptions{Features: []string{"h", "f"}}, want: "a[3 1]p"},
		{nodes: "id,f,g,h,y\na,1,2,3,p\n", opts: NodeOptions{Ignore: []string{"g"}}, want: "a[1 3]p"},
		{nodes: "id,f,y\na,1,0\n", opts: NodeOptions{Targets: []string{"y"}, Features: []string{"y"}}, want: `error: "y" is named twice`},
		{nodes: copied, want: `error: "code" is the label "label" in another form`},
		{nodes: "id,f,y\na,1,p\nb,NaN,q\n", want: `error: nodes.csv:3: "f": "NaN" is a missing value`},
		{nodes: "id,f,y\na,1,p\nb,1e39,q\n", want: `error: nodes.csv:3: "f": "1e39" is infinite or too large`},
		{nodes: "id,f,y\na,1,p\nb,about 2,q\n", want: `error: nodes.csv:3: "f": "about 2" is text, not a number; mend it, or leave`},
		{nodes: "id,f,y\na,\"1,200\",p\nb,\"3,400.5\",q\n", want: `error: "1,200" may be a decimal or thousands`},
		{nodes: "id,f,y\na,\"1,0\",p\nb,\"0,1\",q\n", want: "error: may be a decimal or a pair of numbers"},
		{nodes: "id,f,y\na,[1 2],p\nb,[1],q\n", want: "error: the vector has 1 numbers, but the first has 2"},
		{nodes: "id,f,y\na,[1 2 ... 3],p\n", want: `error: "..." is not a number`},
		{nodes: "id,f,f,y\na,1,2,p\n", want: `error: columns 2 and 3 are both named "f"`},
	})
}

func TestLabelColumns(t *testing.T) {
	both := NodeOptions{Targets: []string{"q", "p"}}
	checkTables(t, []tableCase{
		{nodes: "id,topic\na,\"Arts, crafts\"\nb,\"Arts, crafts\"\n", want: "a[1]Arts, crafts b[1]Arts, crafts"},
		{nodes: "id,y\na,1.0\nb,1.000e+00\nc,007\n", want: "a[1]1 b[1]1 c[1]007"},
		{nodes: "id,y\na,1\nb,#DIV/0!\n", want: "error: #DIV/0! is a spreadsheet's error"},
		{nodes: "id,f,p,q\na,2,1,False\nb,3,,1\n", opts: both, want: "a[2][0 1] b[3][1 NaN]"},
		{nodes: "id,f,p,q\na,2,1,2\n", opts: both, want: `error: nodes.csv:2: "q": "2" is not 0, 1, true or false`},
		{nodes: "id,y\na,\"1,0\"\nb,\"[1, 1]\"\nc,\n", want: "a[1][1 0] b[1][1 1] c[1][NaN NaN]"},
		{nodes: "id,y\na,q|p\nb,r\n", want: "a[1][1 1 0] b[1][0 0 1]"},
		{nodes: "id,y\na,\"q, p\"\nb,q\n", want: "a[1][1 1] b[1][0 1]"},
		{nodes: "id,y\na,\"['q', 'p']\"\nb,[]\n", want: "a[1][1 1] b[1][0 0]"},
		{nodes: "id,y\na,0.1\nb,0.2\nc,0.3\n", want: "error: node models learn classes"},
		{nodes: "id,label,class\na,p,q\n", want: `error: with --target, or give it once for each 0/1 column of a multi-label task; it could be "label", "class"`},
		{nodes: "id,f,churn\na,0.5,1\nb,2,1\n", want: `error: it could be "churn"`},
		{nodes: "id,y,split\na,p,train\nb,p,tset\n", want: `error: nodes.csv:3: "split": "tset" is not a part of a split`},
		{nodes: "id,y,split\na,p,2\n", opts: NodeOptions{Options: Options{NoSplit: true}}, want: "a[1]p"},
		{nodes: "id,y,train,test\na,p,1,1\n", want: "error: the node is in train, and again in test"},
		{nodes: "id,y,s1,s2\na,p,train,test\nb,p,test,train\n", opts: NodeOptions{Options: Options{Split: "s2"}}, want: "a[1]p:test b[1]p:train"},
	})
	for cells, want := range map[string][]string{"10 9 -1": {"-1", "9", "10"}, "10 9 b B": {"10", "9", "B", "b"}} {
		equal(t, "classes", sortClasses(strings.Fields(cells)), want)
	}
}

func TestDoubtfulClasses(t *testing.T) {
	for classes, want := range map[string]string{
		"ham spam": "", "-1 1": "", "- +": "", "C C# C++": "", "-2 -1 0 1 2": "", "mild none severe": "",
		"-1 0 1":      `the label "-1" may be a class`,
		"? a b":       `the label "?" may be a class`,
		"1 2 unknown": `the label "unknown" may be a class`,
		"SPAM spam.":  `the labels "SPAM" and "spam." may be one class`,
		"N Y yes":     `the labels "Y" and "yes" may be one class`,
		"e\u0301 é x": `the labels "e\u0301" and "\u00e9" may be one class`,
	} {
		if got := fmt.Sprint(NodeLabels{Classes: strings.Fields(classes)}.Doubt()); !strings.HasPrefix(got, cmp.Or(want, "<nil>")) {
			t.Errorf("%s: got %s, want %s", classes, got, want)
		}
	}
}

func TestNewNodes(t *testing.T) {
	like := func(width int, names ...string) NodeOptions {
		return NodeOptions{Options: Options{OptionalSplit: true}, Outside: true, Like: &NodeShape{Width: width, FeatureNames: names, Targets: []string{"t"}}}
	}
	recorded, multi := like(1, "f"), like(1, "f")
	recorded.Like.ID, multi.Like.Multi = "key", true
	checkTables(t, []tableCase{
		{nodes: "G,id,extra,f\n2,n,9,1\n", edges: "src,dst\nn,a\n0,n\nn,a\n", opts: like(2, "f", "g"), want: "n[1 2] 0>n n>a n>a"},
		{nodes: ",id,f,t,split\n0,n,1,p,new\n", edges: "0,n\n", opts: like(1, "f"), want: "n[1]p 0>n"},
		{nodes: "id,f,v\nn,1,[2 3]\n", edges: absent, opts: like(3, "v[0]", "v[1]", "f"), want: "n[2 3 1]"},
		{nodes: "id,a,t,label,b\nn,1,0,0,2\n", opts: like(2), want: "n[1 2]0"},
		{nodes: "n,1,2.5\nm,3,4\n", opts: like(2), want: "n[1 2.5] m[3 4]"},
		{nodes: "id,age\nn,40\n", opts: like(1, constantFeature), want: "n[1]"},
		{nodes: "id,key,f\nn,k,1\n", opts: recorded, want: "k[1]"},
		{nodes: "id,f,t\nn,1,p\n", opts: multi, want: "n[1][1]"},
		{nodes: "id,f\nn,1\n", opts: like(2, "f", "g"), want: `error: no column is named "g"; there is: "id", "f"; the model needs it as a feature`},
		{nodes: "id,a,b,c\nn,1,2,3\n", opts: like(2), want: `error: the model reads 2 features a node, but these nodes have 3, from "a" to "c"`},
		{nodes: "id\nn\n", opts: like(1), want: "error: the model reads 1 features a node, but these nodes have none"},
	})
	n, err := ReadNodes(t.Context(), filepath.Join(tree{"new.csv": "id,f\nn,3\n"}.save(t), "new.csv"), like(1, "f"))
	checkNodes(t, "a lone table", n, err, "n[3]")
}

func TestIndexLists(t *testing.T) {
	files := tree{"g_target.csv": "id,new_id,on\n70,1,True\n80,0,False\n", "g_edges.csv": "from,to\n0,1\n"}
	for lists, want := range map[string]string{
		`{"0": [2, 0, 2], "1": []}`:      "1[0 0 0]True 0[1 0 1]False 0>1",
		`{"0": [0, 1, 0], "1": [1,1,0]}`: "1[1 1 0]True 0[0 1 0]False 0>1",
		`{"0": [1]}`:                     `error: the node "1" is not listed`,
		`{"0": [1], "0": [2]}`:           `error: "0": it is listed twice`,
		`{"0": [-1], "1": []}`:           `error: "0": -1 is not the index of a feature`,
		`{"0": ["a"], "1": []}`:          `error: "0": "a" is text, not a number`,
		`{"0": [1], "1": [`:              "error: g_features.json: the file is cut off",
		`[[1], [2]]`:                     "error: it must be a JSON object",
	} {
		n, err := files.with(tree{"g_features.json": lists}).readNodes(NodeOptions{})
		checkNodes(t, lists, n, err, want)
	}
	n, err := tree{"g_target.csv": "id,new_id\n70,9\n", "g_features.json": `{"9": [1, 5]}`}.readNodes(NodeOptions{Like: &NodeShape{Width: 4}})
	checkNodes(t, "new nodes", n, err, "9[0 1 0 0]")
}

// FuzzReadNodes replaces one file of a good graph. Whatever is accepted must be whole.
func FuzzReadNodes(f *testing.F) {
	withLists := smallTables.with(tree{"features.json": `{"a":[1],"b":[],"c":[0,2],"d":[1]}`})
	bases := []tree{smallTables, withLists, smallOGBNodes}
	for base, files := range bases {
		for i, name := range slices.Sorted(maps.Keys(files)) {
			f.Add(uint8(base), uint8(i), files[name], false)
		}
	}
	f.Add(uint8(0), uint8(1), ",user,feat,train_mask,y\n0,a,\"[1, 2]\",1,p|q\n1,b,3 4,0,p\n2,c,\"5,6\",0,\n", true)
	f.Fuzz(func(t *testing.T, base, which uint8, content string, isNew bool) {
		files, opts := bases[int(base)%len(bases)], NodeOptions{Outside: isNew}
		if isNew {
			opts.Like = &NodeShape{Width: 2, Targets: []string{"y"}}
		}
		names := slices.Sorted(maps.Keys(files))
		n, err := files.with(tree{names[int(which)%len(names)]: content}).readNodes(opts)
		if err != nil {
			wantError(t, err, "data")
			return
		}
		equal(t, "features", len(n.Features), n.Count*n.Width)
		equal(t, "finite", slices.ContainsFunc(n.Features, func(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) }), false)
		if n.Width < 1000 {
			describeNodes(n) // follows every edge and label
		}
		RandomNodeSplit(n.Labels, 1)
	})
}
