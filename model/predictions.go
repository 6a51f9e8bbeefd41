package model

import (
	"slices"
	"strings"
	"time"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/ranks"
)

// Predictions holds a row for each graph of the data, in its order.
type Predictions struct {
	Columns []dataset.Column // the data's own
	Targets []string
	// Values is graphs × targets: the positive class's probability, the likeliest
	// class's label, or a value in the data's units. It is NaN where Errors is not nil.
	Values []float64
	// Words holds each graph's sub-tokens, with spaces between them, or the name of its class, if those are
	// what the model predicts. Values is then all NaN.
	Words  []string
	Errors []error
	Failed int

	// Spread is like Values, with the standard deviation among an ensemble's members. It is nil for one network.
	Spread []float64
	// Unseen lists each molecule's elements that no training molecule had, which make its answer a guess.
	// It is nil if the model has no record of them.
	Unseen []string
	// Novelty is the share of each molecule's atoms whose surroundings no training molecule had.
	Novelty []float64
	// Vectors is graphs × VectorWidth: each graph's pooled vector, those of an ensemble side by side.
	Vectors     []float32
	VectorWidth int

	// UnknownNodes counts the nodes of syntax trees with a name that was read as __UNK__.
	UnknownNodes int
	// SkippedEdges counts the edges to ids that a bundle does not know, which were left out on request.
	SkippedEdges int
	// Notes say how a file of molecules, or the nodes of one large graph, were read.
	Notes []string

	RowsRatio float64
	Elapsed   time.Duration // folding and computing
}

func rowOf[T any](cells []T, width, row int) []T { return cells[row*width:][:width] }

// Row returns graph g's predictions.
func (p *Predictions) Row(g int) []float64 { return rowOf(p.Values, len(p.Targets), g) }

// Vector returns graph g's vector.
func (p *Predictions) Vector(g int) []float32 { return rowOf(p.Vectors, p.VectorWidth, g) }

// Remark returns why graph g has no prediction, or why the one that it has is doubtful, or nothing.
func (p *Predictions) Remark(g int) string {
	switch {
	case p.Errors[g] != nil:
		return p.Errors[g].Error()
	case p.Unseen != nil && p.Unseen[g] != "":
		return "warning: elements never seen in training: " + p.Unseen[g]
	}
	return ""
}

// Append copies some rows of other, which has the same columns. A zero p takes those on.
func (p *Predictions) Append(other *Predictions, rows []int32) {
	if p.Targets == nil {
		p.Targets, p.VectorWidth = other.Targets, other.VectorWidth
		for _, column := range other.Columns {
			p.Columns = append(p.Columns, dataset.Column{Name: column.Name})
		}
	}
	for i := range p.Columns {
		for _, g := range rows { // a cell would keep all the text of its chunk alive
			p.Columns[i].Cells = append(p.Columns[i].Cells, strings.Clone(other.Columns[i].Cells[g]))
		}
	}
	targets := len(p.Targets)
	p.Values, p.Spread = appendRows(p.Values, other.Values, targets, rows), appendRows(p.Spread, other.Spread, targets, rows)
	p.Words, p.Unseen = appendRows(p.Words, other.Words, 1, rows), appendRows(p.Unseen, other.Unseen, 1, rows)
	p.Novelty, p.Vectors = appendRows(p.Novelty, other.Novelty, 1, rows), appendRows(p.Vectors, other.Vectors, p.VectorWidth, rows)
	p.Errors = appendRows(p.Errors, other.Errors, 1, rows)
	for _, g := range rows {
		if other.Errors[g] != nil {
			p.Failed++
		}
	}
}

// Only returns a shard's rows.
func (p *Predictions) Only(shard Shard) *Predictions {
	if shard.Count <= 1 {
		return p
	}
	part := &Predictions{UnknownNodes: p.UnknownNodes, SkippedEdges: p.SkippedEdges, Notes: p.Notes, RowsRatio: p.RowsRatio, Elapsed: p.Elapsed}
	part.Append(p, ranks.Cut(shard, graph.Numbers(len(p.Errors))))
	return part
}

// appendRows leaves a field nil only if it is absent, so that with no rows the columns are still known.
func appendRows[T any](to, from []T, width int, rows []int32) []T {
	if from == nil {
		return nil
	}
	to = slices.Grow(to, len(rows)*width+1)
	for _, g := range rows {
		to = append(to, rowOf(from, width, int(g))...)
	}
	return to
}
