package dataset

import (
	"github.com/graphfold/graphfold/internal/cache"
	"github.com/graphfold/graphfold/internal/graphstore"
	"github.com/graphfold/graphfold/internal/rawbytes"
)

// fewGraphBytes of gzipped graphs are parsed in about half a second.
const fewGraphBytes = 8 << 20

// parsed is what the files of many graphs say, beside their arrays. The split is not
// among it, being quick to read, so that one entry of the cache serves every command.
type parsed struct {
	Labels  Labels
	Trees   *Trees
	Columns []string // the names of those in the array cellsArray
}

const labelsArray, cellsArray = "labels", "cells"

// load returns the dataset that parse makes of the files in some of root's folders, or in root, through the cache.
// Its first column numbers the graphs from firstNumber.
func load(root folder, folders []string, opts Options, firstNumber int, parse func(*cache.Writer, *parsed) error) (*Dataset, error) {
	source := cache.Source{Path: root.path(), Files: root.asSource(folders...), Options: opts.Directed, Small: fewGraphBytes}
	p, e, err := cache.Load(root.ctx, source, func(w *cache.Writer) (p parsed, err error) {
		err = parse(w, &p)
		cache.Put(w, labelsArray, p.Labels.Values)
		p.Labels.Values = nil
		return p, err
	})
	if err != nil {
		return nil, err
	}
	d := &Dataset{Graphs: graphstore.Get(e), Labels: p.Labels, Trees: p.Trees}
	d.Labels.Values = cache.Get[float64](e, labelsArray)
	if d.Columns = []Column{{Name: "graph", Cells: numerals(firstNumber + d.Graphs.Len())[firstNumber:]}}; !opts.NoColumns {
		d.Columns = append(d.Columns, columnsOf(p.Columns, cache.Get[byte](e, cellsArray), d.Graphs.Len())...)
		if p.Columns == nil || d.Labels.Kind == Subtokens {
			d.Columns = append(d.Columns, d.Labels.columns()...)
		}
	}
	return d, nil
}

// scratchFor returns an array for the values that a file is said to hold.
func scratchFor[T rawbytes.Number](w *cache.Writer, from file, claimed int) *cache.Array[T] {
	a := cache.NewArray[T](w, "")
	a.Expect(from.capacity(claimed))
	return a
}
