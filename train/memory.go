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
	"github.com/graphfold/graphfold/internal/backend/cpu"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

// TooLittleMemory refuses an Options.Memory.
type TooLittleMemory struct{ Allowed, Needed int }

func (e TooLittleMemory) Error() string {
	return fmt.Sprintf("this run needs --memory %dMB, and has %dMB; a smaller batch or width needs less", (e.Needed+1e6-1)/1e6, e.Allowed/1e6)
}

// fit gives the activations what the rest of the process leaves of Options.Memory. It
// holds Go's heap to its share too, by a limit that the caller must put back.
func (r *run) fit(ctx context.Context, device backend.Backend) error {
	if _, onCPU := device.(*cpu.Backend); !onCPU {
		return errors.New("--memory bounds a run on the CPU; on a GPU, a smaller --batch or --precision bf16 takes less")
	}
	heaviest := r.heaviestOrder()
	least, most, scorer, err := r.rehearse(ctx, heaviest)
	if err != nil {
		return err
	}
	debug.FreeOSMemory()
	r.feed.Shrink(heaviest)
	heap := r.heapBytes()
	runtime.KeepAlive(scorer) // its plans stand in for the real runner's
	const program = 24 << 20
	rest := program + heap + device.PeakBytes() + r.network.ScratchBytes(r.data.Graphs, heaviest.Graphs)
	if rest+least > r.opts.Memory {
		return TooLittleMemory{r.opts.Memory, rest + least + rest/50} // the heap differs a little between runs
	}
	debug.SetMemoryLimit(min(int64(heap), debug.SetMemoryLimit(-1)))
	r.network.Limit(min(r.opts.Memory-rest, 2*most), math.Inf(1))
	return nil
}

// heaviestOrder looks at the first hundred epochs, whose batches the later ones will hardly outgrow.
func (r *run) heaviestOrder() (heaviest nn.Order) {
	most, seen := 0, 0
	for order := range r.orders(1) {
		if bytes := r.runner.Bytes(order.Graphs); bytes > most {
			heaviest, most = order, bytes
		}
		if seen += len(order.Graphs); seen >= 100*len(r.train) {
			break
		}
	}
	return heaviest
}

// rehearse counts the activations of a step, unfolded since other batches may fold less, and of the scoring.
// It returns the least memory in which they run, and how much they take if nothing is recomputed.
func (r *run) rehearse(ctx context.Context, heaviest nn.Order) (least, most int, scorer *model.Runner, err error) {
	settings := r.model.Training.Settings
	device, err := counting.Device{}.Open(0, settings.Precision)
	if err != nil {
		return 0, 0, nil, err
	}
	network := nn.New(device, r.model.Network, r.model.Weights)
	learner, fixed := nn.NewLearner(network, r.model.Task.Loss(), settings.Rate), device.PeakBytes()
	scorer = r.newRunner(network)
	if _, _, err := r.truth.AnswerWithLoss(ctx, scorer, slices.Concat(r.valid, r.test)); err != nil {
		return 0, 0, nil, err
	}
	scoring := device.PeakBytes() - fixed

	const margin, step = 1.03, 1 << 16
	const mostRepeats = 4 // beyond this a step takes ever longer, for ever less memory
	labels := r.truth.AppendLabels(nil, heaviest.Graphs)
	for batch := range network.NewFeed(r.data.Graphs, fold.Off, true).Batches(slices.Values([]nn.Order{heaviest})) {
		fits := func() (fits bool) {
			var failure error
			defer func() { fits = !errors.Is(failure, nn.ErrOverBudget) }()
			defer backend.Recover(&failure)
			learner.Step(batch, labels)
			learner.Losses()
			return
		}
		fits()
		most = device.PeakBytes() - fixed + step
		least = step * sort.Search(most/step, func(steps int) bool {
			network.Limit(steps*step, mostRepeats)
			return fits()
		})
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
	live := int(stats.HeapAlloc) + 4*checkpoint + 8*outputs
	return live + live/8 + 12<<20
}
