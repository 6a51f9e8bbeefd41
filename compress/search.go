package compress

import (
	"context"
	"fmt"
	"math"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
)

// fitted is a bundle with no scores or ids yet. Each method has one setting, its effort, that makes it larger:
// a share of the nodes or of the bytes, or for codes, the inverse of a bit's price.
type fitted struct {
	*Bundle
	source *source
	effort float64
	bytes  int // at least what it will take
}

func (s *source) fit(ctx context.Context, effort float64, opts Options) fitted {
	stopIfDone(ctx)
	m, columns := *s.Model, *s.Model.Nodes
	columns.Met = dataset.Met{} // it would outweigh all that a bundle keeps of a node
	m.Nodes, m.Training.History, m.Training.BestEpoch = &columns, nil, 0
	b := &Bundle{Model: &m, Summary: Summary{Method: opts.method(), Known: len(s.Nodes), Rows: len(s.Nodes), Graph: s.Source.Fingerprint, FullBytes: s.fullBytes()}}
	switch b.Method {
	case Codes:
		b.contents, b.Rows = s.fitCodes(ctx, 1/effort)
	case VNG:
		b.contents, b.Rows = s.fitVNG(ctx, effort, opts)
	case SVD:
		b.contents = s.fitSVD(effort)
	case Sparse:
		b.contents = s.fitSparse(effort)
	case Full:
		b.contents = s.keep(graph.Numbers(len(s.Nodes)))
	default:
		kept := s.choose(ctx, b.Method, effort)
		b.contents, b.Rows = s.keep(kept), len(kept)
	}
	if zeros := padding(b.contents.bytes(), b.unpackedBytes()); len(zeros) > 0 {
		b.contents.blobs["padding"] = zeros
	}
	// The header is counted with the longest scores, and an entry for the ids.
	const longest, idsEntry = 0.123456, 96
	b.Full = Scores{longest, longest, longest, longest}
	b.Alone, b.Own = b.Full, b.Full
	sizes, err := b.Sizes()
	if err != nil {
		panic(backend.Failure{Err: err})
	}
	return fitted{b, s, effort, sizes.Bytes + idsEntry}
}

// extend fits a larger graph as another was fitted, and gives codes no fewer bits a node, to within a tenth.
func (s *source) extend(ctx context.Context, like fitted, opts Options) fitted {
	if like.Method == Codes && s.sampled() {
		s.borrowAxes(ctx, *like.source.axes)
	}
	f := s.fit(ctx, like.effort, opts)
	for tries := 0; f.Method == Codes && tries < 6 && f.codeBitsANode() < 0.9*like.codeBitsANode(); tries++ {
		f = s.fit(ctx, 1.5*f.effort, opts)
	}
	return f
}

func (b *Bundle) codeBitsANode() float64 {
	return 8 * float64(len(b.contents.blobs["codes"])) / float64(b.Known)
}

// climb raises the effort until reached, and then halves the gap a few times. It never passes the size of the full graph.
func (s *source) climb(ctx context.Context, opts Options, reached func(fitted) bool) {
	low, most, step := max(1/float64(len(s.Nodes)), 1e-4), 1.0, 3.0
	if opts.method() == Codes {
		low, most, step = 2, 1e6, 4
	}
	high := low
	for {
		f := s.fit(ctx, high, opts)
		if reached(f) {
			break
		} else if high == most || f.bytes >= f.FullBytes {
			return
		}
		low, high = high, min(high*step, most)
	}
	for halvings := 4; halvings > 0 && low < high; halvings-- {
		if middle := math.Sqrt(low * high); reached(s.fit(ctx, middle, opts)) {
			high = middle
		} else {
			low = middle
		}
	}
}

// fitWithin returns the largest bundle that it finds within so many bytes.
func (s *source) fitWithin(ctx context.Context, bytes int, opts Options) (best fitted, err error) {
	least := math.MaxInt
	s.climb(ctx, opts, func(f fitted) bool {
		if least = min(least, f.bytes); f.bytes <= bytes && f.bytes > best.bytes {
			best = f
		}
		return f.bytes > bytes
	})
	if best.Bundle == nil {
		return best, fmt.Errorf("the smallest bundle of the method %s takes %d bytes, which is over the %d asked for", opts.method(), least, bytes)
	}
	return best, nil
}

// search returns the smallest bundle that it finds within the loss. Agreement is bounded too,
// since on a few thousand nodes, luck alone may hide a loss of a point.
func (c *Compressor) search(ctx context.Context, opts Options, r *Result) (best fitted, failed bool) {
	exact := c.training.exactMessages(ctx, c.valid.request.known)
	_, r.Unquantised = c.valid.mark(c.outputs(exact, c.valid.request))
	exact.free()
	c.training.climb(ctx, opts, func(f fitted) bool {
		m, trial := c.open(f.Bundle), Trial{Bytes: f.bytes}
		defer m.free()
		trial.Valid, trial.Agreement = c.valid.mark(c.outputs(m, c.valid.request))
		const rounding = 1e-6
		withinLoss := !c.full.Valid.Defined() || float64(100*(c.full.Valid-trial.Valid)) <= opts.maxLoss()+rounding
		trial.Passed = withinLoss && float64(100*(r.Unquantised-trial.Agreement)) <= agreementSlack+rounding
		if opts.Agreement > 0 {
			trial.Passed = float64(trial.Agreement) >= opts.Agreement
		}
		if r.Trials = append(r.Trials, trial); opts.OnTrial != nil {
			opts.OnTrial(trial)
		}
		if trial.Passed && f.bytes < f.FullBytes && (best.Bundle == nil || f.bytes < best.bytes) {
			best = f
		}
		return trial.Passed
	})
	return best, best.Bundle == nil
}
