package train

import (
	"context"
	"iter"

	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

// graphCourse is the course of a dataset of many graphs.
type graphCourse struct {
	*run
	feed   *nn.Feed
	runner *model.Runner
}

func newGraphCourse(r *run) course {
	runner := r.newRunner(r.members)
	runner.Ranks = r.opts.Ranks
	return graphCourse{r, r.network.NewFeed(r.data.Graphs, r.model.Training.Settings.Fold, true), runner}
}

// newRunner scores in chunks as large as a batch, which fit in the memory that training takes.
func (r *run) newRunner(members model.Ensemble) *model.Runner {
	settings, mode := r.model.Training.Settings, fold.Exact
	if settings.Fold == fold.Off {
		mode = fold.Off
	}
	runner := model.NewRunner(members, r.data.Graphs, mode)
	runner.ChunkBytes = max(runner.Bytes(r.train)/len(evenBatches(r.train, settings.Batch))/r.opts.Ranks.Size(), 16<<20)
	return runner
}

// cappedOrders cuts the batches that have over twice the usual nodes.
func (p *problem) cappedOrders(first int) iter.Seq[nn.Order] {
	nodes, _ := p.data.Graphs.Size(p.train)
	mostNodes := max(2*nodes/len(evenBatches(p.train, p.model.Training.Settings.Batch)), leastNodeCap)
	return p.orders(first, func(batch []int32) [][]int32 { return capped(p.data.Graphs, batch, mostNodes) })
}

// ownOrders yields this rank's share of each.
func (r graphCourse) ownOrders(first int) iter.Seq[nn.Order] {
	return shares(r.cappedOrders(first), r.opts.Ranks, func(g int32) int { return r.data.Graphs.Nodes(int(g)) })
}

func (r graphCourse) batches(first int) iter.Seq[*nn.Batch] {
	return r.feed.Batches(r.ownOrders(first))
}

func (r graphCourse) answerValid(ctx context.Context) (model.Answers, float64, error) {
	return r.truth.AnswerWithLoss(ctx, r.runner, r.valid)
}

func (r graphCourse) answerTest(ctx context.Context) (model.Answers, error) {
	return r.model.Task.Answer(ctx, r.runner, r.test)
}

func (r graphCourse) overflow(a model.Answers) error { return a.Overflow(r.data) }
