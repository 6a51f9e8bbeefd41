package screen

import (
	"context"

	"github.com/graphfold/graphfold/internal/backend/cpu"
	"github.com/graphfold/graphfold/model"
)

// mostPredictors bounds the memory on a machine of many cores.
const mostPredictors = 6

// pool shares the cores among predictors, since cores that each have a chunk to themselves never wait
// for one another. Each copies the weights, so one is opened only when all the others are busy.
type pool struct {
	model    *model.Model
	idle     chan *model.Predictor
	unopened chan model.RunOptions
}

func openPool(m *model.Model, opts model.RunOptions, threads int) (*pool, error) {
	size := min(threads, mostPredictors)
	if _, isCPU := opts.Device.(cpu.Device); opts.Device != nil && !isCPU {
		size = 1
	}
	p := &pool{m, make(chan *model.Predictor, size), make(chan model.RunOptions, size)}
	for i := range size {
		opts.Threads, opts.OnProgress, opts.Ranks = (threads+i)/size, nil, nil // ranks take whole chunks
		p.unopened <- opts
	}
	first, err := p.take(context.Background())
	if err != nil {
		return nil, err
	}
	if size > 1 { // the caller may now drop its model's weights
		p.model = new(*m)
	}
	p.give(first)
	return p, nil
}

func (p *pool) take(ctx context.Context) (*model.Predictor, error) {
	select {
	case predictor := <-p.idle:
		return predictor, nil
	default:
	}
	select {
	case predictor := <-p.idle:
		return predictor, nil
	case opts := <-p.unopened:
		predictor, err := p.model.NewPredictor(opts)
		if err != nil {
			p.unopened <- opts
		}
		return predictor, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (p *pool) give(predictor *model.Predictor) { p.idle <- predictor }

func (p *pool) close() {
	for len(p.idle) > 0 {
		(<-p.idle).Close()
	}
}
