package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"sort"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/counting"
	"github.com/graphfold/graphfold/internal/cache"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

// TooLittleMemory refuses an Options.Memory, or an Options.Container.
type TooLittleMemory struct {
	Allowed, Needed int
	Container       bool
}

func (e TooLittleMemory) Error() string {
	format := "this run needs --memory %dMB, and has %dMB; a smaller batch or width needs less"
	if e.Container {
		format = "this run needs %dMB, and its container allows %dMB; a smaller batch or width needs less, and --memory overrides the limit"
	}
	return fmt.Sprintf(format, (e.Needed+1e6-1)/1e6, e.Allowed/1e6)
}

// programBytes returns what the code and the runtime take. Linux may map nearly all of a freshly linked graphfold.
func (r *run) programBytes() int {
	const program, mpi = 40 << 20, 32 << 20
	if r.opts.Ranks == nil {
		return program
	}
	return program + mpi + 3*4*r.model.Network.Weights() // the gradients' staging, and MPI's own copies
}

// fit gives the activations what the rest of the process leaves of Options.Memory. It
// holds Go's heap to its share too, by a limit that the caller must put back.
func (r graphCourse) fit(ctx context.Context, device backend.Backend) error {
	allowed := r.opts.Memory
	if allowed == 0 {
		if allowed = r.opts.Container; allowed == 0 || device.Traits().Bytes > 0 || r.generousBytes(device) <= allowed {
			return nil
		}
	}
	if from := r.opts.From; from != nil && from.Progress != nil { // its memory serves again, or it would count twice
		r.saver.state.Progress, r.model.Weights = from.Progress, from.Weights
	}
	heaviest := r.heaviestOrders(100) // later epochs will hardly outgrow them
	least, most, scorer, err := r.rehearse(ctx, heaviest)
	if err != nil {
		return err
	}
	debug.FreeOSMemory()
	r.feed.Shrink(heaviest)
	heap, scratch := r.heapBytes(), 0
	runtime.KeepAlive(scorer) // its plans stand in for the real runner's
	for _, order := range heaviest {
		scratch = max(scratch, r.network.ScratchBytes(r.data.Graphs, order.Graphs))
	}
	rest, soFar := r.programBytes()+heap+r.mappedBytes()+device.PeakBytes()+scratch, peakResidentBytes()
	if max(rest+least, soFar) > allowed {
		return TooLittleMemory{allowed, max(rest+least+rest/50, soFar+soFar/5), r.opts.Memory == 0} // both differ a little between runs
	}
	debug.SetMemoryLimit(min(int64(heap), debug.SetMemoryLimit(-1)))
	// A system may refuse to map far more than it has, even if that is never touched.
	r.network.Limit(min(allowed-rest, 4*most+1<<30), math.Inf(1))
	return nil
}

// mappedBytes returns the most of the cache's files that is resident: what cache.Trim allows,
// the pages of a graph or two, and the arrays that are read at random between its calls.
func (r graphCourse) mappedBytes() int {
	if r.opts.Memory == 0 { // a container takes such pages back when it needs them
		return 0
	}
	const inFlight = 32 << 20
	set := r.data.Graphs
	return min(cache.Mapped(), cache.Resident+inFlight+8*(len(set.NodeStart)+len(set.InStart)+len(r.data.Labels.Values))+4*len(set.Descriptors))
}

// generousBytes quickly bounds what the run would take with no limit, which is faster than any run under one.
func (r graphCourse) generousBytes(device backend.Backend) int {
	counter, network, learner := r.understudy()
	fixed, scratch := counter.PeakBytes(), 0
	for batch := range network.NewFeed(r.data.Graphs, r.model.Training.Settings.Fold, true).Batches(slices.Values(r.heaviestOrders(1))) {
		learner.Learn(batch, r.truth.Labels(nn.Labels{}, batch.Graphs))
		scratch = max(scratch, r.network.ScratchBytes(r.data.Graphs, batch.Graphs))
	}
	return r.programBytes() + device.PeakBytes() + 3*(r.heapBytes()+scratch+counter.PeakBytes()-fixed)/2
}

// understudy returns the run's network on a device that only counts.
func (r graphCourse) understudy() (backend.Backend, *nn.Network, *nn.Learner) {
	settings := r.model.Training.Settings
	device, _ := counting.Device{}.Open(0, settings.Precision) // it cannot fail
	network := nn.New(device, r.model.Network, r.model.Weights)
	return device, network, nn.NewLearner(network, r.model.Task.Loss(), settings.Rate)
}

// heaviestOrders returns the batches with the most nodes, edges, and both together, in the first epochs.
func (r graphCourse) heaviestOrders(epochs int) []nn.Order {
	var heaviest [3]nn.Order
	var most [3]int
	seen := 0
	for order := range r.ownOrders(1) {
		nodes, edges := r.data.Graphs.Size(order.Graphs)
		for i, weight := range [...]int{nodes, edges, r.runner.Bytes(order.Graphs)} {
			if weight >= most[i] {
				heaviest[i], most[i] = order, weight
			}
		}
		if seen += order.Size(); seen >= epochs*len(r.train) {
			break
		}
	}
	return slices.CompactFunc(heaviest[:], func(a, b nn.Order) bool { return slices.Equal(a.Graphs, b.Graphs) })
}

// rehearse counts the activations of those steps, unfolded since other batches may fold less, and of the scoring.
// It returns the least memory in which they run, and how much a step keeps if nothing is recomputed.
func (r graphCourse) rehearse(ctx context.Context, heaviest []nn.Order) (least, most int, scorer *model.Runner, err error) {
	device, network, learner := r.understudy()
	fixed := device.PeakBytes()
	scorer = r.newRunner(model.Ensemble{network})
	if _, _, err := r.truth.AnswerWithLoss(ctx, scorer, slices.Concat(r.valid, r.test)); err != nil {
		return 0, 0, nil, err
	}
	scoring := device.PeakBytes() - fixed

	const margin, step = 1.03, 1 << 16
	const mostRepeats = 4 // beyond this a step takes ever longer, for ever less memory
	feed := network.NewFeed(r.data.Graphs, fold.Off, true)
	feed.Shrink(nil)
	for batch := range feed.Batches(slices.Values(heaviest)) {
		labels := r.truth.Labels(nn.Labels{}, batch.Graphs)
		fits := func(steps int) (fits bool) {
			var failure error
			defer func() { fits = !errors.Is(failure, nn.ErrOverBudget) }()
			defer backend.Recover(&failure)
			network.Limit(steps*step, mostRepeats)
			most = max(most, learner.Learn(batch, labels))
			learner.Losses()
			return
		}
		const beyondAnyMachine = math.MaxInt / step / 2
		least = max(least, step*sort.Search(beyondAnyMachine, fits))
	}
	network.Limit(0, 0) // so that it holds on to no plan
	return int(margin*float64(max(least, scoring))) + step, most, scorer, nil
}

// heapBytes returns what Go's heap holds now, what training will add, and room for garbage.
func (r *run) heapBytes() int {
	debug.FreeOSMemory()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	checkpoint, outputs := 3*r.model.Network.Weights(), min(max(len(r.valid), len(r.test))*r.model.Network.Outputs, model.MaxOutputs)
	if len(r.saver.state.Progress.Weights) > 0 {
		checkpoint = 0 // it is there already
	}
	live := int(stats.HeapAlloc) + (4*checkpoint+8*outputs)*r.model.Size()
	return live + live/8 + 12<<20
}
