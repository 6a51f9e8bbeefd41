package serve

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/graphfold/graphfold/internal/rawbytes"
)

var order = binary.LittleEndian

// datatype reads one of the protocol's types from its binary form. The zero value is BYTES.
type datatype struct {
	size  int
	widen func(numbers []float64, cells []byte)
}

// FP16 would round features, and BOOL is no model's input.
var datatypes = map[string]datatype{
	typeText: {},
	"UINT8":  {1, widen[uint8]}, "UINT16": {2, widen[uint16]}, "UINT32": {4, widen[uint32]}, "UINT64": {8, widen[uint64]},
	"INT8": {1, widen[int8]}, "INT16": {2, widen[int16]}, "INT32": {4, widen[int32]}, typeInt64: {8, widen[int64]},
	typeFloat32: {4, widen[float32]}, typeFloat64: {8, widen[float64]},
}

// widen goes through a buffer, since the cells may begin at any byte.
func widen[T rawbytes.Number](numbers []float64, cells []byte) {
	var aligned [256]T
	for some := range slices.Chunk(numbers, len(aligned)) {
		values := aligned[:len(some)]
		cells = cells[copy(rawbytes.Of(values), cells):]
		for i, x := range values {
			some[i] = float64(x)
		}
	}
}

// lengthBytes precede each cell of BYTES.
const lengthBytes = 4

func (d datatype) decode(cells []byte) (t tensor, err error) {
	if d.widen != nil {
		if len(cells)%d.size != 0 {
			return t, fmt.Errorf("its %d bytes are not whole values of %d", len(cells), d.size)
		}
		t.numbers = spareNumbers.get(len(cells) / d.size)
		d.widen(t.numbers, cells)
		return t, nil
	}
	for all := string(cells); len(cells) > 0; { // one allocation holds them all
		if len(cells) < lengthBytes || int64(order.Uint32(cells)) > int64(len(cells)-lengthBytes) {
			return t, errors.New("its last string is cut short")
		}
		text := all[len(all)-len(cells)+lengthBytes:][:order.Uint32(cells)]
		if !utf8.ValidString(text) {
			return t, fmt.Errorf("its string %d is not UTF-8", len(t.texts))
		}
		t.texts, cells = append(spareTexts.grow(t.texts, 1), text), cells[lengthBytes+len(text):]
	}
	return t, nil
}

// binary returns the cells as FP64 or BYTES.
func (t tensor) binary() []byte {
	cells := make([]byte, 0, 8*t.cells())
	for _, x := range t.numbers {
		cells = order.AppendUint64(cells, math.Float64bits(x))
	}
	for _, text := range t.texts {
		cells = append(order.AppendUint32(cells, uint32(len(text))), text...)
	}
	return cells
}
