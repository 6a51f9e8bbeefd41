package nn

import (
	"github.com/graphfold/graphfold/fold"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
)

// cosWiring is what the paper's form derives from a plan.
type cosWiring struct {
	levels     []entryWiring // one for each distinct level
	everyGraph graph.Sparse  // graphs × 1
	ones       []float32     // for each graph
}

func (w *cosWiring) of(layer int) *entryWiring { return &w.levels[min(layer, len(w.levels)-1)] }

// entryWiring takes a level's In apart, so that each of its entries can have a row of its own.
type entryWiring struct {
	own              graph.Sparse // Self, times the sum of each row's coefficients
	kindOf, senderOf graph.Sparse // entries × kinds, and entries × previous rows
	entries, senders graph.Sparse // rows × entries, and In itself; a Kind is the entry's number
}

func (w *entryWiring) derive(level *fold.Level, kinds int, attends bool) {
	in, self := &level.In, &level.Self
	w.own.Reset(self.Cols)
	w.kindOf.Reset(kinds)
	w.senderOf.Reset(in.Cols)
	w.entries.Reset(len(in.Index))
	w.senders.Reset(in.Cols)
	for row := range in.Rows() {
		var total float32
		for e := in.Start[row]; e < in.Start[row+1]; e++ {
			total += in.Coef[e]
			w.kindOf.Add(in.Kind[e], 1)
			w.kindOf.EndRow()
			w.entries.AddEdge(e, e, in.Coef[e])
			if attends {
				w.senderOf.Add(in.Index[e], 1)
				w.senderOf.EndRow()
				w.senders.AddEdge(in.Index[e], e, in.Coef[e])
			}
		}
		for e := self.Start[row]; e < self.Start[row+1]; e++ {
			w.own.Add(self.Index[e], total*self.Coef[e])
		}
		w.own.EndRow()
		w.entries.EndRow()
		w.senders.EndRow()
	}
}

func (s *cosStack) wire(b *Batch, c *backend.Connections) {
	w, levels := &b.cos, b.Plan.DistinctLevels()
	attends, hasEdges := s.layers[0].senderScore != nil, s.layers[0].edges != nil
	c.Counts = append(c.Counts, b.Plan.InputCount, b.Plan.EdgeCount)
	if w.levels == nil {
		w.levels = make([]entryWiring, len(s.layers))
	}
	w.levels = w.levels[:len(levels)]
	for i, level := range levels {
		entries := &w.levels[i]
		entries.derive(level, len(b.Plan.EdgeKinds), attends)
		c.Counts = append(c.Counts, level.Count)
		c.Add(level.Split, &level.Self)
		if attends {
			c.Add(&entries.senderOf)
			c.Gathers = append(c.Gathers, backend.Links{In: &entries.senders, Weighted: true})
		} else {
			c.Add(&entries.own, &level.In)
		}
		if hasEdges {
			c.Add(&entries.kindOf)
			c.Gathers = append(c.Gathers, backend.Links{In: &entries.entries, Weighted: attends})
		}
		if s.virtual != nil {
			c.Add(&level.Spread, &level.Pool)
		}
	}
	if s.virtual == nil {
		return
	}
	w.everyGraph.Reset(1)
	for range b.Plan.Pool.Rows() {
		w.everyGraph.Add(0, 1)
		w.everyGraph.EndRow()
	}
	w.ones = w.everyGraph.Coef
	c.Add(&w.everyGraph)
	c.Counts = append(c.Counts, w.ones)
}
