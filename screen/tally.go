package screen

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/graphfold/graphfold/model"
)

// Tally counts what became of the rows.
type Tally struct {
	Rows, Failed int
	First        error // the first failure, and where it was
	// Doubtful counts the molecules with an element that training never saw, and Unseen counts them by element.
	Doubtful int
	Unseen   map[string]int
	// UnknownNodes, SkippedEdges and RowsRatio are as in model.Predictions.
	UnknownNodes, SkippedEdges int
	RowsRatio                  float64
	Elapsed                    time.Duration
	Notes                      []string // what the reader found
}

// Add counts the next part. Place says where one of its rows is.
func (t *Tally) Add(p *model.Predictions, place func(row int, cause error) error) {
	if t.Unseen == nil {
		t.Unseen = map[string]int{}
	}
	for row, err := range p.Errors {
		if err != nil && t.First == nil {
			t.First = place(row, err)
		}
	}
	for _, elements := range p.Unseen {
		if elements != "" {
			t.Doubtful++
			for element := range strings.FieldsSeq(elements) {
				t.Unseen[element]++
			}
		}
	}
	t.Rows, t.Failed = t.Rows+len(p.Errors), t.Failed+p.Failed
	t.UnknownNodes, t.SkippedEdges, t.Elapsed = t.UnknownNodes+p.UnknownNodes, t.SkippedEdges+p.SkippedEdges, t.Elapsed+p.Elapsed
	if scored := len(p.Errors) - p.Failed; scored > 0 {
		t.RowsRatio += (p.RowsRatio - t.RowsRatio) * (float64(scored) / float64(t.Rows-t.Failed))
	}
}

// Whole treats predictions that were made all at once as File does each part.
func Whole(p *model.Predictions, strict bool, use func(*model.Predictions) error) (*Tally, error) {
	t := &Tally{Notes: p.Notes}
	t.Add(p, func(_ int, cause error) error { return cause })
	if strict && t.First != nil {
		return nil, fmt.Errorf("row %d: %w", slices.IndexFunc(p.Errors, func(err error) bool { return err != nil })+1, t.First)
	}
	return t, use(p)
}
