package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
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

// fit gives the activations what the rest of the process leaves of Options.Memory.
func (r *run) fit(ctx context.Context, device backend.Backend) error {
	if _, onCPU := device.(*cpu.Backend); !onCPU {
		return errors.New("--memory bounds a run on the CPU; on a GPU, a smaller --batch or --precision bf16 takes less")
	}
	heaviest := r.heaviestOrder()
	least, most, err := r.activationBytes(ctx, heaviest)
	if err != nil {
		return err
	}
	rest := r.otherBytes(device, heaviest)
	if rest+least > r.opts.Memory {
		return TooLittleMemory{r.opts.Memory, rest + least + rest/50} // the heap differs a little between runs
	}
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

// activationBytes rehearses a step, unfolded since other batches may fold less, and the scoring.
// It returns the least memory in which they run, and how much they take if nothing is recomputed.
func (r *run) activationBytes(ctx context.Context, heaviest nn.Order) (least, most int, err error) {
	settings := r.model.Training.Settings
	device, err := counting.Device{}.Open(0, settings.Precision)
	if err != nil {
		return 0, 0, err
	}
	network := nn.New(device, r.model.Network, r.model.Weights)
	learner, fixed := nn.NewLearner(network, r.model.Task.Loss(), settings.Rate), device.PeakBytes()
	if _, _, err := r.truth.AnswerWithLoss(ctx, r.newRunner(network), slices.Concat(r.valid, r.test)); err != nil {
		return 0, 0, err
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
	return int(margin*float64(max(least, scoring))) + step, most, nil
}

// otherBytes bounds all that the process will hold beside the activations.
func (r *run) otherBytes(device backend.Backend, heaviest nn.Order) int {
	r.feed.Reserve(heaviest)
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	const (
		program    = 30 << 20 // its code, and the runtime's
		hostCopies = 3        // of the weights, in a checkpoint
		garbage    = 1.25     // at the command's pace of collecting
	)
	heap := int(stats.HeapAlloc) + hostCopies*4*r.model.Network.Weights() + r.runner.ChunkBytes/4
	heap += 8 * min(max(len(r.valid), len(r.test))*r.model.Network.Outputs, model.MaxOutputs)
	return program + int(garbage*float64(heap)) + device.PeakBytes() + r.network.ScratchBytes(r.data.Graphs, heaviest.Graphs)
}
