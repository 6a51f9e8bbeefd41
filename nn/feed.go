package nn

import (
	"iter"
	"slices"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
)

// Order asks for a batch.
type Order struct {
	Graphs []int32 // or in a network for nodes, those
	Seed   uint64  // of random folding, or of the neighbours drawn
	Masks  uint64  // the seed of dropout
	// Others counts the graphs of the step that other ranks take. A rank that is
	// left none is Idle: it goes through the step with a stand-in, and learns nothing from that.
	Others int
	Idle   bool
}

// Size returns the number of graphs in the step, on all ranks.
func (o Order) Size() int {
	if o.Idle {
		return o.Others
	}
	return o.Others + len(o.Graphs)
}

// Batch is some graphs, ready for a network.
type Batch struct {
	Order
	Plan fold.Plan
	// Tables holds the rows that a plan's Stored reads: a matrix for each of Config.MessageWidths.
	// A step of a Learner sets the gradients of those that have a Grad.
	Tables       []Table
	features     features // in a network for nodes
	nodes, edges encoded
	descriptors  []float32 // graphs × Config.Descriptors, standardised
	sizes        sizes
	levels       []entryWiring // one for each distinct level
	everyGraph   graph.Sparse  // graphs × 1, all ones
	wiring       backend.Wiring
	built        chan error
}

// Feed turns orders into batches, building the next ones while one is in use.
type Feed struct {
	builders chan Builder // those at rest
	batches  []*Batch     // a ring
}

// Builder makes a batch ready for a network's passes.
type Builder func(*Batch, Order)

// NewFeed returns a feed of a set's graphs, for training or for inference. Each graph that it is
// given must have a node, only categories that the network knows, and its descriptors.
func (n *Network) NewFeed(set *graph.Set, mode fold.Mode, training bool) *Feed {
	c, needs := n.config, n.Needs()
	needs.NodeDropout = training && c.NodeDropout && c.Dropout > 0
	return n.NewFeedFrom(func() Builder {
		builder := &fold.Builder{Set: set, Mode: mode, Needs: needs}
		return func(b *Batch, order Order) {
			builder.Build(&b.Plan, order.Graphs, order.Seed)
			c.Nodes.encode(&b.nodes, &set.NodeFeatures, b.Plan.NodeKinds, false)
			c.Edges.encode(&b.edges, &set.EdgeFeatures, b.Plan.EdgeKinds, needs.Loops != fold.NoLoops)
			b.descriptors = c.Descriptors.appendDescriptors(b.descriptors[:0], set, order.Graphs)
			if c.Pooling == BothPooling {
				b.sizes.measure(set, order.Graphs)
			}
			b.wiring.Prepare(n.connections(b, training))
		}
	})
}

// NewFeedFrom returns a feed with as many builders as the device asks for.
func (n *Network) NewFeedFrom(newBuilder func() Builder) *Feed {
	builders := n.device.Traits().Builders
	f := &Feed{builders: make(chan Builder, builders)}
	for range builders {
		f.builders <- newBuilder()
	}
	for range BatchesHeld(builders) {
		f.batches = append(f.batches, n.NewBatch())
	}
	return f
}

// BatchesHeld returns the size of a feed's ring. Builders end in any order, and the spare batches keep a slow one from stopping the rest.
func BatchesHeld(builders int) int { return builders + 1 + builders/4 }

// NewBatch returns an empty batch.
func (n *Network) NewBatch() *Batch {
	b := &Batch{wiring: n.device.NewWiring(), built: make(chan error, 1)}
	if n.config.Form == ForNodes {
		b.features.picking = n.device.NewWiring() // here, since builders may not call the device
	}
	return b
}

// Batches yields a batch for each order, in turn. A batch is valid until the next is asked for.
func (f *Feed) Batches(orders iter.Seq[Order]) iter.Seq[*Batch] {
	return func(yield func(*Batch) bool) {
		var started, taken int
		next := func() (*Batch, error) {
			b := f.batches[taken%len(f.batches)]
			taken++
			return b, <-b.built
		}
		defer func() {
			for taken < started {
				_, _ = next() // nobody wants it
			}
		}()
		deliver := func() bool {
			b, err := next()
			if err != nil {
				panic(backend.Failure{Err: err})
			}
			return yield(b)
		}
		for order := range orders {
			b := f.batches[started%len(f.batches)]
			go func() { b.built <- f.build(b, order) }()
			if started++; started-taken == len(f.batches) && !deliver() {
				return
			}
		}
		for taken < started && deliver() {
		}
	}
}

// Shrink makes f hold one batch at a time, and has it take now the memory that the orders need.
func (f *Feed) Shrink(orders []Order) {
	f.batches = f.batches[:1]
	for range f.Batches(slices.Values(orders)) {
	}
}

func (f *Feed) build(b *Batch, order Order) (err error) {
	if b.Seed == order.Seed && b.Masks == order.Masks && slices.Equal(b.Graphs, order.Graphs) { // as validation's are, after each epoch
		return nil
	}
	builder := <-f.builders
	defer func() { f.builders <- builder }()
	defer backend.Recover(&err)
	b.Graphs = b.Graphs[:0]
	builder(b, order)
	order.Graphs = append(b.Graphs[:0], order.Graphs...)
	b.Order = order
	return nil
}

// connections lists what the network's pass over b will read.
func (n *Network) connections(b *Batch, training bool) backend.Connections {
	c := backend.Connections{Backward: training, Counts: [][]float32{b.Plan.InputCount, b.Plan.EdgeCount}}
	n.config.Pooling.wire(b, &c)
	c.Add(b.Plan.Input)
	if !b.nodes.dense {
		c.Add(&b.nodes.sparse)
	}
	if n.config.Edges.Columns() > 0 && !b.edges.dense {
		c.Add(&b.edges.sparse)
	}
	levels := b.Plan.DistinctLevels()
	b.levels = slices.Grow(b.levels[:0], len(levels))[:len(levels)]
	for i, level := range levels {
		c.Counts = append(c.Counts, level.Count)
		n.layers[0].conv.wire(stage{Batch: b, Level: level, entryWiring: &b.levels[i]}, &c)
		if n.config.Residual {
			c.Add(&level.Self)
		}
	}
	if n.virtual != nil {
		n.virtual.wire(b, &c)
	}
	return c
}
