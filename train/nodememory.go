package train

import (
	"cmp"
	"context"
	"iter"
	"runtime/debug"
	"slices"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/counting"
	"github.com/graphfold/graphfold/internal/cache"
	"github.com/graphfold/graphfold/internal/ranks"
	"github.com/graphfold/graphfold/nn"
	"github.com/graphfold/graphfold/nodes"
)

// The training nodes in a step that draws its neighbours.
const largestSample, smallestSample = 1024, 32

// mostWholeBytes is the most that a step of all training nodes takes on the CPU, unless Options.Memory allows more.
const mostWholeBytes = 5e9

// fit takes all training nodes in each step if that fits on every rank, and otherwise as many as do.
func (r *nodeCourse) fit(_ context.Context, device backend.Backend) error {
	if err := r.fitAlone(device); err != nil {
		return err
	}
	batch := &r.model.Training.Settings.Batch
	*batch = slices.Min(ranks.Concat(r.opts.Ranks, []int{*batch}))
	return nil
}

func (r *nodeCourse) fitAlone(device backend.Backend) error {
	r.device = device
	sparse := r.graph.Sparse() // which makes them, before the heap is measured
	traits, scoring, heap := device.Traits(), r.rehearseScoring(), r.heapBytes()
	var needed int
	for step := range r.steps(traits) {
		arena, plans := max(step.arena, scoring.arena)*9/8, step.plan+scoring.plan
		host, onDevice := heap+plans*9/8, arena+step.inputs+scoring.layers+4*r.network.ScratchFloats()
		needed = max(r.programBytes()+host+r.mappedBytes(step.pins || sparse)+onDevice, peakResidentBytes())
		fits := needed <= cmp.Or(r.opts.Memory, r.opts.hostBytes()*3/4)
		if traits.Bytes > 0 {
			fits = onDevice+scoring.inputs+3*plans <= traits.Bytes*3/4
		}
		if r.pins = step.pins; fits {
			if device.Arena().Reserve(arena); r.opts.Memory > 0 {
				debug.SetMemoryLimit(min(int64(host), debug.SetMemoryLimit(-1)))
			}
			return nil
		}
	}
	if r.opts.Memory > 0 {
		return TooLittleMemory{Allowed: r.opts.Memory, Needed: needed + needed/20}
	}
	if r.opts.Container > 0 && traits.Bytes == 0 && needed/2 > r.opts.Container { // which is beyond the margin
		return TooLittleMemory{r.opts.Container, needed, true}
	}
	return nil // the estimate has a margin, so the smallest may still run
}

// steps yields the ways to take a step, the best first. Where the settings leave the batch open, it sets that to suit each.
func (r *nodeCourse) steps(traits backend.Traits) iter.Seq[footprint] {
	settings := &r.model.Training.Settings
	return func(yield func(footprint) bool) {
		sizes := []int{settings.Batch}
		if settings.Batch == 0 {
			settings.Batch, sizes = len(r.train), nil
			if whole, ok := r.wholeStep(traits); ok && !yield(whole) {
				return
			}
			for size := largestSample; size >= smallestSample; size /= 2 {
				if size < len(r.train) {
					sizes = append(sizes, size)
				}
			}
		}
		for _, settings.Batch = range sizes {
			for _, step := range r.rehearseStep(traits.Builders) {
				if !yield(step) {
					return
				}
			}
		}
	}
}

// wholeStep rehearses a step of all training nodes, and reports whether it is small enough to be preferred to samples.
func (r *nodeCourse) wholeStep(traits backend.Traits) (step footprint, ok bool) {
	tooLarge := func(bytes int) bool {
		return len(r.train) > largestSample && bytes > cmp.Or(traits.Bytes, r.opts.Memory, mostWholeBytes)
	}
	if tooLarge(r.leastWholeStep()) { // even its rehearsal would be slow
		return step, false
	}
	step = r.rehearseStep(traits.Builders)[0]
	return step, !tooLarge(step.arena + step.inputs + step.plan)
}

// leastWholeStep counts the training nodes' dense features, and a row of theirs for each hidden layer and for one gradient.
func (r *nodeCourse) leastWholeStep() int {
	c, cell, features := r.model.Network, 4, 4*r.graph.Data.Width
	if r.graph.Sparse() {
		features = 0
	}
	if r.model.Training.Settings.Precision == backend.BF16 {
		cell = 2
	}
	return len(r.train) * (features + cell*min(c.Layers-1, 1)*c.Layers*c.Width)
}

// mappedBytes returns how much of the cache's files may be resident: the edges of two parts, and any features that steps read.
func (r *nodeCourse) mappedBytes(featuresCopied bool) int {
	if r.opts.Memory == 0 { // the system takes such pages back when it needs them
		return 0
	}
	edges := r.graph.Edges
	bytes := cache.Resident + 8*(len(edges.From)+len(edges.Weight))
	if !featuresCopied {
		bytes += 4 * len(r.graph.Data.Features)
	}
	return min(bytes, cache.Mapped())
}

// footprint is the bytes that a pass takes.
type footprint struct {
	arena, inputs, plan int
	layers              int  // of a sweep
	pins                bool // see nodeCourse
}

func (r *nodeCourse) rehearseScoring() footprint {
	g, scored := r.graph, slices.Concat(r.valid, r.test)
	if !g.Swept() {
		return r.rehearse(8, g.Whole(), func(n *nn.Network, whole *nodes.Part) *nn.Batch {
			b := whole.Batch(n, scored, false)
			nodes.Outputs(n, b)
			return b
		})
	}
	const runMatrices = 6
	c, run, entryBytes := r.model.Network, nn.RunOf(g.Data.Count), 16
	if c.Model == "gat" {
		entryBytes = 256 // its scores are padded rows
	}
	return footprint{
		arena:  runMatrices * 4 * run * backend.Pad(max(c.Width, g.Data.Width)),
		plan:   2*entryBytes*len(g.Edges.From)*run/g.Data.Count + 12*len(scored)*c.Outputs + 4*(len(g.Edges.From)+len(g.Edges.Weight)),
		layers: r.network.SweepBytes(g.Data.Count),
	}
}

// rehearse counts so many bytes for each entry of a plan.
func (r *nodeCourse) rehearse(entryBytes int, part *nodes.Part, pass func(*nn.Network, *nodes.Part) *nn.Batch) footprint {
	device, _ := counting.Device{}.Open(0, r.model.Training.Settings.Precision) // it cannot fail
	noFeatures := backend.Matrix{Memory: device.Alloc(0), Rows: len(part.Nodes)}
	network := nn.New(device, r.model.Network, r.model.Weights)
	b := pass(network, part.Pinned(noFeatures))
	f := footprint{arena: device.PeakBytes(), inputs: network.FeatureBytes(b)}
	f.plan = 32*len(b.Plan.NodeKinds) + 8*len(b.Plan.Levels[0].In.Index) + 12*len(b.Graphs)*r.model.Network.Outputs
	for _, level := range slices.Compact(slices.Clone(b.Plan.Levels)) {
		// The levels share one matrix. Each has its own transpose, and in attention about a dozen numbers more for each entry.
		if f.plan += (entryBytes - 8) * len(level.In.Index); r.model.Network.Model == "gat" {
			f.plan += 4 * entryBytes * len(level.In.Index)
		}
	}
	return f
}

// rehearseStep returns the ways to take a step, the fastest first.
func (r *nodeCourse) rehearseStep(builders int) []footprint {
	settings := r.model.Training.Settings
	order, fanout := nn.Order{Graphs: r.train}, []int(nil)
	if settings.Batch < len(r.train) {
		for order = range r.orders(1, uncut) {
			break
		}
		fanout = settings.Fanout
	}
	f := r.rehearse(16, r.seen, func(n *nn.Network, seen *nodes.Part) *nn.Batch {
		b := n.NewBatch()
		seen.Builder(n, fanout, true)(b, order)
		nn.NewLearner(n, r.model.Task.Loss(), 0).Step(b, r.truth.AppendLabels(nil, order.Graphs))
		return b
	})
	if settings.Batch >= len(r.train) {
		return []footprint{f}
	}
	// Other samples reach more nodes, and several are built at once.
	held := func(bytes int) int { return bytes * 3 / 2 * nn.BatchesHeld(builders) }
	fetched := footprint{arena: f.arena * 3 / 2, plan: held(f.plan + f.inputs)}
	if r.graph.Sparse() {
		return []footprint{fetched}
	}
	return []footprint{{arena: fetched.arena, plan: held(f.plan), inputs: 4 * len(r.seen.Nodes) * backend.Pad(r.graph.Data.Width), pins: true}, fetched}
}
