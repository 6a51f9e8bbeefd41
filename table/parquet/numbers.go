package parquet

import (
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"
)

// This file spares stored numbers the way through text.

// floatBitsOf returns the size with which writeFloat writes a type's usual values as its own writer would, or else 0.
func floatBitsOf(t parquet.Type) int {
	if logical := t.LogicalType(); logical != nil {
		if integer, ok := logical.Value.(*format.IntType); !ok || !integer.IsSigned {
			return 0
		}
	}
	return map[parquet.Kind]int{parquet.Float: 32, parquet.Double: 64, parquet.Int32: 64, parquet.Int64: 64}[t.Kind()]
}

// gather fills dst with the numbers of a page, from the first that is wanted.
type gather func(dst []float64, first int)

// numbersOf returns nil for a page with a null, or with a number whose text says more than its float64.
func numbersOf(page parquet.Page) gather {
	if page.NumNulls() > 0 {
		return nil
	}
	data, count := page.Data(), int(page.NumValues())
	var indices []int32
	if dictionary := page.Dictionary(); dictionary != nil {
		indices, data = data.Int32(), dictionary.Page().Data()
		if len(indices) != count {
			return nil
		}
	}
	switch data.Kind() {
	case encoding.Int32:
		return gatherFrom(data.Int32(), indices, count)
	case encoding.Int64:
		return gatherFrom(data.Int64(), indices, count)
	case encoding.Float:
		return gatherFrom(data.Float(), indices, count)
	case encoding.Double:
		return gatherFrom(data.Double(), indices, count)
	}
	return nil
}

// gatherFrom takes the values in the order of the indices, or with none in their own.
func gatherFrom[T int32 | int64 | float32 | float64](values []T, indices []int32, count int) gather {
	if indices == nil && len(values) != count {
		return nil
	}
	isOdd := func(x T) bool { return !(math.Abs(float64(x)) < 1<<53) }
	if len(values) <= count && slices.ContainsFunc(values, isOdd) ||
		len(values) > count && slices.ContainsFunc(indices, func(i int32) bool { return isOdd(values[i]) }) { // many pages share a large dictionary
		return nil
	}
	// Adding 0 turns -0 into the 0 that its text would be.
	if indices == nil {
		return func(dst []float64, first int) {
			for i, x := range values[first:][:len(dst)] {
				dst[i] = float64(x) + 0
			}
		}
	}
	return func(dst []float64, first int) {
		for i, index := range indices[first:][:len(dst)] {
			dst[i] = float64(values[index]) + 0
		}
	}
}
