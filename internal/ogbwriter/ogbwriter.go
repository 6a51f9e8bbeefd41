// Package ogbwriter writes a dataset of many graphs in OGB's folder layout.
package ogbwriter

import (
	"bufio"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/klauspost/compress/gzip"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/cache"
	"github.com/graphfold/graphfold/internal/spreadsheet"
)

// Graph is one graph, with each undirected edge listed once.
type Graph struct {
	Nodes                      []int32 // their kinds
	Edges                      []graph.Edge
	NodeFeatures, EdgeFeatures *graph.Features
}

// Graphs lists those of a set that holds each edge in both directions.
func Graphs(set *graph.Set) iter.Seq[Graph] {
	return func(yield func(Graph) bool) {
		var edges []graph.Edge
		for g := range set.Len() {
			cache.Trim()
			edges = edges[:0]
			for to := range int32(set.Nodes(g)) {
				v := set.NodeStart[g] + int64(to)
				for e := set.InStart[v]; e < set.InStart[v+1]; e++ {
					edges = append(edges, graph.Edge{From: set.Source[e], To: to, Kind: set.EdgeKind[e]})
				}
			}
			if !yield(Graph{set.NodeKinds(g), oneWay(edges), &set.NodeFeatures, &set.EdgeFeatures}) {
				return
			}
		}
	}
}

// oneWay drops the reverses, unless one differs from its edge, as then a reader could not make them again.
func oneWay(edges []graph.Edge) []graph.Edge {
	unmatched := map[graph.Edge]int{}
	for _, e := range edges {
		unmatched[e]++
		unmatched[graph.Edge{From: e.To, To: e.From, Kind: e.Kind}]--
	}
	for _, count := range unmatched {
		if count != 0 {
			return edges
		}
	}
	return slices.DeleteFunc(edges, func(e graph.Edge) bool { return e.From > e.To })
}

// CheckFree reports an error unless the folder is absent or empty.
func CheckFree(folder string) error {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return nil
	}
	return fmt.Errorf("%s is there already; name a new folder, or delete that one", folder)
}

// Write makes the folder, whole or not at all, from the graphs and the data's labels, columns and split.
func Write(ctx context.Context, folder string, data *dataset.Dataset, graphs iter.Seq[Graph]) error {
	folder, err := filepath.Abs(folder)
	if err := cmp.Or(err, CheckFree(folder), os.MkdirAll(filepath.Dir(folder), 0o777)); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(folder), ".graphfold-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	w := &writer{root: filepath.Join(scratch, "data"), files: map[string]*file{}}
	w.graphs(ctx, graphs)
	w.describe(data)
	if err := cmp.Or(w.close(), ctx.Err()); err != nil {
		return fmt.Errorf("cannot write %s: %w", folder, err)
	}
	if err := CheckFree(folder); err != nil {
		return err
	}
	_ = os.Remove(folder) // if it is there, it is empty
	return os.Rename(w.root, folder)
}

// writer keeps its first error for close, as its buffers do.
type writer struct {
	root  string
	files map[string]*file
	err   error
}

type file struct {
	*bufio.Writer
	packed *gzip.Writer
	stored *os.File
}

func (w *writer) file(name string) *bufio.Writer {
	if w.files[name] == nil {
		path := filepath.Join(w.root, name+".csv.gz")
		w.err = cmp.Or(w.err, os.MkdirAll(filepath.Dir(path), 0o777))
		stored, err := os.Create(path) // a nil file fails each write
		packed := gzip.NewWriter(stored)
		w.files[name], w.err = &file{bufio.NewWriterSize(packed, 64<<10), packed, stored}, cmp.Or(w.err, err)
	}
	return w.files[name].Writer
}

func (w *writer) close() error {
	for _, f := range w.files {
		w.err = cmp.Or(w.err, f.Flush(), f.packed.Close(), f.stored.Sync(), f.stored.Close())
	}
	return w.err
}

// row writes whole numbers and then floats, which keep a point so that OGB's reader does not take them for categories.
func (w *writer) row(name string, codes []int32, floats []float32) {
	if len(codes)+len(floats) == 0 {
		return
	}
	out := w.file(name)
	line := out.AvailableBuffer()
	for _, code := range codes {
		line = append(strconv.AppendInt(line, int64(code), 10), ',')
	}
	for _, x := range floats {
		if line = strconv.AppendFloat(line, float64(x), 'f', -1, 32); float64(x) == math.Trunc(float64(x)) {
			line = append(line, ".0"...)
		}
		line = append(line, ',')
	}
	line[len(line)-1] = '\n'
	_, _ = out.Write(line)
}

func (w *writer) graphs(ctx context.Context, graphs iter.Seq[Graph]) {
	w.file("raw/edge")
	for g := range graphs {
		if ctx.Err() != nil {
			return
		}
		if g.EdgeFeatures.Columns() > 0 {
			w.file("raw/edge-feat")
		}
		w.row("raw/num-node-list", []int32{int32(len(g.Nodes))}, nil)
		w.row("raw/num-edge-list", []int32{int32(len(g.Edges))}, nil)
		for _, kind := range g.Nodes {
			codes, floats := g.NodeFeatures.Row(int(kind))
			w.row("raw/node-feat", codes, floats)
		}
		for _, e := range g.Edges {
			codes, floats := g.EdgeFeatures.Row(int(e.Kind))
			w.row("raw/edge", []int32{e.From, e.To}, nil)
			w.row("raw/edge-feat", codes, floats)
		}
	}
}

func (w *writer) describe(data *dataset.Dataset) {
	for i, label := range data.Labels.Values {
		text, end := strconv.FormatFloat(label, 'f', -1, 64), ","
		if math.IsNaN(label) {
			text = "nan"
		}
		if (i+1)%len(data.Labels.Names) == 0 {
			end = "\n"
		}
		_, _ = w.file("raw/graph-label").WriteString(text + end)
	}
	if s := data.Split; s != nil {
		for name, part := range map[string][]int32{"train": s.Train, "valid": s.Valid, "test": s.Test} {
			name = filepath.Join("split", s.Name, name)
			w.file(name)
			for i := range part {
				w.row(name, part[i:i+1], nil)
			}
		}
	}
	out, record := csv.NewWriter(w.file("mapping/mol")), make([]string, len(data.Columns))
	for row := -1; row < len(data.Columns[0].Cells); row++ {
		for i, column := range data.Columns {
			if record[i] = column.Name; row >= 0 {
				record[i] = column.Cells[row]
			}
			record[i] = spreadsheet.AsText(record[i])
		}
		_ = out.Write(record)
	}
	out.Flush()
}
