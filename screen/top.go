package screen

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/model"
)

// Top keeps the best rows of a stream, in memory for about twice as many. Of equal rows, the earlier wins.
type Top struct {
	Count  int
	By     string // a target; needed if there are several
	Lowest bool   // the lowest values are the best, and not the highest

	kept   model.Predictions
	target int
	ranked int // how many of the kept rows are in order
}

// Add takes in the next part.
func (t *Top) Add(p *model.Predictions) (err error) {
	if t.Count < 1 {
		return fmt.Errorf("the rows to keep must be at least 1, not %d", t.Count)
	}
	if t.kept.Targets == nil {
		if t.target, err = t.findTarget(p); err != nil {
			return err
		}
	}
	t.kept.Append(p, slices.DeleteFunc(graph.Numbers(len(p.Errors)), func(row int32) bool {
		return p.Errors[row] != nil || t.ranked == t.Count && t.merit(p, row) <= t.merit(&t.kept, int32(t.Count-1))
	}))
	if len(t.kept.Errors)/2 >= t.Count {
		t.Best()
	}
	return nil
}

func (t *Top) findTarget(p *model.Predictions) (int, error) {
	var named []int // with or without pred_ and, for a class, its target's name
	for i, target := range p.Targets {
		if strings.HasSuffix(strings.ToLower("_pred_"+target), strings.ToLower("_"+t.By)) {
			named = append(named, i)
		}
	}
	switch {
	case p.Words != nil:
		return 0, errors.New("--top needs numbers to rank by, and the model answers in words")
	case t.By == "" && len(p.Targets) == 1:
		return 0, nil
	case slices.Contains(p.Targets, t.By):
		return slices.Index(p.Targets, t.By), nil
	case t.By != "" && len(named) == 1:
		return named[0], nil
	}
	return 0, fmt.Errorf("--top needs --by to name what to rank by, one of %q", p.Targets)
}

func (t *Top) merit(p *model.Predictions, row int32) float64 {
	if t.Lowest {
		return -p.Row(int(row))[t.target]
	}
	return p.Row(int(row))[t.target]
}

// Best returns the rows that are kept, the best first.
func (t *Top) Best() *model.Predictions {
	all := t.kept
	order := graph.Numbers(len(all.Errors))
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(t.merit(&all, b), t.merit(&all, a)) })
	t.kept, t.ranked = model.Predictions{}, min(len(order), t.Count)
	t.kept.Append(&all, order[:t.ranked])
	return &t.kept
}

// Target names what the rows are ranked by, once some were added.
func (t *Top) Target() string { return t.kept.Targets[t.target] }
