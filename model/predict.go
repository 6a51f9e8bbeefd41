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
	"github.com/graphfold/graphfold/nn"
)

// RunOptions adjusts Predict and Evaluate. The zero value folds exactly, in float32, on all of the CPU's cores.
type RunOptions struct {
	Fold       fold.Mode // fold.Exact or fold.Off: answers are never approximate
	Threads    int
	Device     Device
	Precision  Precision
	OnProgress func(done, total int) // optional; counts graphs
	// Probabilities has a model for nodes give each class's probability, in place of the likeliest's name.
	Probabilities bool
}

// Predictions holds a row for each graph of the data, in its order.
type Predictions struct {
	Columns []dataset.Column // the data's own
	Targets []string
	// Values is graphs × targets: the positive class's probability, the likeliest
	// class's label, or a value in the data's units. It is NaN where Errors is not nil.
	Values []float64
	// Words holds each graph's sub-tokens, with spaces between them, or each node's class, if those are
	// what the model predicts. Values is then all NaN.
	Words  []string
	Errors []error
	Failed int
	// UnknownNodes counts the nodes of syntax trees with a name that was read as __UNK__.
	UnknownNodes int
	// SkippedEdges counts the edges to ids that a bundle does not know, which were left out on request.
	SkippedEdges int

	RowsRatio float64
	Elapsed   time.Duration // folding and computing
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
	graphs, problems := in.readable(), in.problems
	if len(graphs) == 0 && len(problems) > 0 {
		return nil, fmt.Errorf("the model can read none of the graphs: %w", graphError(data, 0, problems[0]))
	}
	answers, err := m.answers(ctx, in.set, graphs, opts)
	if err != nil {
		return nil, err
	}

	targets := len(m.Task.Targets)
	p := &Predictions{
		Columns: data.Columns, Targets: m.Task.Targets, Errors: problems, Failed: len(problems) - len(graphs),
		Values: slices.Repeat([]float64{math.NaN()}, len(problems)*targets), RowsRatio: answers.rowsRatio, UnknownNodes: in.unknownNodes,
	}
	if m.Task.Kind == Subtokens {
		p.Words = make([]string, len(problems))
	}
	for i, g := range graphs {
		switch row := answers.row(i); {
		case math.IsNaN(row[0]):
			p.Errors[g] = ErrOverflow
			p.Failed++
		case m.Task.Kind == Subtokens:
			p.Words[g] = strings.Join(m.Task.words(row), " ")
		case m.Task.Kind == MultiClass:
			p.Values[g] = m.Task.Classes[int(row[0])]
		default:
			copy(p.Row(int(g)), row)
		}
	}
	p.Elapsed = time.Since(start)
	return p, nil
}

func (m *Model) answers(ctx context.Context, set *graph.Set, graphs []int32, opts RunOptions) (_ Answers, err error) {
	if !opts.Fold.Lossless() {
		return Answers{}, fmt.Errorf("folding by %q is for training; predictions fold by exact or off", opts.Fold)
	}
	device, err := OpenDevice(opts.Device, opts.Threads, opts.Precision)
	if err != nil {
		return Answers{}, err
	}
	defer device.Close()
	defer backend.Recover(&err)
	runner := NewRunner(nn.New(device, m.Network, m.Weights), set, opts.Fold)
	runner.OnChunk = opts.OnProgress
	return m.Task.Answer(ctx, runner, graphs)
}
