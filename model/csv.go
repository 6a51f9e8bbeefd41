package model

import (
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/graphfold/graphfold/internal/spreadsheet"
)

// Header returns the data's columns, pred_TARGET for each target, spread_TARGET and novelty if there are
// those, and error. A column of the data that has one of those names gains the prefix input_.
func (p *Predictions) Header() []string {
	var own, header []string
	for _, target := range p.Targets {
		own = append(own, "pred_"+target)
	}
	for _, target := range p.Targets {
		if p.Spread != nil {
			own = append(own, "spread_"+target)
		}
	}
	if p.Novelty != nil {
		own = append(own, "novelty")
	}
	own = append(own, "error")
	for _, column := range p.Columns {
		name := column.Name
		for slices.Contains(own, name) || slices.Contains(header, name) {
			name = "input_" + name
		}
		header = append(header, name)
	}
	return append(header, own...)
}

// Cells passes on graph g's cells, in the order of Header, up to its Remark.
func (p *Predictions) Cells(g int, text func(string), number func(float64)) {
	for _, column := range p.Columns {
		text(column.Cells[g])
	}
	numbers := func(cells []float64, width int) {
		if cells != nil {
			for _, x := range rowOf(cells, width, g) {
				number(x)
			}
		}
	}
	if p.Words != nil && p.Errors[g] == nil {
		text(p.Words[g])
	} else {
		numbers(p.Values, len(p.Targets))
	}
	numbers(p.Spread, len(p.Targets))
	numbers(p.Novelty, 1)
}

// WriteCSV writes Header and a row for each graph.
func (p *Predictions) WriteCSV(w io.Writer) error { return NewCSVWriter(w).Write(p) }

// CSVWriter writes predictions that come in parts.
type CSVWriter struct {
	// Quoted counts the cells that gained a leading ', since a spreadsheet would run them.
	Quoted int

	out    *csv.Writer
	record []string
}

// NewCSVWriter returns a writer that has not yet written its header.
func NewCSVWriter(w io.Writer) *CSVWriter { return &CSVWriter{out: csv.NewWriter(w)} }

// Write passes a part's rows on, after the Header if it is the first.
func (w *CSVWriter) Write(p *Predictions) error {
	text := func(cell string) {
		safe := spreadsheet.AsText(cell)
		w.record, w.Quoted = append(w.record, safe), w.Quoted+len(safe)-len(cell)
	}
	number := func(x float64) { w.record = append(w.record, formatValue(x)) }
	if w.record == nil {
		for _, name := range p.Header() {
			text(name)
		}
		if err := w.out.Write(w.record); err != nil {
			return err
		}
	}
	for g := range p.Errors {
		w.record = w.record[:0]
		p.Cells(g, text, number)
		text(p.Remark(g))
		if err := w.out.Write(w.record); err != nil {
			return err
		}
	}
	w.out.Flush()
	return w.out.Error()
}

// formatValue loses no digit, and writes a class's label with no exponent.
func formatValue(v float64) string {
	switch {
	case math.IsNaN(v):
		return ""
	case math.Abs(v) >= 1 && math.Abs(v) < 1e16:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}
