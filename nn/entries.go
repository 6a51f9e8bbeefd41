package nn

import (
	"slices"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/tape"
)

// entryWiring takes a level's In apart, so that each of its entries can have a row of its own.
// A conv derives the matrices that it reads.
type entryWiring struct {
	own              graph.Sparse // Self, times the sum of each row's coefficients
	senderOf         graph.Sparse // entries × previous rows; a Kind, if there are any, is the receiver's previous row
	kindOf           graph.Sparse // entries × the rows of an edge embedding
	entries, senders graph.Sparse // rows × entries, and In itself; a Kind is the entry's number
	everyRow         graph.Sparse // rows × 1, all ones
	byHeads, negated graph.Sparse // rows × rows: a division by the last layer's heads, and a change of sign
	loopKind         graph.Sparse // an edge embedding's rows × 1; it picks the loops'

	numbers, receivers []int32
	ones               []float32
}

// score gives each entry the linear score of the row of x that picks names for it.
func score(t *tape.Tape, x *tape.Value, weight *tape.Param, picks *graph.Sparse) *tape.Value {
	return t.Aggregate(t.Linear(x, weight, nil), tape.Messages{In: picks})
}

// byRow fills m with a row for each of in's.
func byRow(m *graph.Sparse, cols int, in *graph.Sparse, add func(entry int32)) {
	m.Reset(cols)
	for row := range in.Rows() {
		for e := in.Start[row]; e < in.Start[row+1]; e++ {
			add(e)
		}
		m.EndRow()
	}
}

// A row has one entry in Self, so that entry's number is the row's.

func (at stage) wireOwn(c *backend.Connections) {
	byRow(&at.own, at.Self.Cols, &at.Self, func(row int32) {
		var total float32
		for _, coef := range at.In.Coef[at.In.Start[row]:at.In.Start[row+1]] {
			total += coef
		}
		at.own.Add(at.Self.Index[row], total)
	})
	c.Add(&at.own)
}

// numbered returns the numbers from 0 to that of In's entries, and a 1 for each entry.
func (at stage) numbered() (numbers []int32, ones []float32) {
	entries := len(at.In.Index)
	if len(at.numbers) <= entries {
		room := entries + entries/8
		at.numbers, at.ones = graph.Numbers(room+1), slices.Repeat([]float32{1}, room)
	}
	return at.numbers[:entries+1], at.ones[:entries]
}

// lend makes m a matrix of the given arrays, which it does not copy.
func lend(m *graph.Sparse, cols int, start, index, kind []int32, coef []float32) {
	m.View(&graph.Sparse{Start: start, Index: index, Coef: coef}, len(start)-1, cols)
	m.Kind = kind
}

func (at stage) wireAttention(c *backend.Connections, scoresReceivers bool) {
	in, links := &at.In, backend.Links{In: &at.senderOf}
	numbers, ones := at.numbered()
	if scoresReceivers {
		at.receivers, links.Kinds = in.EntryRows(at.receivers), in.Cols
		for e, row := range at.receivers {
			at.receivers[e] = at.Self.Index[row]
		}
	}
	lend(&at.senderOf, in.Cols, numbers, in.Index, at.receivers, ones)
	lend(&at.senders, in.Cols, in.Start, in.Index, numbers[:len(ones)], in.Coef)
	c.Gathers = append(c.Gathers, links, backend.Links{In: &at.senders, Segments: true})
}

func (at stage) wireEntries(c *backend.Connections, attends bool) {
	numbers, ones := at.numbered()
	lend(&at.entries, len(ones), at.In.Start, numbers[:len(ones)], numbers[:len(ones)], at.In.Coef)
	c.Gathers = append(c.Gathers, backend.Links{In: &at.entries, Segments: attends})
}

// wireKinds gives a loop that the model asked for the mean of its row's other entries.
func (at stage) wireKinds(c *backend.Connections) {
	in, m, loop := &at.In, &at.kindOf, at.Plan.LoopKind()
	m.Reset(at.edges.sparse.Rows())
	m.Start, m.Index, m.Coef = slices.Grow(m.Start, len(in.Kind)), slices.Grow(m.Index, 2*len(in.Kind)), slices.Grow(m.Coef, 2*len(in.Kind))
	for row := range in.Rows() {
		kinds, coef := in.Kind[in.Start[row]:in.Start[row+1]], in.Coef[in.Start[row]:]
		for _, kind := range kinds {
			if kind != loop {
				m.Add(kind, 1)
			} else {
				addMean(m, kinds, coef, loop)
			}
			m.EndRow()
		}
	}
	c.Add(m)
}

func addMean(m *graph.Sparse, kinds []int32, coef []float32, except int32) {
	first, total := len(m.Coef), float32(0)
	for i, kind := range kinds {
		if kind != except {
			m.Add(kind, coef[i])
			total += coef[i]
		}
	}
	for i := first; i < len(m.Coef); i++ {
		m.Coef[i] /= total
	}
}
