package tensorfile

import (
	"encoding/binary"
	"math"

	"github.com/graphfold/graphfold/internal/hugepages"
)

// Integers is a row-major array of whole numbers, which only other programs' files hold.
type Integers struct {
	Shape []int
	Data  []int64
}

const (
	integerType  = "I64"
	integerBytes = 8
)

// foreignType is a dtype that is read as float32, or else as int64.
type foreignType struct {
	bytes   int64
	float   func([]byte) float32
	integer func([]byte) int64
}

var little = binary.LittleEndian

var foreignTypes = map[string]foreignType{
	"F64":       {bytes: 8, float: func(b []byte) float32 { return float32(math.Float64frombits(little.Uint64(b))) }},
	"F16":       {bytes: 2, float: func(b []byte) float32 { return widenHalf(little.Uint16(b)) }},
	"BF16":      {bytes: 2, float: func(b []byte) float32 { return math.Float32frombits(uint32(little.Uint16(b)) << 16) }},
	integerType: {bytes: integerBytes, integer: func(b []byte) int64 { return int64(little.Uint64(b)) }},
	"I32":       {bytes: 4, integer: func(b []byte) int64 { return int64(int32(little.Uint32(b))) }},
	"I16":       {bytes: 2, integer: func(b []byte) int64 { return int64(int16(little.Uint16(b))) }},
	"I8":        {bytes: 1, integer: func(b []byte) int64 { return int64(int8(b[0])) }},
	byteType:    {bytes: 1, integer: func(b []byte) int64 { return int64(b[0]) }},
	"BOOL":      {bytes: 1, integer: func(b []byte) int64 { return int64(b[0]) }},
}

// widenHalf converts an IEEE binary16.
func widenHalf(half uint16) float32 {
	sign, exponent, fraction := uint32(half>>15)<<31, uint32(half>>10&0x1F), uint32(half&0x3FF)
	switch exponent {
	case 0:
		return math.Float32frombits(sign | math.Float32bits(float32(fraction)*0x1p-24))
	case 0x1F:
		return math.Float32frombits(sign | 0xFF<<23 | fraction<<13)
	}
	return math.Float32frombits(sign | (exponent+127-15)<<23 | fraction<<13)
}

// add puts a tensor of this type in f.
func (t foreignType) add(f *File, name string, shape []int, raw []byte) {
	if t.float != nil {
		f.Tensors[name] = Tensor{shape, convert(raw, int(t.bytes), t.float)}
		return
	}
	if f.Integers == nil {
		f.Integers = map[string]Integers{}
	}
	f.Integers[name] = Integers{shape, convert(raw, int(t.bytes), t.integer)}
}

func convert[T float32 | int64](raw []byte, width int, value func([]byte) T) []T {
	values := hugepages.Make[T](len(raw) / width)
	for i := range values {
		values[i] = value(raw[i*width:])
	}
	return values
}
