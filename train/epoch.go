package train

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/ranks"
	"github.com/graphfold/graphfold/metric"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

// run is a problem on a device.
type run struct {
	*problem
	course
	opts     Options
	members  model.Ensemble
	network  *nn.Network // the first of them
	learners learners
	saver    saver

	trained int
	elapsed time.Duration
}

// course is all that differs between many graphs and the nodes of one.
type course interface {
	// fit settles how the run is to stay within its memory.
	fit(ctx context.Context, device backend.Backend) error
	// batches yields those of every epoch from the given one.
	batches(firstEpoch int) iter.Seq[*nn.Batch]
	answerValid(ctx context.Context) (answers model.Answers, loss float64, err error)
	answerTest(ctx context.Context) (model.Answers, error)
	overflow(model.Answers) error
}

func newRun(device backend.Backend, p *problem, opts Options) *run {
	r := &run{problem: p, opts: opts, saver: saver{ranks: opts.Ranks, ending: make(chan struct{})}}
	if opts.Ranks.Leads() {
		r.saver.path = opts.Checkpoint
	}
	r.saver.state = model.Checkpoint{Model: p.model, Progress: &model.Progress{Weights: nn.Weights{}}}
	r.members = p.model.On(device)
	r.network, r.learners = r.members[0], newLearners(r.members, p.model, opts.Ranks)
	if opts.From != nil && opts.From.Progress != nil {
		r.members.SetWeights(opts.From.Progress.Weights)
		r.learners.setState(opts.From.Progress.Adam)
	}
	return r
}

// learn passes once over the training graphs or nodes.
func (r *run) learn(ctx context.Context, number int, batches func() (*nn.Batch, bool)) (model.Epoch, error) {
	epoch, total := model.Epoch{Number: number}, len(r.train)
	rate := r.model.Training.Settings.RateIn(number)
	var labels nn.Labels
	var unread []int // the sizes of the batches whose losses are still on the device
	var done, rows, nodes int
	for done < total {
		if err := ctx.Err(); err != nil {
			return epoch, err
		}
		batch, _ := batches()
		labels = r.truth.Labels(labels, batch.Graphs)
		epoch.ActivationBytes = max(epoch.ActivationBytes, r.learners.learn(batch, labels, rate))
		if done += batch.Size(); !batch.Idle {
			rows, nodes = rows+batch.Plan.Rows(), nodes+batch.Plan.Nodes
		}
		if unread = append(unread, batch.Size()); len(unread) == nn.MaxUnreadSteps || done == total {
			for i, loss := range r.learners.losses() {
				epoch.Loss += float64(loss) * float64(unread[i]) / float64(total)
			}
			if unread = unread[:0]; !model.Number(epoch.Loss).Defined() {
				return epoch, diverged(number, "the loss")
			}
		}
		if r.opts.OnStep != nil {
			r.opts.OnStep(number, done, total)
		}
	}
	rows, nodes = ranks.Total(r.opts.Ranks, rows), ranks.Total(r.opts.Ranks, nodes)
	epoch.RowsRatio = float64(rows) / float64(nodes*r.model.Network.Layers)
	return epoch, nil
}

func (r *run) validate(ctx context.Context, epoch *model.Epoch) error {
	epoch.Valid, epoch.ValidLoss = model.Undefined(), model.Undefined()
	if len(r.valid) == 0 {
		return nil
	}
	answers, loss, err := r.answerValid(ctx)
	if err != nil {
		return err
	}
	if err := r.overflow(answers); err != nil {
		return fmt.Errorf("%w in the validation of epoch %d, through the learning rate or the data: %w", ErrDiverged, epoch.Number, err)
	}
	// Ranks on other processors might round otherwise, and then stop at another epoch.
	scores := ranks.Leaders(r.opts.Ranks, []float64{r.truth.Score(answers).Mean, loss})
	epoch.Valid, epoch.ValidLoss = model.Number(scores[0]), model.Number(scores[1])
	return nil
}

// keep adds a sound epoch to the history, takes its weights if it is the best, and has it saved.
func (r *run) keep(epoch model.Epoch) (best bool, err error) {
	err = r.saver.update(func(progress *model.Progress) error {
		r.members.CopyWeights(progress.Weights)
		r.learners.copyState(&progress.Adam)
		if !progress.Weights.Finite() || !progress.Adam.Second.Finite() {
			return diverged(epoch.Number, "a weight or its gradient")
		}
		record := &r.model.Training
		if best = record.BestEpoch == 0 || improves(r.model, epoch, record.History[record.BestEpoch-1]); best {
			record.BestEpoch = epoch.Number
			r.model.Weights.CopyFrom(progress.Weights)
		}
		record.History = append(record.History, epoch)
		return nil
	})
	return best, err
}

// improves goes by the metric, then by the loss where that ties or is undefined.
// With no validation graphs, the later epoch wins.
func improves(m *model.Model, epoch, best model.Epoch) bool {
	// A table's targets have units of their own, and the largest would rule a mean of errors. The loss is standardised.
	name := m.Task.Metric
	mixesUnits := m.Molecules != nil && len(m.Task.Targets) > 1 && (name == metric.RMSE || name == metric.MAE)
	if a, b := float64(epoch.Valid), float64(best.Valid); !mixesUnits && (name.Better(a, b) || name.Better(b, a)) {
		return name.Better(a, b)
	}
	return !best.ValidLoss.Defined() || epoch.ValidLoss < best.ValidLoss
}
