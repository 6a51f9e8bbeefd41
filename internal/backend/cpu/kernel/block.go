package kernel

import (
	"math"
	"unsafe"
)

// floats returns how many of Data's floats so many cells take.
func (b *Block) floats(cells int) int {
	if b.Half {
		return (cells + 1) / 2
	}
	return cells
}

// At returns the block that starts at a cell of b. If b is Half, col must be even.
func (b Block) At(row, col int) Block {
	b.Data = b.Data[row*b.Stride+b.floats(col):]
	return b
}

// Row returns the floats that hold the first cols cells of a row.
func (b Block) Row(row, cols int) []float32 { return b.Data[row*b.Stride:][:b.floats(cols)] }

// Cell returns a cell of either type.
func (b *Block) Cell(row, col int) float32 {
	if b.Half {
		return widen(pair(&b.Data[row*b.Stride+col>>1])[col&1])
	}
	return b.Data[row*b.Stride+col]
}

// SetCell rounds x if b is Half.
func (b *Block) SetCell(row, col int, x float32) {
	if b.Half {
		pair(&b.Data[row*b.Stride+col>>1])[col&1] = round(x)
	} else {
		b.Data[row*b.Stride+col] = x
	}
}

// pair views a float's place as two bfloat16.
func pair(place *float32) *[2]uint16 { return (*[2]uint16)(unsafe.Pointer(place)) }

func widen(half uint16) float32 { return math.Float32frombits(uint32(half) << 16) }

// round returns the nearest bfloat16, and of two the even one.
func round(x float32) uint16 {
	if x != x { // the carry could make a NaN infinity or zero
		return math.MaxUint16
	}
	bits := math.Float32bits(x)
	return uint16((bits + roundingBias + bits>>16&1) >> 16)
}
