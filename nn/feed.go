package nn

import (
	"iter"
	"sync"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
)

// Batch is some graphs, ready for a network.
type Batch struct {
	Graphs       []int32
	Plan         fold.Plan
	nodes, edges encoded
}

// Feed turns lists of a set's graphs into batches, building the next while one is in use.
type Feed struct {
	config   Config
	training bool
	builder  fold.Builder
	batches  [2]Batch
}

// NewFeed returns a feed for training or for inference. Each graph that it is
// given must have a node, and only categories that c knows.
func NewFeed(c Config, set *graph.Set, mode fold.Mode, training bool) *Feed {
	return &Feed{config: c, training: training, builder: fold.Builder{
		Set: set, Mode: mode, Layers: c.Layers, NodeDropout: training && c.NodeDropout && c.Dropout > 0,
	}}
}

// Batches yields a batch for each list, in order. A batch is valid until the next is asked for.
func (f *Feed) Batches(lists [][]int32, seed uint64) iter.Seq2[int, *Batch] {
	return func(yield func(int, *Batch) bool) {
		var building sync.WaitGroup
		defer building.Wait()
		build := func(i int) { f.build(&f.batches[i%2], lists[i], seed+uint64(i)) }
		for i := range lists {
			if i == 0 {
				build(0)
			}
			building.Wait()
			if i+1 < len(lists) {
				building.Go(func() { build(i + 1) })
			}
			if !yield(i, &f.batches[i%2]) {
				return
			}
		}
	}
}

func (f *Feed) build(b *Batch, graphs []int32, seed uint64) {
	set := f.builder.Set
	b.Graphs = graphs
	f.builder.Build(&b.Plan, graphs, seed)
	f.config.Nodes.encode(&b.nodes, &set.NodeFeatures, b.Plan.NodeKinds)
	f.config.Edges.encode(&b.edges, &set.EdgeFeatures, b.Plan.EdgeKinds)
	if f.training {
		b.Plan.Transpose()
	}
}
