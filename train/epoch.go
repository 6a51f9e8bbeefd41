package train

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

// run is a problem on a device.
type run struct {
	*problem
	opts     Options
	network  *nn.Network
	learner  *nn.Learner
	feed     *nn.Feed
	runner   *model.Runner
	progress model.Progress // the host's copy, as of the last epoch
	saver    saver

	trained int
	elapsed time.Duration
}

func newRun(device backend.Backend, p *problem, opts Options) *run {
	config, settings := p.model.Network, p.model.Training.Settings
	r := &run{problem: p, opts: opts, progress: model.Progress{Weights: nn.Weights{}}}
	r.network = nn.New(device, config, p.model.Weights)
	r.learner = nn.NewLearner(r.network, p.model.Task.Loss(), settings.Rate)
	if opts.From != nil && opts.From.Progress != nil {
		r.network.SetWeights(opts.From.Progress.Weights)
		r.learner.SetState(opts.From.Progress.Adam)
	}
	r.feed = nn.NewFeed(config, p.data.Graphs, settings.Fold, true)
	scoring := fold.Exact
	if settings.Fold == fold.Off {
		scoring = fold.Off
	}
	r.runner = model.NewRunner(r.network, config, p.data.Graphs, scoring)
	return r
}

// learn passes once over the training graphs. All that is random in it follows
// from the seed and the epoch's number, so a resumed run repeats an unbroken one.
func (r *run) learn(ctx context.Context, number int) (model.Epoch, error) {
	settings, epoch := r.model.Training.Settings, model.Epoch{Number: number}
	rng, order := rand.New(rand.NewPCG(settings.Seed, uint64(number))), slices.Clone(r.train)
	rng.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })

	var labels []float32
	var done, rows, nodes int
	for _, batch := range r.feed.Batches(evenBatches(order, settings.Batch), rng.Uint64()) {
		if err := ctx.Err(); err != nil {
			return epoch, err
		}
		labels = r.truth.AppendLabels(labels[:0], batch.Graphs)
		loss, bytes := r.learner.Step(batch, labels, rng.Uint64())
		if !model.Number(loss).Defined() {
			return epoch, diverged(number, "the loss")
		}
		epoch.Loss += loss * float64(len(batch.Graphs)) / float64(len(order))
		epoch.ActivationBytes = max(epoch.ActivationBytes, bytes)
		done, rows, nodes = done+len(batch.Graphs), rows+batch.Plan.Rows(), nodes+batch.Plan.Nodes
		if r.opts.OnStep != nil {
			r.opts.OnStep(number, done, len(order))
		}
	}
	epoch.RowsRatio = float64(rows) / float64(nodes*settings.Layers)
	// Scoring should fit in the memory that training has already taken.
	r.runner.ChunkBytes = max(epoch.ActivationBytes, 16<<20)
	return epoch, nil
}

// evenBatches cuts graphs into the fewest batches of at most size, all nearly
// equal. A last batch of a few graphs would upset the running statistics.
func evenBatches(graphs []int32, size int) [][]int32 {
	batches := make([][]int32, (len(graphs)-1)/size+1)
	for i := range batches {
		batches[i] = graphs[i*len(graphs)/len(batches) : (i+1)*len(graphs)/len(batches)]
	}
	return batches
}

func (r *run) validate(ctx context.Context, epoch *model.Epoch) error {
	epoch.Valid, epoch.ValidLoss = model.Undefined(), model.Undefined()
	if len(r.valid) == 0 {
		return nil
	}
	outputs, _, err := r.runner.Outputs(ctx, r.valid)
	if err != nil {
		return err
	}
	if err := model.Overflow(r.data, r.valid, outputs); err != nil {
		return fmt.Errorf("%w in the validation of epoch %d, through the learning rate or the data: %w", ErrDiverged, epoch.Number, err)
	}
	epoch.Valid = model.Number(r.truth.Score(outputs, r.valid).Mean)
	epoch.ValidLoss = model.Number(r.network.MeanLoss(r.model.Task.Loss(), outputs, r.truth.AppendLabels(nil, r.valid)))
	return nil
}

// keep adds a sound epoch to the history, takes its weights if it is the best, and starts its checkpoint.
func (r *run) keep(epoch model.Epoch) (best bool, err error) {
	if err := r.saver.wait(); err != nil { // it is reading what is about to change
		return false, err
	}
	r.network.CopyWeights(r.progress.Weights)
	r.learner.CopyState(&r.progress.Adam)
	if !r.progress.Weights.Finite() || !r.progress.Adam.Second.Finite() {
		return false, diverged(epoch.Number, "a weight or its gradient")
	}
	record := &r.model.Training
	if best = record.BestEpoch == 0 || improves(r.model.Task.Metric, epoch, record.History[record.BestEpoch-1]); best {
		record.BestEpoch = epoch.Number
		r.model.Weights.CopyFrom(r.progress.Weights)
	}
	record.History = append(record.History, epoch)
	if r.opts.Checkpoint != "" {
		r.saver.start(model.Checkpoint{Model: r.model, Progress: &r.progress}, r.opts.Checkpoint)
	}
	return best, nil
}

// improves goes by the metric, then by the loss where that ties or is undefined.
// With no validation graphs, the later epoch wins.
func improves(name metric.Name, epoch, best model.Epoch) bool {
	if a, b := float64(epoch.Valid), float64(best.Valid); name.Better(a, b) || name.Better(b, a) {
		return name.Better(a, b)
	}
	return !best.ValidLoss.Defined() || epoch.ValidLoss < best.ValidLoss
}
