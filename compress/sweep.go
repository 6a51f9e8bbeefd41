package compress

import (
	"context"
	"slices"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/dense"
)

// The layers of all known nodes together may not fit in memory, so the methods read them in sweeps, and keep what they need.

// reader is given a layer's input for the nodes from first on.
type reader func(layer, first int, rows dense.Matrix)

// sweep returns the outputs of the nodes at some places.
func (s *source) sweep(ctx context.Context, places []int32, readers ...reader) []float32 {
	s.makeRoom()
	pass := s.Sweep()
	pass.OnRun = func(layer, first int, rows dense.Matrix) {
		stopIfDone(ctx)
		for _, read := range readers {
			read(layer, first, rows)
		}
	}
	return s.network.Sweep(pass, places)
}

// part is some columns of what is read of a node: a layer's input, times the weight if there is one.
type part struct {
	layer, cols int
	weight      dense.Matrix
}

func (p part) of(input backend.Rows) backend.Rows {
	if !p.weight.Exists() {
		return input
	}
	return &backend.Product{X: input, Weight: p.weight}
}

func widthOf(parts []part) (cols int) {
	for _, p := range parts {
		cols += p.cols
	}
	return cols
}

// inputParts lists what each layer reads, the features first.
func (s *source) inputParts() []part {
	parts := []part{{cols: s.Data.Width}}
	for len(parts) < s.Model.Network.Layers {
		parts = append(parts, part{layer: len(parts), cols: s.Model.Network.Width})
	}
	return parts
}

func (s *source) messageParts() (parts []part) {
	for layer := range s.Model.Network.Layers {
		for _, weight := range s.network.MessageWeights(layer) {
			parts = append(parts, part{layer, weight.Cols, weight})
		}
	}
	return parts
}

// picker keeps the parts of the nodes at some ascending places.
type picker struct {
	space  *dense.Space
	parts  []part
	places []int32
	rows   []dense.Matrix
}

func (s *source) newPicker(parts []part, places []int32) *picker {
	p := &picker{space: s.space, parts: parts, places: places}
	for _, part := range parts {
		p.rows = append(p.rows, s.space.New(len(places), part.cols))
	}
	return p
}

func (p *picker) read(layer, first int, rows dense.Matrix) {
	begin, _ := slices.BinarySearch(p.places, int32(first))
	end, _ := slices.BinarySearch(p.places, int32(first+rows.Rows))
	within := slices.Clone(p.places[begin:end])
	for i := range within {
		within[i] -= int32(first)
	}
	for i, part := range p.parts {
		if part.layer == layer && begin < end {
			p.space.Store(p.rows[i].Window(begin, end-begin), part.of(p.space.Gather(graph.Picks(rows.Rows, within, nil), rows)))
		}
	}
}

func (p *picker) free() { dense.Free(p.rows...) }

// exactMessages returns the unquantised messages of the nodes at some ascending places. The caller frees them.
func (s *source) exactMessages(ctx context.Context, places []int32) *storedMessages {
	p := s.newPicker(s.messageParts(), places)
	s.sweep(ctx, nil, p.read)
	return s.memoryOf(p)
}

// memoryOf returns the memory in which known nodes send the messages that were picked.
func (s *source) memoryOf(p *picker) *storedMessages {
	row := graph.Places(len(s.Nodes), p.places)
	m := &storedMessages{tables: tablesOf(p.rows), spell: func(m *graph.Sparse, known int32) { m.Add(row[known], 1) }}
	if readsDegrees(s.network) {
		m.degrees = s.Edges.Degrees
	}
	return m
}
