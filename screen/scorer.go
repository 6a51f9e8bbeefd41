// Package screen scores molecules with a trained model: a list of SMILES in memory, or a file of any size as a stream.
package screen

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/graphfold/graphfold/chem"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/parallel"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/molecules"
)

// mostParsers bounds the memory on a machine of many cores.
const mostParsers = 16

// Scorer is a model on an open device. Any number of goroutines may use it at once.
type Scorer struct {
	model      *model.Model
	featuriser *chem.Featuriser
	opts       model.RunOptions
	parsers    int
	predictors *pool
	workspaces sync.Pool
}

// Open makes a model ready to score molecules, until Close. The values of its weights must not change before then.
func Open(m *model.Model, opts model.RunOptions) (*Scorer, error) {
	f, err := m.Featuriser()
	if err != nil {
		return nil, err
	}
	threads := cmp.Or(max(opts.Threads, 0), runtime.GOMAXPROCS(0))
	predictors, err := openPool(m, opts, threads)
	if err != nil {
		return nil, err
	}
	s := &Scorer{model: m, featuriser: f, opts: opts, parsers: min(threads, mostParsers), predictors: predictors}
	s.workspaces.New = func() any { return new(workspace) }
	return s, nil
}

// Close releases the device. No call may be in progress.
func (s *Scorer) Close() { s.predictors.close() }

// Score returns a row for each SMILES. One that cannot be scored has its reason in Errors, and affects no other.
// A model with descriptors needs them all, molecule after molecule, in the order of its Descriptors.
func (s *Scorer) Score(ctx context.Context, smiles []string, descriptors []float32) (*model.Predictions, error) {
	names := s.model.Descriptors()
	if len(descriptors) != len(smiles)*len(names) {
		return nil, fmt.Errorf("the model reads %d descriptors for each molecule, %q, and %d molecules came with %d", len(names), names, len(smiles), len(descriptors))
	}
	if len(smiles) <= molecules.ChunkRows {
		return s.scoreChunk(ctx, smiles, descriptors)
	}
	chunks := (len(smiles) + molecules.ChunkRows - 1) / molecules.ChunkRows
	parts, errs := make([]*model.Predictions, chunks), make([]error, chunks)
	parallel.SpansOn(s.parsers, len(smiles), molecules.ChunkRows, func(first, end int) {
		i := first / molecules.ChunkRows
		if errs[i] = ctx.Err(); errs[i] == nil {
			parts[i], errs[i] = s.scoreChunk(ctx, smiles[first:end], descriptors[first*len(names):])
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	all := new(model.Predictions)
	for _, part := range parts {
		all.Append(part, graph.Numbers(len(part.Errors)))
		all.RowsRatio += part.RowsRatio * float64(len(part.Errors)) / float64(len(smiles))
	}
	return all, nil
}

func (s *Scorer) scoreChunk(ctx context.Context, smiles []string, descriptors []float32) (*model.Predictions, error) {
	names, w := s.model.Descriptors(), s.workspaces.Get().(*workspace)
	defer s.workspaces.Put(w)
	return s.score(ctx, w, len(smiles), func(row int, described []float32) (*chem.Molecule, error) {
		copy(described, descriptors[row*len(names):])
		if i := slices.IndexFunc(described, func(x float32) bool { return math.IsNaN(float64(x - x)) }); i >= 0 {
			return nil, fmt.Errorf("the descriptor %q is not a finite number", names[i])
		}
		return molecules.ParseSMILES(&w.parser, smiles[row])
	})
}

// workspace is the memory that one call reuses from an earlier one.
type workspace struct {
	parser    chem.Parser
	packed    molecules.Packed
	set       graph.Set
	described []float32
}

func (s *Scorer) score(ctx context.Context, w *workspace, rows int, read func(row int, descriptors []float32) (*chem.Molecule, error)) (*model.Predictions, error) {
	width, problems := len(s.model.Descriptors()), make([]error, rows)
	w.described = slices.Grow(w.described[:0], rows*width)[:rows*width]
	w.packed.Reset(s.featuriser)
	for row := range rows {
		if m, err := read(row, w.described[row*width:][:width]); err != nil {
			problems[row] = err
			w.packed.AddEmpty()
		} else {
			w.packed.Add(m)
		}
	}
	molecules.Unpack(&w.set, &w.packed)
	w.set.Descriptors, w.set.DescriptorColumns = w.described, width
	p, err := s.predictors.take(ctx)
	if err != nil {
		return nil, err
	}
	defer s.predictors.give(p)
	return p.Predict(ctx, &w.set, problems)
}
