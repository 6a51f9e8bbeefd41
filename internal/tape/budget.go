package tape

import (
	"errors"
	"math"
	"slices"

	"github.com/graphfold/graphfold/internal/backend"
)

// ErrOverBudget is the Failure of a pass that does not fit its budget, however much it recomputes.
var ErrOverBudget = errors.New("a batch does not fit in the memory that was allowed; raise --memory, or try a smaller batch")

// budget is an arena of a fixed size. Its matrices are only promises, which take room when an
// operation uses them. If there is none, it drops matrices that can be computed again.
type budget struct {
	device   backend.Backend
	memory   backend.Memory
	size     int        // in floats
	resident []*promise // by offset
	clock    int

	// Floats computed in this pass: the first time, and again.
	first, again int
	mostRepeats  float64 // of again over first
}

// promise is the Memory of a budget's matrix.
type promise struct {
	shape    backend.Matrix
	offset   int // -1 if it has no room
	pins     int
	lastUsed int

	// It can be computed again if it has a recipe, which reads the input.
	input  backend.Rows
	recipe func()
}

func (*promise) Free() {}

func (p *promise) floats() int { return max(backend.Pad(p.shape.Floats()), backend.Align) }

// Like leaves batch norms' few rows to the device's arena, where they split no gap.
func (b *budget) Like(m backend.Matrix) backend.Matrix {
	if m.Rows <= backend.AffineRows {
		return b.device.Arena().Like(m)
	}
	m.Memory, m.Offset = nil, 0
	m.Memory = &promise{shape: m, offset: -1}
	return m
}

func (b *budget) Free(matrices ...backend.Matrix) {
	for _, m := range matrices {
		if p, ok := m.Memory.(*promise); ok {
			b.resident = slices.DeleteFunc(b.resident, func(other *promise) bool { return other == p })
			p.offset, p.recipe = -1, nil
		} else {
			b.device.Arena().Free(m)
		}
	}
}

func (b *budget) Reset() {
	b.device.Arena().Reset()
	b.resident, b.clock, b.first, b.again = b.resident[:0], 0, 0, 0
}

func (b *budget) LiveBytes() int {
	bytes := b.device.Arena().LiveBytes()
	for _, p := range b.resident {
		bytes += 4 * p.floats()
	}
	return bytes
}

// real returns where m lies now.
func (b *budget) real(m backend.Matrix) backend.Matrix {
	if p, ok := m.Memory.(*promise); ok {
		m.Memory, m.Offset = b.memory, m.Offset+p.offset
	}
	return m
}

// with runs an operation while all the matrices in its operands have room and their contents.
func (b *budget) with(operation func(), operands ...backend.Rows) {
	var pinned []*promise
	for _, x := range operands {
		backend.Rewrite(x, func(m backend.Matrix) backend.Matrix {
			if p, ok := m.Memory.(*promise); ok {
				b.restore(p)
				p.pins, pinned = p.pins+1, append(pinned, p)
			}
			return m
		})
	}
	operation()
	b.clock++
	for _, p := range pinned {
		p.pins, p.lastUsed = p.pins-1, b.clock
	}
}

func (b *budget) restore(p *promise) {
	switch {
	case p.offset >= 0:
	case p.recipe == nil: // it is about to be written for the first time
		b.place(p)
		b.first += p.floats()
	default:
		if b.again += p.floats(); float64(b.again) > b.mostRepeats*float64(b.first) {
			panic(backend.Failure{Err: ErrOverBudget})
		}
		b.with(func() {
			b.place(p)
			p.recipe()
		}, p.input)
	}
}

func (b *budget) place(p *promise) {
	if !b.displace(p) {
		b.compact()
		if !b.displace(p) {
			panic(backend.Failure{Err: ErrOverBudget})
		}
	}
}

func (p *promise) droppable() bool { return p.pins == 0 && p.recipe != nil }

// displace gives p the stretch that costs least to clear. The backward pass wants
// last what was used first, so a matrix costs less the longer it has lain unused.
func (b *budget) displace(p *promise) bool {
	least, from, to, offset := math.Inf(1), 0, 0, 0
	for i, start := 0, 0; i <= len(b.resident) && least > 0; i++ {
		if i > 0 {
			start = b.resident[i-1].offset + b.resident[i-1].floats()
		}
		cost, j := 0.0, i
		for ; j < len(b.resident) && b.resident[j].offset < start+p.floats() && cost < least; j++ {
			if other := b.resident[j]; other.droppable() {
				cost += float64(other.floats()) / float64(b.clock-other.lastUsed+1)
			} else {
				cost = math.Inf(1)
			}
		}
		if cost < least && start+p.floats() <= b.size {
			least, from, to, offset = cost, i, j, start
		}
	}
	if math.IsInf(least, 1) {
		return false
	}
	for _, dropped := range b.resident[from:to] {
		dropped.offset = -1
	}
	p.offset, b.resident = offset, slices.Replace(b.resident, from, to, p)
	return true
}

// compact drops all that it can, and moves the rest down, in pieces that do not overlap their new places.
func (b *budget) compact() {
	b.resident = slices.DeleteFunc(b.resident, func(p *promise) bool {
		if p.droppable() {
			p.offset = -1
		}
		return p.offset < 0
	})
	const mostPieces = 256
	end := 0
	for _, p := range b.resident {
		if rows := (p.offset - end) / p.shape.Row(0).Floats(); rows*mostPieces >= p.shape.Rows {
			for first := 0; first < p.shape.Rows; first += rows {
				src := p.shape.Row(first)
				src.Memory, src.Rows = b.memory, min(rows, p.shape.Rows-first)
				dst := src
				dst.Offset, src.Offset = dst.Offset+end, src.Offset+p.offset
				b.device.Store(dst, src)
			}
			p.offset = end
		}
		end = p.offset + p.floats()
	}
}
