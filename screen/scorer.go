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
	"github.com/graphfold/graphfold/internal/backend/cpu"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/molecules"
)

// These bound the memory on a machine of many cores.
const (
	mostPredictors = 6
	mostParsers    = 16
)

// Scorer is a model on an open device. Any number of goroutines may use it at once.
type Scorer struct {
	model      *model.Model
	featuriser *chem.Featuriser
	opts       model.RunOptions
	parsers    int
	all        []*model.Predictor
	idle       chan *model.Predictor
	workspaces sync.Pool
}

// Open makes a model ready to score molecules, until Close.
func Open(m *model.Model, opts model.RunOptions) (*Scorer, error) {
	f, err := m.Featuriser()
	if err != nil {
		return nil, err
	}
	// Cores that each have a chunk to themselves never wait for one another.
	threads := cmp.Or(opts.Threads, runtime.GOMAXPROCS(0))
	predictors := min(threads, mostPredictors)
	if _, isCPU := opts.Device.(cpu.Device); opts.Device != nil && !isCPU {
		predictors = 1
	}
	s := &Scorer{model: m, featuriser: f, opts: opts, parsers: min(threads, mostParsers), idle: make(chan *model.Predictor, predictors)}
	s.workspaces.New = func() any { return new(workspace) }
	for i := range predictors {
		opts.Threads, opts.OnProgress, opts.Ranks = (threads+i)/predictors, nil, nil // ranks take whole chunks
		p, err := m.NewPredictor(opts)
		if err != nil {
			s.Close()
			return nil, err
		}
		s.all = append(s.all, p)
		s.idle <- p
	}
	return s, nil
}

// Close releases the device. No call may be in progress.
func (s *Scorer) Close() {
	for _, p := range s.all {
		p.Close()
	}
	s.all = nil
}

// Score returns a row for each SMILES. One that cannot be scored has its reason in Errors, and affects no other.
// A model with descriptors needs them all, molecule after molecule, in the order of its Descriptors.
func (s *Scorer) Score(ctx context.Context, smiles []string, descriptors []float32) (*model.Predictions, error) {
	names := s.model.Descriptors()
	if len(descriptors) != len(smiles)*len(names) {
		return nil, fmt.Errorf("the model reads %d descriptors for each molecule, %q, and %d molecules came with %d", len(names), names, len(smiles), len(descriptors))
	}
	w := s.workspaces.Get().(*workspace)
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
	select {
	case p := <-s.idle:
		defer func() { s.idle <- p }()
		return p.Predict(ctx, &w.set, problems)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
