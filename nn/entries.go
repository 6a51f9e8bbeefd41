package nn

import (
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/tape"
)

// entryWiring takes a level's In apart, so that each of its entries can have a row of its own.
// A conv derives the matrices that it reads.
type entryWiring struct {
	own                  graph.Sparse // Self, times the sum of each row's coefficients
	senderOf, receiverOf graph.Sparse // entries × previous rows
	kindOf               graph.Sparse // entries × the rows of an edge embedding
	entries, senders     graph.Sparse // rows × entries, and In itself; a Kind is the entry's number
	everyRow             graph.Sparse // rows × 1, all ones
	byHeads, negated     graph.Sparse // rows × rows: a division by the last layer's heads, and a change of sign
	loopKind             graph.Sparse // an edge embedding's rows × 1; it picks the loops'
}

// score gives each entry the linear score of the row of x that picks names for it.
func score(t *tape.Tape, x *tape.Value, weight *tape.Param, picks *graph.Sparse) *tape.Value {
	return t.Aggregate(t.Linear(x, weight, nil), tape.Messages{In: picks})
}

// byRow fills m with a row for each of in's, and byEntry with one for each of its entries.
func byRow(m *graph.Sparse, cols int, in *graph.Sparse, add func(entry int32)) {
	m.Reset(cols)
	for row := range in.Rows() {
		for e := in.Start[row]; e < in.Start[row+1]; e++ {
			add(e)
		}
		m.EndRow()
	}
}

func byEntry(m *graph.Sparse, cols int, in *graph.Sparse, add func(row int, entry int32)) {
	m.Reset(cols)
	for row := range in.Rows() {
		for e := in.Start[row]; e < in.Start[row+1]; e++ {
			add(row, e)
			m.EndRow()
		}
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

func (at stage) wireReceivers(c *backend.Connections) {
	byEntry(&at.receiverOf, at.In.Cols, &at.In, func(row int, _ int32) { at.receiverOf.Add(at.Self.Index[row], 1) })
	c.Add(&at.receiverOf)
}

func (at stage) wireAttention(c *backend.Connections) {
	in := &at.In
	byEntry(&at.senderOf, in.Cols, in, func(_ int, e int32) { at.senderOf.Add(in.Index[e], 1) })
	byRow(&at.senders, in.Cols, in, func(e int32) { at.senders.AddEdge(in.Index[e], e, in.Coef[e]) })
	c.Add(&at.senderOf)
	c.Gathers = append(c.Gathers, backend.Links{In: &at.senders, Segments: true})
}

func (at stage) wireEntries(c *backend.Connections, attends bool) {
	byRow(&at.entries, len(at.In.Index), &at.In, func(e int32) { at.entries.AddEdge(e, e, at.In.Coef[e]) })
	c.Gathers = append(c.Gathers, backend.Links{In: &at.entries, Segments: attends})
}

// wireKinds gives a loop that the model asked for the mean of its row's other entries.
func (at stage) wireKinds(c *backend.Connections) {
	in, m, loop := &at.In, &at.kindOf, at.Plan.LoopKind()
	byEntry(m, at.edges.sparse.Rows(), in, func(row int, e int32) {
		if in.Kind[e] != loop {
			m.Add(in.Kind[e], 1)
			return
		}
		first, total := len(m.Coef), float32(0)
		for other := in.Start[row]; other < in.Start[row+1]; other++ {
			if in.Kind[other] != loop {
				m.Add(in.Kind[other], in.Coef[other])
				total += in.Coef[other]
			}
		}
		for i := first; i < len(m.Coef); i++ {
			m.Coef[i] /= total
		}
	})
	c.Add(m)
}
