// Package train fits a model to a dataset, with early stopping and checkpoints.
package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime/debug"
	"time"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/backend/counting"
	"github.com/graphfold/graphfold/internal/cache"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/molecules"
)

// Options holds what affects a run but not its settings. The zero value works.
type Options struct {
	Threads    int          // 0 means all cores
	Device     model.Device // nil is the CPU
	Ranks      model.Ranks  // they share each batch, and all end with the same model
	Checkpoint string       // a file to keep the run's state in; optional
	// Memory, if it is not 0, bounds the process's resident bytes on the CPU. The run recomputes
	// activations, or takes fewer nodes in a step, to stay under it, or fails at the start with a TooLittleMemory.
	// It sets Go's own memory limit meanwhile, counts on having the process to itself, and overwrites From.
	Memory int
	// Container, if it is not 0, is the memory at which the system would kill the process. Where Memory is 0, a run
	// that might come near it takes it for its Memory. Any other is left alone.
	Container int
	// From is a checkpoint to go on from. Its data and settings must be this
	// run's, apart from Epochs, Patience and Precision. A finished model is only scored again.
	From *model.Checkpoint
	// Init is the model that Settings.Init names, for RunMolecules to fine-tune.
	Init *model.Model
	// LeastSteps has RunMolecules raise Settings.Epochs, if those would give a small table fewer steps. It does not change a resumed run.
	LeastSteps int
	// Strict has the package graphfold refuse a file with a molecule that cannot be read.
	Strict bool

	OnStart func(Start)
	OnStep  func(epoch, done, total int) // counts the epoch's training graphs
	OnEpoch func(Report)
	OnFold  func(number, of int) // the steps and epochs that follow are a fold's
}

// Start describes a run that is about to begin.
type Start struct {
	Model              *model.Model // its History holds the epochs already done
	Device             string
	Train, Valid, Test int              // graphs or nodes
	LeftOut            int              // graphs of the split with no nodes or no labels
	Notes              []string         // what the reader chose
	Skipped            []molecules.Skip // the rows of a file of molecules that are not used
	Unlabelled         []int            // the lines of those with no label
}

// Report describes an epoch that has just ended.
type Report struct {
	model.Epoch
	Best            bool
	GraphsPerSecond float64
}

// Result is a trained model and its scores.
type Result struct {
	Model               *model.Model
	Valid, Test         model.Number // at the best epoch
	ValidPart, TestPart model.Part   // the same in full, for molecules
	Skipped             []molecules.Skip
	TestError           error // why the test graphs could not be scored, or nil
	// GraphsPerSecond counts this run's training steps, with the building of their plans.
	GraphsPerSecond model.Number
	RowsRatio       float64
	ActivationBytes int
	PeakBytes       int // the most that weights, activations and scratch took on the device
}

var (
	// ErrDiverged marks a run that was stopped because its numbers were no longer finite.
	ErrDiverged = errors.New("training diverged")
	// ErrCannotResume marks an Options.From that does not fit the run.
	ErrCannotResume = errors.New("cannot resume")
)

// Run trains a model. If it diverges after a good epoch, or a checkpoint cannot be written
// while epochs remain, it returns the best model so far together with the error.
func Run(ctx context.Context, data *dataset.Dataset, settings model.Settings, opts Options) (*Result, error) {
	p, err := newProblem(data, settings)
	if err != nil {
		return nil, err
	}
	p.model.Record(data.Graphs, p.train, p.valid, nil, nil)
	return p.solve(ctx, opts, newGraphCourse)
}

// Rehearse goes through a run on a device that only counts, and returns what Run's Result would say of rows and memory.
func Rehearse(ctx context.Context, data *dataset.Dataset, settings model.Settings) (rowsRatio float64, activationBytes int, err error) {
	p, err := newProblem(data, settings)
	if err != nil {
		return 0, 0, err
	}
	p.model.Training.Settings.Patience = 0 // nothing is learnt, so no epoch is better than the first
	p.valid, p.test = nil, nil
	r, err := p.solve(ctx, Options{Device: counting.Device{}}, newGraphCourse)
	if err != nil {
		return 0, 0, err
	}
	return r.RowsRatio, r.ActivationBytes, nil
}

// reread lets all of molpcba stay resident.
const reread = 768 << 20

func (p *problem) solve(ctx context.Context, opts Options, newCourse func(*run) course) (_ *Result, err error) {
	if opts.From != nil {
		if err := p.adopt(opts.From); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrCannotResume, err)
		}
	}
	defer backend.Recover(&err)
	if err := p.agree(opts.Ranks); err != nil {
		return nil, err
	}
	device, err := model.OpenDevice(opts.Device, opts.Threads, p.model.Training.Settings.Precision)
	if err != nil {
		return nil, err
	}
	defer device.Close()
	r := newRun(device, p, opts)
	defer func() { _ = r.saver.finish() }() // if the device fails
	if opts.Memory > 0 && device.Traits().Bytes > 0 {
		return nil, errors.New("--memory bounds a run on the CPU; on a GPU, a smaller --batch or --precision bf16 takes less")
	} else if opts.Memory > 0 || opts.Container > 0 {
		defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	}
	if opts.Memory == 0 && cache.Mapped() <= 5*reread { // steps come back to the same pages, unless there are far more
		cache.Allow(reread)
		defer cache.Allow(-reread)
	}
	r.course = newCourse(r)
	if err := r.fit(ctx, device); err != nil {
		return nil, err
	}
	if opts.OnStart != nil {
		opts.OnStart(Start{p.model, device.Traits().Name, len(p.train), len(p.valid), len(p.test), p.leftOut, p.notes, p.skipped, p.unlabelled})
	}

	stopped := r.epochs(ctx)
	// A checkpoint that cannot be written stops a run, but costs it no model.
	unsaved := r.saver.finish()
	hasModel := stopped == nil || p.model.Training.BestEpoch > 0 && (errors.Is(stopped, ErrDiverged) || errors.Is(stopped, unsaved))
	if !hasModel {
		return nil, cmp.Or(unsaved, stopped)
	}
	result, err := r.result(ctx)
	if err != nil {
		return nil, err
	}
	result.PeakBytes = device.PeakBytes()
	if progress := r.saver.state.Progress; len(progress.Weights) > 0 {
		p.progress = progress
	}
	return result, stopped
}

func ended(t model.Training) bool {
	epochs, s := len(t.History), t.Settings
	return epochs >= s.Epochs || s.Patience > 0 && epochs-t.BestEpoch >= s.Patience
}

func (r *run) epochs(ctx context.Context) error {
	record := &r.model.Training
	batches, stop := iter.Pull(r.batches(len(record.History) + 1))
	defer stop()
	for !ended(*record) {
		start := time.Now()
		epoch, err := r.learn(ctx, len(record.History)+1, batches)
		if err != nil {
			return err
		}
		elapsed := time.Since(start)
		r.elapsed, r.trained = r.elapsed+elapsed, r.trained+len(r.train)
		if err := r.validate(ctx, &epoch); err != nil {
			return err
		}
		best, err := r.keep(epoch)
		if err != nil {
			return err
		}
		if r.opts.OnEpoch != nil {
			r.opts.OnEpoch(Report{epoch, best, float64(len(r.train)) / elapsed.Seconds()})
		}
	}
	return nil
}

func (r *run) result(ctx context.Context) (*Result, error) {
	record := r.model.Training
	r.members.SetWeights(r.model.Weights)
	answers, err := r.answerTest(ctx)
	if err != nil {
		return nil, err
	}
	result := &Result{
		Model: r.model, Valid: record.Valid(), Test: model.Number(r.truth.Score(answers).Mean),
		TestError: r.overflow(answers), GraphsPerSecond: model.Number(float64(r.trained) / r.elapsed.Seconds()),
		RowsRatio: record.RowsRatio(), ActivationBytes: record.ActivationBytes(), Skipped: r.skipped,
	}
	if r.model.Molecules != nil {
		result.TestPart = r.truth.Report("test", answers)
		answers, _, err = r.answerValid(ctx)
		result.ValidPart = r.truth.Report("valid", answers)
	}
	return result, err
}

func diverged(epoch int, what string) error {
	return fmt.Errorf("%w in epoch %d: %s became NaN or infinite; try a lower learning rate", ErrDiverged, epoch, what)
}
