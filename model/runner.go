package model

import (
	"context"
	"slices"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/nn"
)

// Runner computes a network's outputs for graphs of one set. The more graphs
// are folded together the fewer rows each takes, so it works in large chunks.
type Runner struct {
	// ChunkBytes bounds what a chunk's activations would take if nothing folded.
	ChunkBytes int
	// OnChunk, if set, is told how many graphs are done.
	OnChunk func(done, total int)

	network *nn.Network
	config  nn.Config
	set     *graph.Set
	feed    *nn.Feed
}

// DefaultChunkBytes is the ChunkBytes of a new Runner.
const DefaultChunkBytes = 32 << 20

// NewRunner returns a runner for the set's graphs.
func NewRunner(network *nn.Network, set *graph.Set, mode fold.Mode) *Runner {
	return &Runner{ChunkBytes: DefaultChunkBytes, network: network, config: network.Config(), set: set, feed: network.NewFeed(set, mode, false)}
}

// Outputs returns graphs × outputs, and the share of rows that folding left.
func (r *Runner) Outputs(ctx context.Context, graphs []int32) (outputs []float32, rowsRatio float64, err error) {
	outputs = make([]float32, len(graphs)*r.config.Outputs)
	var done, rows, nodes int
	for batch := range r.feed.Batches(slices.Values(r.chunks(graphs))) {
		if err := ctx.Err(); err != nil {
			return nil, 0, err
		}
		r.network.Infer(outputs[done*r.config.Outputs:], batch)
		done, rows, nodes = done+len(batch.Graphs), rows+batch.Plan.Rows(), nodes+batch.Plan.Nodes
		if r.OnChunk != nil {
			r.OnChunk(done, len(graphs))
		}
	}
	return outputs, float64(rows) / float64(max(nodes*r.config.Layers, 1)), nil
}

// Bytes estimates what graphs take in a chunk if nothing folds.
func (r *Runner) Bytes(graphs []int32) int {
	// A node has a row in one layer's input and a double one inside the next. An edge
	// has an entry in each plan, and a row if its features are too varied to be shared.
	const planEntryBytes = 32
	perNode, perEdge := 3*4*r.config.Width+planEntryBytes*r.config.Layers, planEntryBytes*r.config.Layers/2
	if len(r.config.Edges.Mean) > 0 {
		perEdge += 4 * r.config.Width
	}
	nodes, edges := r.set.Size(graphs)
	return perNode*nodes + perEdge*edges
}

func (r *Runner) chunks(graphs []int32) (chunks []nn.Order) {
	first, bytes := 0, 0
	for i := range graphs {
		size := r.Bytes(graphs[i : i+1])
		if bytes+size > r.ChunkBytes && i > first {
			chunks, first, bytes = append(chunks, nn.Order{Graphs: graphs[first:i]}), i, 0
		}
		bytes += size
	}
	if first < len(graphs) {
		chunks = append(chunks, nn.Order{Graphs: graphs[first:]})
	}
	return chunks
}
