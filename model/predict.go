package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
)

// RunOptions adjusts Predict and Evaluate. The zero value folds exactly, in float32, on all of the CPU's cores.
type RunOptions struct {
	Fold       fold.Mode // fold.Exact or fold.Off: answers are never approximate
	Threads    int
	Device     Device
	Precision  Precision
	Ranks      Ranks
	Shard      Shard                 // the only rows to predict
	OnProgress func(done, total int) // optional; counts graphs, of a total that is 0 if it is not known
	// Probabilities has a model of many classes, or for nodes, give each class's probability, in place of the likeliest's name.
	Probabilities bool
	// Novelty and Vectors ask for those fields of Predictions.
	Novelty, Vectors bool
	Table            TableOptions
}

// ErrOverflow is the error of a graph or node whose outputs are not finite.
var ErrOverflow = errors.New("the prediction overflowed; its features may be far from any that the model was trained on")

// Predict answers for every graph that the model can read, and says why not for
// the rest. It fails if it can read none.
func (m *Model) Predict(ctx context.Context, data *dataset.Dataset, opts RunOptions) (*Predictions, error) {
	start := time.Now()
	in, err := m.screen(data)
	if err != nil {
		return nil, err
	}
	if len(in.problems) > 0 && !slices.Contains(in.problems, nil) {
		return nil, fmt.Errorf("the model can read none of the graphs: %w", graphError(data, 0, in.problems[0]))
	}
	predictor, err := m.NewPredictor(opts)
	if err != nil {
		return nil, err
	}
	defer predictor.Close()
	first, end := opts.Shard.Span(len(in.problems))
	for g := range in.problems {
		if g < first || g >= end {
			in.problems[g] = errOtherShard
		}
	}
	p, err := predictor.Predict(ctx, in.set, in.problems)
	if err != nil {
		return nil, err
	}
	if !opts.Novelty {
		p.Unseen = nil // graphs are taken for molecules only on request
	}
	p.Columns, p.UnknownNodes, p.Elapsed = data.Columns, in.unknownNodes, time.Since(start)
	return p.Only(opts.Shard), nil
}

var errOtherShard = errors.New("the graph is another shard's")

// Predictor is a model on an open device, which answers for set after set. It serves one goroutine at a time.
type Predictor struct {
	model  *Model
	opts   RunOptions
	device backend.Backend
	runner *Runner
}

// NewPredictor opens a device, which Close releases.
func (m *Model) NewPredictor(opts RunOptions) (p *Predictor, err error) {
	switch {
	case !opts.Fold.Lossless():
		return nil, fmt.Errorf("folding by %q is for training; predictions fold by exact or off", opts.Fold)
	case opts.Novelty && m.Familiar == nil:
		return nil, errors.New("--novelty needs a record of the training molecules, which this model lacks; train it on molecules with this version")
	}
	err = SetUpDevice(opts, func(device backend.Backend) error {
		runner := NewRunner(m.On(device), new(graph.Set), opts.Fold)
		runner.Ranks = opts.Ranks
		runner.OnChunk, runner.vectors, runner.eachClass = opts.OnProgress, opts.Vectors, opts.Probabilities && m.Task.Kind == MultiClass
		p = &Predictor{m, opts, device, runner}
		return nil
	})
	return p, err
}

// Close releases the device.
func (pr *Predictor) Close() { pr.device.Close() }

func (pr *Predictor) answer(ctx context.Context, set *graph.Set, graphs []int32) (_ Answers, err error) {
	defer backend.Recover(&err)
	pr.runner.moveTo(set)
	return pr.model.Task.Answer(ctx, pr.runner, graphs)
}

// Predict answers for the graphs whose problem is nil, and takes over that list. Each of those
// must have a node, and the features and descriptors that the model reads.
func (pr *Predictor) Predict(ctx context.Context, set *graph.Set, problems []error) (*Predictions, error) {
	if m := pr.model; m.Imported != nil { // it may lack some of its featuriser's categories
		markUnknown(problems, "node", m.Network.Nodes, &set.NodeFeatures, set.NodeKinds, nil)
	}
	graphs := slices.DeleteFunc(set.All(), func(g int32) bool { return problems[g] != nil })
	answers, err := pr.answer(ctx, set, graphs)
	if err != nil {
		return nil, err
	}
	p, task := pr.blank(problems), pr.model.Task
	p.Failed, p.RowsRatio = len(problems)-len(graphs), answers.rowsRatio
	for i, g := range graphs {
		switch row := answers.row(i); {
		case math.IsNaN(row[0]):
			p.Errors[g] = ErrOverflow
			p.Failed++
			continue
		case task.Kind == Subtokens:
			p.Words[g] = strings.Join(task.words(row), " ")
		case p.Words != nil:
			p.Words[g] = task.ClassNames[int(row[0])]
		case task.Kind == MultiClass && !pr.runner.eachClass:
			p.Values[g] = task.Classes[int(row[0])]
		default:
			copy(p.Row(int(g)), row)
		}
		if p.Spread != nil {
			copy(rowOf(p.Spread, len(p.Targets), int(g)), rowOf(answers.spread, len(p.Targets), i))
		}
		copy(p.Vector(int(g)), rowOf(answers.vectors, p.VectorWidth, i))
	}
	if familiar := pr.model.Familiar; familiar != nil {
		for i, elements := range familiar.Unseen(set, graphs) {
			p.Unseen[graphs[i]] = elements
		}
	}
	if pr.opts.Novelty {
		for i, share := range pr.model.Familiar.Novelty(set, graphs) {
			p.Novelty[graphs[i]] = share
		}
	}
	return p, nil
}

// PredictData is Model.Predict, except that it does not fail where it can read none of the graphs.
func (pr *Predictor) PredictData(ctx context.Context, data *dataset.Dataset) (*Predictions, error) {
	in, err := pr.model.screen(data)
	if err != nil {
		return nil, err
	}
	p, err := pr.Predict(ctx, in.set, in.problems)
	if err == nil {
		p.UnknownNodes = in.unknownNodes
	}
	return p, err
}

// blank returns predictions with no answers yet.
func (pr *Predictor) blank(problems []error) *Predictions {
	m, rows := pr.model, len(problems)
	p := &Predictions{Targets: m.Task.Targets, Errors: problems}
	switch {
	case pr.runner.eachClass:
		p.Targets = nil
		classes, _ := m.Classes()
		for _, class := range classes {
			p.Targets = append(p.Targets, m.Task.Targets[0]+"_"+class)
		}
	case m.Task.Kind == Subtokens || m.Task.Kind == MultiClass && m.Task.ClassNames != nil:
		p.Words = make([]string, rows)
	}
	p.Values = slices.Repeat([]float64{math.NaN()}, rows*len(p.Targets))
	if m.Size() > 1 {
		p.Spread = slices.Clone(p.Values)
	}
	if m.Familiar != nil {
		p.Unseen = make([]string, rows)
	}
	if pr.opts.Novelty {
		p.Novelty = slices.Repeat([]float64{math.NaN()}, rows)
	}
	if pr.opts.Vectors {
		p.VectorWidth = m.Size() * m.Network.VectorWidth()
		p.Vectors = slices.Repeat([]float32{float32(math.NaN())}, rows*p.VectorWidth)
	}
	return p
}
