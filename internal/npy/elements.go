package npy

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Number is a type that elements can be converted to.
type Number interface {
	int32 | int64 | float32 | float64
}

// Read returns the elements, row after row. Floats are rounded, and one that is
// too large becomes infinite. An integer that would change is an error.
func Read[T Number](a *Array) ([]T, error) {
	values := make([]T, a.elements)
	err := scanInto(a, func(first, n int) []T { return values[first:][:n] }, func(int, []T) {})
	return byRows(a, values), err
}

// Scan converts as Read does, but calls use with each run of elements in the
// order that they are stored, and with the place of the run's first.
func Scan[T Number](a *Array, use func(first int, run []T)) error {
	var scratch []T
	return scanInto(a, func(_, n int) []T {
		scratch = slices.Grow(scratch[:0], n)
		return scratch[:n]
	}, use)
}

func scanInto[T Number](a *Array, room func(first, n int) []T, use func(first int, run []T)) error {
	if a.IsText() {
		return errors.New("it holds text, not numbers")
	}
	return a.eachChunk(func(first int, chunk []byte) error {
		run := room(first, len(chunk)/a.elementBytes)
		if i := convert(run, chunk, a.Kind, a.elementBytes); i >= 0 {
			return fmt.Errorf("element %d is not a whole number, or is too large", first+i)
		}
		use(first, run)
		return nil
	})
}

// Strings returns text or integers as text, row after row.
func (a *Array) Strings() ([]string, error) {
	var all []string
	if !a.IsText() {
		numbers, err := Read[int64](a)
		for _, n := range numbers {
			all = append(all, strconv.FormatInt(n, 10))
		}
		return all, err
	}
	err := a.eachChunk(func(_ int, chunk []byte) error {
		var runes []rune
		for element := range slices.Chunk(chunk, a.elementBytes) {
			if a.Kind == 'U' {
				runes = runes[:0]
				for code := range slices.Chunk(element, 4) {
					runes = append(runes, rune(binary.LittleEndian.Uint32(code)))
				}
				element = []byte(string(runes))
			}
			all = append(all, strings.TrimRight(string(element), "\x00"))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return byRows(a, all), nil
}

// eachChunk calls use with runs of whole elements, little-endian, and the place of the first.
func (a *Array) eachChunk(use func(first int, chunk []byte) error) error {
	const chunkBytes = 256 << 10
	step := max(1, min(a.elements, chunkBytes/a.elementBytes))
	buffer := make([]byte, step*a.elementBytes)
	word := cmp.Or(characterBytes[a.Kind], a.elementBytes) // what has a byte order
	for first := 0; first < a.elements; first += step {
		chunk := buffer[:min(step, a.elements-first)*a.elementBytes]
		if _, err := io.ReadFull(a.data, chunk); err != nil {
			return fmt.Errorf("the file is cut off or damaged: %w", err)
		}
		if a.bigEndian {
			for swapped := range slices.Chunk(chunk, word) {
				slices.Reverse(swapped)
			}
		}
		if err := use(first, chunk); err != nil {
			return err
		}
	}
	// A zip member's checksum is tested only at its end.
	if _, err := a.data.Read(buffer[:1]); err != nil && err != io.EOF {
		return fmt.Errorf("the file is damaged: %w", err)
	}
	return nil
}

// convert returns the place of the first element that an integer T cannot hold, or -1.
func convert[T Number](dst []T, src []byte, kind byte, size int) int {
	le, isInteger := binary.LittleEndian, T(1)/2 == 0
	switch { // what nearly all features and edges are
	case kind == 'f' && size == 4 && !isInteger:
		for i := range dst {
			dst[i] = T(math.Float32frombits(le.Uint32(src[4*i:][:4])))
		}
		return -1
	case kind == 'f' && size == 8 && !isInteger:
		for i := range dst {
			dst[i] = T(math.Float64frombits(le.Uint64(src[8*i:][:8])))
		}
		return -1
	case kind == 'i' && size == 4:
		for i := range dst {
			dst[i] = T(int32(le.Uint32(src[4*i:][:4])))
		}
		return -1
	}
	for i := range dst {
		var bits uint64
		switch size {
		case 1:
			bits = uint64(src[i])
		case 2:
			bits = uint64(le.Uint16(src[2*i:]))
		case 4:
			bits = uint64(le.Uint32(src[4*i:]))
		default:
			bits = le.Uint64(src[8*i:])
		}
		var exact bool
		switch kind {
		case 'i':
			n := int64(bits) << (64 - 8*size) >> (64 - 8*size)
			dst[i] = T(n)
			exact = int64(dst[i]) == n
		case 'f':
			x := math.Float64frombits(bits)
			switch size {
			case 2:
				x = Half(uint16(bits))
			case 4:
				x = float64(math.Float32frombits(uint32(bits)))
			}
			dst[i] = T(x)
			exact = float64(dst[i]) == x
		default:
			dst[i] = T(bits)
			exact = dst[i] >= 0 && uint64(dst[i]) == bits
		}
		if isInteger && !exact {
			return i
		}
	}
	return -1
}

// Half returns the value of a 16-bit float.
func Half(bits uint16) float64 {
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	x := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		x = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		x = math.Inf(1)
	case exponent == 31:
		x = math.NaN()
	}
	return math.Copysign(x, float64(int16(bits)))
}

// byRows reorders the elements of an array that is stored column after column.
func byRows[T any](a *Array, stored []T) []T {
	if !a.fortran || len(a.Shape) < 2 || len(stored) == 0 {
		return stored
	}
	rows, columns := a.Shape[0], a.Shape[1]
	values := make([]T, len(stored))
	for row := range rows {
		for column := range columns {
			values[row*columns+column] = stored[column*rows+row]
		}
	}
	return values
}
