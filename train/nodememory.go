package train

import (
	"cmp"
	"context"
	"runtime/debug"
	"slices"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/counting"
	"github.com/graphfold/graphfold/nn"
	"github.com/graphfold/graphfold/nodes"
)

// The training nodes in a step that draws its neighbours.
const largestSample, smallestSample = 1024, 32

// fit takes all training nodes in each step if that fits, and otherwise as many as do.
func (r *nodeCourse) fit(_ context.Context, device backend.Backend) error {
	settings := &r.model.Training.Settings
	sizes := []int{settings.Batch}
	if settings.Batch == 0 {
		sizes[0] = len(r.train)
		for size := largestSample; size >= smallestSample; size /= 2 {
			sizes = append(sizes, min(size, len(r.train)))
		}
	}
	scoring := r.rehearse(8, func(n *nn.Network) *nn.Batch {
		b := r.graph.Whole().Batch(n, slices.Concat(r.valid, r.test), false)
		nodes.Outputs(n, b)
		return b
	})
	heap, traits := r.heapBytes(), device.Traits()
	r.onCard = traits.Bytes > 0
	var needed int
	for _, settings.Batch = range sizes {
		step := r.rehearseStep(traits.Builders)
		arena, plans := max(step.arena, scoring.arena)*9/8, step.plan+scoring.plan
		host, onDevice := heap+plans*9/8, arena+step.inputs+4*r.network.ScratchFloats()
		needed = max(r.programBytes()+host+onDevice, peakResidentBytes())
		fits := needed <= cmp.Or(r.opts.Memory, r.opts.hostBytes()*3/4)
		if r.onCard {
			fits = onDevice+scoring.inputs+3*plans <= traits.Bytes*3/4
		}
		if !fits {
			continue
		}
		if device.Arena().Reserve(arena); r.opts.Memory > 0 {
			debug.SetMemoryLimit(min(int64(host), debug.SetMemoryLimit(-1)))
		}
		return nil
	}
	if r.opts.Memory > 0 {
		return TooLittleMemory{Allowed: r.opts.Memory, Needed: needed + needed/20}
	}
	if r.opts.Container > 0 && !r.onCard && needed/2 > r.opts.Container { // which is beyond the margin
		return TooLittleMemory{r.opts.Container, needed, true}
	}
	return nil // the estimate has a margin, so the smallest may still run
}

// footprint is the bytes that a pass takes.
type footprint struct{ arena, inputs, plan int }

// rehearse counts so many bytes for each entry of a plan.
func (r *nodeCourse) rehearse(entryBytes int, pass func(*nn.Network) *nn.Batch) footprint {
	device, _ := counting.Device{}.Open(0, r.model.Training.Settings.Precision) // it cannot fail
	b := pass(nn.New(device, r.model.Network, r.model.Weights))
	f := footprint{arena: device.PeakBytes(), inputs: 4 * len(b.Plan.NodeKinds) * backend.Pad(r.graph.Data.Width)}
	f.plan = 32*len(b.Plan.NodeKinds) + 8*len(b.Plan.Levels[0].In.Index) + 12*len(b.Graphs)*r.model.Network.Outputs
	for _, level := range slices.Compact(slices.Clone(b.Plan.Levels)) {
		// The levels share one matrix. Each has its own transpose, and in attention three more matrices.
		if f.plan += (entryBytes - 8) * len(level.In.Index); r.model.Network.Model == "gat" {
			f.plan += 6 * entryBytes * len(level.In.Index)
		}
	}
	return f
}

func (r *nodeCourse) rehearseStep(builders int) footprint {
	settings := r.model.Training.Settings
	order, fanout := nn.Order{Graphs: r.train}, []int(nil)
	if settings.Batch < len(r.train) {
		for order = range r.orders(1, func(batch []int32) [][]int32 { return [][]int32{batch} }) {
			break
		}
		fanout = settings.Fanout
	}
	f := r.rehearse(16, func(n *nn.Network) *nn.Batch {
		b := n.NewBatch()
		r.seen.Builder(n, fanout, true)(b, order)
		nn.NewLearner(n, r.model.Task.Loss(), 0).Step(b, r.truth.AppendLabels(nil, order.Graphs))
		return b
	})
	if fanout != nil { // other samples reach more nodes, and several are built at once
		return footprint{arena: f.arena * 3 / 2, plan: (f.plan + f.inputs) * 3 / 2 * (builders + 1 + builders/4)}
	}
	return f
}
