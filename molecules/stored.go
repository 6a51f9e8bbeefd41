package molecules

import (
	"context"
	"errors"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/graphfold/graphfold/chem"
	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/cache"
	"github.com/graphfold/graphfold/internal/graphstore"
	"github.com/graphfold/graphfold/table"
)

// parsed is what the cache keeps of Data, beside its arrays.
type parsed struct {
	Path, Featuriser            string
	Labels                      dataset.Labels
	Classes, Descriptors, Notes []string
	Skipped                     []Skip
	SplitError                  string
}

// Read loads a table or an SD file, or standard input for "-". A large file is parsed once, and then mapped from the cache.
// If ctx ends, it stops with that error.
func Read(ctx context.Context, path string, opts Options) (*Data, error) {
	// Notes may spell the path out, so each spelling has its own entry.
	source := cache.Source{Path: path, Options: []any{path, opts}, Small: 4 << 20}
	if path != "-" {
		source.Files = []string{path}
	}
	if extension := table.Extension(path); extension == ".parquet" || extension == ".xlsx" || !strings.EqualFold(extension, filepath.Ext(path)) {
		source.Small /= 4 // it is compressed
	}
	p, e, err := cache.Load(ctx, source, func(w *cache.Writer) (parsed, error) { return store(ctx, w, path, opts) })
	if err != nil {
		return nil, err
	}
	d := &Data{
		Dataset: &dataset.Dataset{Path: p.Path, Format: Format, Graphs: graphstore.Get(e), Labels: p.Labels},
		Classes: p.Classes, Descriptors: p.Descriptors, Notes: p.Notes, Skipped: p.Skipped,
		Bounds: cache.Get[Bound](e, "bounds"), Lines: cache.Get[int32](e, "lines"), described: cache.Get[float32](e, "descriptors"),
		molecule: cache.Get[int32](e, "molecule"), compound: cache.Get[int32](e, "compound"), scaffold: cache.Get[int32](e, "scaffold"),
		given: givenSplit{parts: cache.Get[int8](e, "parts")},
	}
	if p.SplitError != "" {
		d.given.err = errors.New(p.SplitError)
	}
	d.Labels.Values = cache.Get[float64](e, "labels")
	d.Graphs.Descriptors, d.Graphs.DescriptorColumns = d.described, len(d.Descriptors)
	if len(d.Lines) > manyChunks*ChunkRows {
		debug.FreeOSMemory()
	}
	d.Featuriser, err = chem.FeaturiserNamed(p.Featuriser)
	return d, err
}

const manyChunks = 16

func store(ctx context.Context, w *cache.Writer, path string, opts Options) (parsed, error) {
	d, c, err := read(ctx, path, opts, false)
	if err != nil {
		return parsed{}, err
	}
	parts := c.parts
	if len(parts) > manyChunks { // the peak comes now, and garbage would add to it
		debug.FreeOSMemory()
	}
	count, atoms, bonds := sizeOf(parts)
	nodeFeatures, edgeFeatures, err := unpack(parts, graphstore.NewBuilder(w, count, atoms, 2*bonds).Append)
	graphstore.Nodes.Put(w, nodeFeatures)
	graphstore.Edges.Put(w, edgeFeatures)
	cache.Put(w, "labels", d.Labels.Values)
	cache.Put(w, "bounds", d.Bounds)
	cache.Put(w, "lines", d.Lines)
	cache.Put(w, "descriptors", d.described)
	cache.Put(w, "molecule", d.molecule)
	cache.Put(w, "compound", d.compound)
	cache.Put(w, "scaffold", d.scaffold)
	cache.Put(w, "parts", d.given.parts)
	d.Labels.Values = nil
	p := parsed{d.Path, d.Featuriser.Name(), d.Labels, d.Classes, d.Descriptors, d.Notes, d.Skipped, ""}
	if d.given.err != nil {
		p.SplitError = d.given.err.Error()
	}
	return p, err
}
