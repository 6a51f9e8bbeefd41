package serve

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/graphfold/graphfold/internal/rawbytes"
)

func TestBinaryNumbersOfEveryTypeAtAnOddPlace(t *testing.T) {
	checkDatatype[uint8](t, "UINT8")
	checkDatatype[uint16](t, "UINT16")
	checkDatatype[uint32](t, "UINT32")
	checkDatatype[uint64](t, "UINT64")
	checkDatatype[int8](t, "INT8")
	checkDatatype[int16](t, "INT16")
	checkDatatype[int32](t, "INT32")
	checkDatatype[int64](t, "INT64")
	checkDatatype[float32](t, "FP32")
	checkDatatype[float64](t, "FP64")
}

func checkDatatype[T rawbytes.Number](t *testing.T, name string) {
	values, want := make([]T, 601), make([]float64, 601)
	for i := range values {
		values[i] = T(9_999_991*(i-300)) / 7
		want[i] = float64(values[i])
	}
	if got := must(datatypes[name].decode(must(binary.Append([]byte{0}, order, values))[1:])); !slices.Equal(got.numbers, want) {
		t.Errorf("%s: got %v", name, got.numbers)
	}
}
