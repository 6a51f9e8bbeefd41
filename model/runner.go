package model

import (
	"context"
	"slices"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/nn"
)

// Runner computes a model's outputs for graphs of one set. The more graphs
// are folded together the fewer rows each takes, so it works in large chunks.
type Runner struct {
	// ChunkBytes bounds what a chunk's activations would take if nothing folded.
	ChunkBytes int
	// OnChunk, if set, is told how many graphs are done.
	OnChunk func(done, total int)
	// Ranks share out the graphs of each call, and all get every answer.
	Ranks Ranks

	members Ensemble
	config  nn.Config
	set     *graph.Set
	feed    *nn.Feed
	moves   uint64

	vectors, eachClass bool // see RunOptions
}

const defaultChunkBytes = 32 << 20

// NewRunner returns a runner for the set's graphs.
func NewRunner(members Ensemble, set *graph.Set, mode fold.Mode) *Runner {
	return &Runner{ChunkBytes: defaultChunkBytes, members: members, config: members[0].Config(), set: set, feed: members[0].NewFeed(set, mode, false)}
}

// moveTo overwrites the runner's set. The feed keeps the plan of an order that comes again, so orders change their seed.
func (r *Runner) moveTo(set *graph.Set) { *r.set, r.moves = *set, r.moves+1 }

// outputs is what the networks make of some graphs.
type outputs struct {
	byMember  [][]float32 // graphs × outputs
	vectors   []float32   // graphs × members × the vector's width
	rowsRatio float64     // the share of rows that folding left
}

func (r *Runner) run(ctx context.Context, graphs []int32) (out outputs, err error) {
	for range r.members {
		out.byMember = append(out.byMember, make([]float32, len(graphs)*r.config.Outputs))
	}
	width := r.config.VectorWidth()
	if r.vectors {
		out.vectors = make([]float32, len(graphs)*len(r.members)*width)
	}
	var done, rows, nodes int
	for batch := range r.feed.Batches(slices.Values(r.chunks(graphs))) {
		if err := ctx.Err(); err != nil {
			return out, err
		}
		for member, network := range r.members {
			dst := out.byMember[member][done*r.config.Outputs:]
			if !r.vectors {
				network.Infer(dst, batch)
				continue
			}
			vectors := make([]float32, len(batch.Graphs)*width)
			network.InferWithVectors(dst, vectors, batch)
			for i := range batch.Graphs {
				copy(rowOf(out.vectors, width, (done+i)*len(r.members)+member), rowOf(vectors, width, i))
			}
		}
		done, rows, nodes = done+len(batch.Graphs), rows+batch.Plan.Rows(), nodes+batch.Plan.Nodes
		if r.OnChunk != nil {
			r.OnChunk(done, len(graphs))
		}
	}
	out.rowsRatio = float64(rows) / float64(max(nodes*r.config.Layers, 1))
	return out, nil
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
			chunks, first, bytes = append(chunks, nn.Order{Graphs: graphs[first:i], Seed: r.moves}), i, 0
		}
		bytes += size
	}
	if first < len(graphs) {
		chunks = append(chunks, nn.Order{Graphs: graphs[first:], Seed: r.moves})
	}
	return chunks
}
