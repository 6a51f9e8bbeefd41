package dataset

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/graphfold/graphfold/graph"
)

// tree maps the paths of files to their contents.
type tree map[string]string

const absent = "(absent)"

// smallOGB is a path of three nodes, a graph with no nodes, a lone node and a pair.
var smallOGB = tree{
	"raw/num-node-list.csv":    "3\n0\n1\n2\n",
	"raw/num-edge-list.csv":    "2\n0\n0\n1\n",
	"raw/node-feat.csv":        "5,0\n7,1\n5,0\n8,0\n7,1\n5,0\n",
	"raw/edge.csv":             "0,1\n1,2\n1,0\n",
	"raw/edge-feat.csv":        "0.5\n2\n0.5\n",
	"raw/graph-label.csv":      "1\n0\n0\n1\n",
	"split/scaffold/train.csv": "3\n0\n",
	"split/scaffold/valid.csv": "1\n",
	"split/scaffold/test.csv":  "2\n",
}

// smallTU is a path of three nodes and a pair.
var smallTU = tree{
	"T_A.txt":               "1, 2\n2, 1\n2, 3\n3, 2\n4, 5\n5, 4\n",
	"T_graph_indicator.txt": "1\n1\n1\n2\n2\n",
	"T_graph_labels.txt":    "-1\n+1\n",
	"T_node_labels.txt":     "1\n2\n1\n1\n3\n",
	"T_node_attributes.txt": " 0.5\n 1.0\n 0.5\n 2.0\n-1.0\n",
	"T_edge_labels.txt":     "0\n0\n1\n1\n2\n2\n",
}

// with returns a copy with some files changed, or removed if their content is absent.
func (files tree) with(changes tree) tree {
	changed := maps.Clone(files)
	maps.Copy(changed, changes)
	maps.DeleteFunc(changed, func(_, content string) bool { return content == absent })
	return changed
}

func (files tree) mapped(change func(name, content string) (string, string)) tree {
	changed := tree{}
	for name, content := range files {
		name, content = change(name, content)
		changed[name] = content
	}
	return changed
}

func (files tree) under(dir string) tree {
	return files.mapped(func(name, content string) (string, string) { return dir + "/" + name, content })
}

func (files tree) gzipped(t testing.TB) tree {
	return files.mapped(func(name, content string) (string, string) {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, err := w.Write([]byte(content))
		check(t, err)
		check(t, w.Close())
		return name + ".gz", packed.String()
	})
}

func (files tree) fs() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, content := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return fsys
}

func (files tree) zipped(t testing.TB) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	check(t, w.AddFS(files.fs()))
	check(t, w.Close())
	return packed.String()
}

// save writes the files into a new folder, and returns its path.
func (files tree) save(t testing.TB) string {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, files.fs()))
	return dir
}

// folder holds the files in memory, under the name data.
func (files tree) folder() folder {
	return folder{ctx: context.Background(), fsys: files.fs(), origin: "data", dir: "."}
}

func (files tree) read(opts Options) (*Dataset, error) { return readFolder(files.folder(), opts) }

func (files tree) mustRead(t testing.TB, opts Options) *Dataset {
	t.Helper()
	d, err := files.read(opts)
	check(t, err)
	return d
}

func mustReadPath(t testing.TB, path string) *Dataset {
	t.Helper()
	d, err := Read(t.Context(), path, Options{})
	check(t, err)
	return d
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func wantError(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(filepath.ToSlash(err.Error()), want) {
		t.Errorf("got error: %v\nwant one with: %s", err, want)
	}
}

// describe writes a graph as its nodes' features, then its sorted edges.
func describe(s *graph.Set, g int) string {
	row := func(f *graph.Features, kind int32) string {
		values := make([]float32, f.Columns())
		for column := range values {
			values[column] = float32(f.At(int(kind), column))
		}
		return fmt.Sprint(values)
	}
	var nodes, edges []string
	for v := s.NodeStart[g]; v < s.NodeStart[g+1]; v++ {
		nodes = append(nodes, row(&s.NodeFeatures, s.NodeKind[v]))
		for e := s.InStart[v]; e < s.InStart[v+1]; e++ {
			edges = append(edges, fmt.Sprintf("%d>%d%s", s.Source[e], v-s.NodeStart[g], row(&s.EdgeFeatures, s.EdgeKind[e])))
		}
	}
	return description(nodes, edges)
}

func description(nodes, edges []string) string {
	slices.Sort(edges)
	return strings.Join(slices.Concat(nodes, edges), " ")
}

func describeAll(s *graph.Set) []string {
	all := make([]string, s.Len())
	for g := range all {
		all[g] = describe(s, g)
	}
	return all
}

// contents is everything in a dataset but the paths that it came from.
func contents(d *Dataset) string {
	return fmt.Sprint(d.Format, *d.Graphs, d.Labels.Names, d.Labels.Values, d.Labels.Kind, d.Split, d.Columns)
}
