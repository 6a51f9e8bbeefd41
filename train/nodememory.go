package train

import (
	"context"
	"runtime/debug"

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
	if settings.Batch > 0 && r.opts.Memory == 0 {
		return nil
	}
	sizes := []int{settings.Batch}
	if settings.Batch == 0 {
		sizes[0] = len(r.train)
		for size := largestSample; size >= smallestSample; size /= 2 {
			sizes = append(sizes, min(size, len(r.train)))
		}
	}
	scoring := r.rehearse(func(n *nn.Network) *nn.Batch {
		b := r.graph.Whole().Batch(n, append(r.valid[:len(r.valid):len(r.valid)], r.test...), false)
		nodes.Outputs(n, b)
		return b
	})
	heap, onCard := r.heapBytes(), device.Traits().Bytes
	var needed int
	for _, settings.Batch = range sizes {
		step := r.rehearseStep(device.Traits().Builders)
		host := heap + step.host + 2*scoring.host // the validation's batch, and the test's
		onDevice := max(step.arena, scoring.arena) + step.inputs + scoring.inputs
		onDevice += onDevice/16 + 4*r.network.ScratchFloats()
		needed = max(program+host+onDevice, peakResidentBytes())
		switch {
		case onCard > 0 && onDevice+step.host+scoring.host <= onCard*3/4, onCard == 0 && r.opts.Memory == 0 && needed <= hostBytes()*3/4:
			return nil
		case needed <= r.opts.Memory:
			debug.SetMemoryLimit(min(int64(host), debug.SetMemoryLimit(-1)))
			return nil
		}
	}
	if r.opts.Memory > 0 {
		return TooLittleMemory{r.opts.Memory, needed + needed/20}
	}
	return nil // the estimate has a margin, so the smallest may still run
}

// footprint is the bytes that a pass takes.
type footprint struct{ arena, inputs, host int }

func (r *nodeCourse) rehearse(pass func(*nn.Network) *nn.Batch) footprint {
	device, _ := counting.Device{}.Open(0, r.model.Training.Settings.Precision) // it cannot fail
	b := pass(nn.New(device, r.model.Network, r.model.Weights))
	entryBytes := 20 // in the plan and in its transpose, with room to grow
	if r.model.Network.Model == "gat" {
		entryBytes *= 5
	}
	f := footprint{arena: device.PeakBytes(), inputs: 4 * len(b.Plan.NodeKinds) * backend.Pad(r.graph.Data.Width)}
	for i, level := range b.Plan.Levels {
		if i == 0 || level != b.Plan.Levels[i-1] {
			f.host += entryBytes * len(level.In.Index) / min(i+1, 2) // later levels share the first's plan
		}
	}
	f.host += f.inputs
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
	f := r.rehearse(func(n *nn.Network) *nn.Batch {
		b := n.NewBatch()
		r.seen.Builder(n, fanout, true)(b, order)
		nn.NewLearner(n, r.model.Task.Loss(), 0).Step(b, r.truth.AppendLabels(nil, order.Graphs))
		return b
	})
	if fanout != nil { // other samples reach more nodes, and several are built at once
		return footprint{arena: f.arena * 3 / 2, host: f.host * 3 / 2 * (2*builders + 1)}
	}
	return f
}
