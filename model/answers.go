package model

import (
	"context"
	"math"
	"slices"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/ranks"
	"github.com/graphfold/graphfold/nn"
)

// Answers holds a network's decoded outputs for some graphs.
type Answers struct {
	graphs    []int32
	values    []float64 // a row for each graph; see Task.decode
	rowsRatio float64
	spread    []float64 // like values, of an ensemble
	vectors   []float32 // if the runner was asked for them
}

func (a Answers) row(i int) []float64 {
	width := len(a.values) / len(a.graphs)
	return a.values[i*width:][:width]
}

// cut returns the answers for the first n graphs, and the rest.
func (a Answers) cut(n int) (first, rest Answers) {
	cells := n * (len(a.values) / max(len(a.graphs), 1))
	return Answers{graphs: a.graphs[:n], values: a.values[:cells]}, Answers{graphs: a.graphs[n:], values: a.values[cells:]}
}

// Decode returns the answers that a network's outputs give for some graphs or nodes.
func (t Task) Decode(items []int32, outputs []float32) Answers {
	return Answers{graphs: items, values: t.decode(outputs)}
}

// Values returns a row for each graph or node: the positive class's probability,
// the likeliest class's number, or a value in the data's units. It is NaN where the outputs were not finite.
func (a Answers) Values() []float64 { return a.values }

// FirstOverflow returns the first graph or node whose outputs were not finite, if any.
func (a Answers) FirstOverflow() (item int32, found bool) {
	for i, g := range a.graphs {
		if math.IsNaN(a.row(i)[0]) {
			return g, true
		}
	}
	return 0, false
}

// Overflow names that graph.
func (a Answers) Overflow(data *dataset.Dataset) error {
	if g, found := a.FirstOverflow(); found {
		return graphError(data, int(g), ErrOverflow)
	}
	return nil
}

// MaxOutputs bounds the outputs that are held at once. All of ogbg-code2's would take 45 GB.
const MaxOutputs = 8 << 20

// Answer runs the network on the graphs.
func (t Task) Answer(ctx context.Context, r *Runner, graphs []int32) (Answers, error) {
	return t.answer(ctx, r, graphs, func([]int32, []float32) {})
}

// answer shows each member's outputs for each block of graphs to see, before they are dropped.
func (t Task) answer(ctx context.Context, r *Runner, graphs []int32, see func(block []int32, outputs []float32)) (Answers, error) {
	a, done, nodes := Answers{graphs: graphs}, 0, 0
	graphs = ranks.Cut(r.Ranks.Shard(), graphs)
	if report := r.OnChunk; report != nil {
		r.OnChunk = func(inBlock, _ int) { report(done+inBlock, len(graphs)) }
		defer func() { r.OnChunk = report }()
	}
	for block := range slices.Chunk(graphs, max(MaxOutputs/t.Outputs()/len(r.members), 1)) {
		out, err := r.run(ctx, block)
		if err != nil {
			return a, err
		}
		for _, outputs := range out.byMember {
			see(block, outputs)
		}
		blockNodes, _ := r.set.Size(block)
		nodes += blockNodes
		a.rowsRatio += (out.rowsRatio - a.rowsRatio) * (float64(blockNodes) / float64(nodes))
		a.vectors, done = append(a.vectors, out.vectors...), done+len(block)
		if len(r.members) > 1 || r.eachClass {
			values, spread := t.consensus(out.byMember, r.eachClass)
			a.values, a.spread = append(a.values, values...), append(a.spread, spread...)
		} else {
			a.values = append(a.values, t.decode(out.byMember[0])...)
		}
	}
	a.values, a.spread, a.vectors = ranks.Concat(r.Ranks, a.values), ranks.Concat(r.Ranks, a.spread), ranks.Concat(r.Ranks, a.vectors)
	return a, nil
}

// AnswerWithLoss runs the network on graphs that have labels, and also returns their mean loss.
func (t Truth) AnswerWithLoss(ctx context.Context, r *Runner, graphs []int32) (Answers, float64, error) {
	var sum, count float64
	a, err := t.task.answer(ctx, r, graphs, func(block []int32, outputs []float32) {
		labels := t.Labels(nn.Labels{}, block)
		known := float64(labels.Known())
		sum, count = sum+known*r.members[0].MeanLoss(t.task.Loss(), outputs, labels), count+known
	})
	if err != nil {
		return a, 0, err
	}
	return a, ranks.Total(r.Ranks, sum) / ranks.Total(r.Ranks, count), nil
}
