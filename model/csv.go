package model

import (
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Header returns the data's columns, then pred_TARGET for each target, then error.
// A column of the data that has one of those names gains the prefix input_.
func (p *Predictions) Header() []string {
	var own, header []string
	for _, target := range p.Targets {
		own = append(own, "pred_"+target)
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

// Row returns graph g's predictions.
func (p *Predictions) Row(g int) []float64 { return p.Values[g*len(p.Targets):][:len(p.Targets)] }

// WriteCSV writes Header and a row for each graph.
func (p *Predictions) WriteCSV(w io.Writer) error {
	out, record := csv.NewWriter(w), p.Header()
	for i, name := range record {
		record[i] = asText(name)
	}
	if err := out.Write(record); err != nil {
		return err
	}
	for g, problem := range p.Errors {
		record = record[:0]
		for _, column := range p.Columns {
			record = append(record, asText(column.Cells[g]))
		}
		if p.Words != nil {
			record = append(record, asText(p.Words[g]))
		} else {
			for _, value := range p.Row(g) {
				record = append(record, formatValue(value))
			}
		}
		reason := ""
		if problem != nil {
			reason = problem.Error()
		}
		if err := out.Write(append(record, reason)); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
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

// asText stops a spreadsheet from running a cell as a formula.
func asText(cell string) string {
	if cell == "" || !strings.ContainsRune("=+-@\t\r", rune(cell[0])) {
		return cell
	}
	if _, err := strconv.ParseFloat(cell, 64); err == nil {
		return cell
	}
	return "'" + cell
}
