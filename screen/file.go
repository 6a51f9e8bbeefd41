package screen

import (
	"context"
	"fmt"
	"time"

	"github.com/graphfold/graphfold/chem"
	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/molecules"
)

// File scores a table or an SD file, or standard input for "-", in flat memory. It gives use
// the rows in their order, part after part; a file with no rows gives one empty part. Among ranks,
// rank 0 gets all the rows, and the others none.
func (s *Scorer) File(ctx context.Context, path string, use func(*model.Predictions) error) (_ *Tally, err error) {
	defer backend.Recover(&err)
	start := time.Now()
	source, err := molecules.OpenPart(ctx, path, s.opts.Shard, s.opts.Ranks, s.model.Layout(s.opts.Table.Layout), s.model.Descriptors()...)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	descriptors, err := source.Find(s.model.Descriptors())
	if err != nil {
		return nil, fmt.Errorf("the model reads descriptors: %w", err)
	}

	type job struct {
		workspace
		scores *model.Predictions
	}
	score := func(j *job, c *molecules.Chunk) (err error) {
		j.scores, err = s.score(ctx, &j.workspace, len(c.Lines), func(row int, described []float32) (*chem.Molecule, error) {
			m, err := c.Molecule(row, &j.parser)
			for i := 0; i < len(descriptors) && err == nil; i++ {
				described[i], err = source.Descriptor(descriptors[i], c.Cell(row, descriptors[i]))
			}
			return m, err
		})
		if err == nil {
			j.scores.Columns = c.Columns(source.Columns)
		}
		return err
	}
	t := new(Tally)
	parts := newRelay(s.opts.Ranks, func(p part) error {
		t.Add(p.Scores, func(row int, cause error) error { return source.ErrorAt(p.Lines[row], cause) })
		if s.opts.Table.Strict && t.First != nil {
			return t.First
		}
		if s.opts.OnProgress != nil {
			s.opts.OnProgress(t.Rows, 0)
		}
		return use(p.Scores)
	})
	err = molecules.Each(ctx, source, s.parsers, score, func(j *job, c *molecules.Chunk) error { return parts.pass(part{j.scores, c.Lines}) })
	if err == nil {
		err = parts.finish()
	}
	if err == nil && t.Rows == 0 {
		err = s.useEmpty(ctx, source.Columns, use)
	}
	if err != nil {
		return nil, err
	}
	t.Notes, t.Elapsed = source.Notes, time.Since(start)
	return t, nil
}

func (s *Scorer) useEmpty(ctx context.Context, columns []string, use func(*model.Predictions) error) error {
	p, err := s.Score(ctx, nil, nil)
	if err != nil {
		return err
	}
	for _, name := range columns {
		p.Columns = append(p.Columns, dataset.Column{Name: name})
	}
	return use(p)
}
