package serve

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unicode/utf8"
)

var order = binary.LittleEndian

// datatype reads one of the protocol's types from its binary form. The zero value is BYTES.
type datatype struct {
	size int
	read func([]byte) float64
}

// FP16 would round features, and BOOL is no model's input.
var datatypes = map[string]datatype{
	typeText:    {},
	"UINT8":     {1, func(b []byte) float64 { return float64(b[0]) }},
	"UINT16":    {2, func(b []byte) float64 { return float64(order.Uint16(b)) }},
	"UINT32":    {4, func(b []byte) float64 { return float64(order.Uint32(b)) }},
	"UINT64":    {8, func(b []byte) float64 { return float64(order.Uint64(b)) }},
	"INT8":      {1, func(b []byte) float64 { return float64(int8(b[0])) }},
	"INT16":     {2, func(b []byte) float64 { return float64(int16(order.Uint16(b))) }},
	"INT32":     {4, func(b []byte) float64 { return float64(int32(order.Uint32(b))) }},
	typeInt64:   {8, func(b []byte) float64 { return float64(int64(order.Uint64(b))) }},
	typeFloat32: {4, func(b []byte) float64 { return float64(math.Float32frombits(order.Uint32(b))) }},
	typeFloat64: {8, func(b []byte) float64 { return math.Float64frombits(order.Uint64(b)) }},
}

// lengthBytes precede each cell of BYTES.
const lengthBytes = 4

func (d datatype) decode(cells []byte) (t tensor, err error) {
	if d.read != nil {
		if len(cells)%d.size != 0 {
			return t, fmt.Errorf("its %d bytes are not whole values of %d", len(cells), d.size)
		}
		t.numbers = make([]float64, len(cells)/d.size)
		for i := range t.numbers {
			t.numbers[i] = d.read(cells[i*d.size:])
		}
		return t, nil
	}
	for len(cells) > 0 {
		if len(cells) < lengthBytes || int64(order.Uint32(cells)) > int64(len(cells)-lengthBytes) {
			return t, errors.New("its last string is cut short")
		}
		text := cells[lengthBytes:][:order.Uint32(cells)]
		if !utf8.Valid(text) {
			return t, fmt.Errorf("its string %d is not UTF-8", len(t.texts))
		}
		t.texts, cells = append(t.texts, string(text)), cells[lengthBytes+len(text):]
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
