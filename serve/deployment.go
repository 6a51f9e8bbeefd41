package serve

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/graphfold/graphfold/model"
)

// kind is what differs among molecule models, other graph models and bundles.
type kind interface {
	describe() signature
	// readPlain turns the plain form into a query.
	readPlain(body []byte) (query, plainRequest, error)
	// check finds whatever would fail a batch in a query that fits the signature, and estimates its atoms, nodes and edges.
	check(q query) (work int, err error)
	// open returns workers, which the caller must close even if there is an error.
	open(count int) ([]worker, error)
}

// worker answers one query at a time, with each class's probability.
type worker struct {
	predict func(context.Context, query) (*model.Predictions, error)
	close   func()
}

var workerOptions = model.RunOptions{Threads: 1, Probabilities: true}

// deployment is one version of a model, with its queue and its workers.
//
// A worker that panics ends the process. Its buffers would be in no known state, and a restart is better than a wrong answer.
type deployment struct {
	kind
	signature
	outputLayout
	name, version string
	limits        Limits
	meters        *meters

	queue          chan *job
	waiting        atomic.Int64 // the items in the queue
	users, working sync.WaitGroup
	workers        []worker
}

// job is a query on its way through a deployment.
type job struct {
	query
	ctx         context.Context
	items, work int
	queued      time.Time

	done        chan struct{}
	predictions *model.Predictions // of its whole batch
	first       int                // its first row in those
	err         error
}

func (s *slot) deploy(m *model.Model, k kind, version string) (*deployment, error) {
	workers, err := k.open(s.opts.Workers)
	d := &deployment{
		kind: k, signature: k.describe(), outputLayout: layoutOf(m), name: s.name, version: version,
		limits: s.opts.Limits, meters: s.meters, queue: make(chan *job, s.opts.Queue), workers: workers,
	}
	if err != nil {
		d.retire()
		return nil, err
	}
	m.Weights = nil // the workers have their own
	for _, w := range workers {
		d.working.Go(func() { d.work(w) })
	}
	return d, nil
}

func (d *deployment) release() { d.users.Done() }

func (d *deployment) retire() {
	d.users.Wait()
	close(d.queue)
	d.working.Wait()
	for _, w := range d.workers {
		w.close()
	}
}

func (d *deployment) busy() error {
	if int(d.waiting.Load()) < d.limits.Queue {
		return nil
	}
	return d.queueFull()
}

func (d *deployment) queueFull() error {
	return refuse(http.StatusTooManyRequests, "the queue is full, at %d %s (--max-queue); try again", d.limits.Queue, d.items)
}

// answer is the one way to a prediction.
func (d *deployment) answer(ctx context.Context, q query) (result, error) {
	if err := d.admit(q); err != nil {
		return result{}, err
	}
	items := q.inputs[d.inputs[0].Name].rows()
	if items == 0 {
		return result{}, fmt.Errorf("the request has no %s", d.items)
	} else if err := overLimit(items, d.items, d.limits.Items, "--max-items"); err != nil {
		return result{}, err
	}
	work, err := d.check(q)
	if err != nil {
		return result{}, err
	}

	ctx, cancel := context.WithTimeout(ctx, d.limits.Timeout)
	defer cancel()
	j := &job{query: q, ctx: ctx, items: items, work: work, queued: time.Now(), done: make(chan struct{})}
	if int(d.waiting.Add(int64(items)))-items >= d.limits.Queue {
		d.waiting.Add(-int64(items))
		return result{}, d.queueFull()
	}
	d.meters.queued.Add(float64(items))
	d.queue <- j // it has room, since each job holds an item
	select {
	case <-j.done:
		if j.err == nil {
			answers := d.resultOf(j.predictions, j.first, items)
			d.meters.count(answers.errors)
			return answers, nil
		}
		err = j.err
	case <-ctx.Done():
	}
	if ctx.Err() == context.DeadlineExceeded {
		return result{}, refuse(http.StatusServiceUnavailable, "there was no answer within %v (--timeout)", d.limits.Timeout)
	}
	return result{}, cmp.Or(ctx.Err(), err)
}

// mostSharedWork keeps a large request from delaying the small ones of a batch.
const mostSharedWork = 4096

// work computes batches of whatever is waiting. It never waits for more to come.
func (d *deployment) work(w worker) {
	var batch []*job
	for next := <-d.queue; next != nil; {
		items, work := 0, 0
		if d.batches {
			runtime.Gosched() // a busy server's handlers get to queue what has already arrived
		}
		for next != nil && (items == 0 || items+next.items <= d.limits.Batch && work+next.work <= mostSharedWork) {
			if d.take(next) {
				batch, items, work = append(batch, next), items+next.items, work+next.work
			}
			if next = nil; d.batches && items < d.limits.Batch && work < mostSharedWork {
				select {
				case next = <-d.queue:
				default:
				}
			}
		}
		d.compute(w, batch, items)
		clear(batch)
		if batch = batch[:0]; next == nil {
			next = <-d.queue
		}
	}
}

// take reports whether a job that leaves the queue is still wanted.
func (d *deployment) take(j *job) bool {
	d.waiting.Add(-int64(j.items))
	d.meters.queued.Sub(float64(j.items))
	d.meters.wait.Observe(time.Since(j.queued).Seconds())
	return j.ctx.Err() == nil
}

func (d *deployment) compute(w worker, batch []*job, items int) {
	if len(batch) == 0 {
		return
	}
	start, ctx, q := time.Now(), batch[0].ctx, batch[0].query
	if len(batch) > 1 {
		ctx, q = context.Background(), query{} // one client's leaving must not fail the others
		for _, j := range batch {
			q.extend(j.inputs)
		}
	}
	predictions, err := w.predict(ctx, q)
	d.meters.compute.Observe(time.Since(start).Seconds())
	d.meters.batchSize.Observe(float64(items))
	first := 0
	for _, j := range batch {
		j.predictions, j.first, j.err = predictions, first, err
		first += j.items
		close(j.done)
	}
}
