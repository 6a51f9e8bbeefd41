package compress

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/klauspost/compress/fse"
)

// A blob is a run of frames, each of which holds symbols whose number its reader knows. A frame
// is its length as a varint, and then: one byte, which is all of them; all of them as they are;
// or, if its length is any other, their entropy code (FSE).

var errFrame = errors.New("a coded array is cut short or does not decode")

func appendFrame(blob, symbols []byte) []byte {
	if len(symbols) > 0 && bytes.Count(symbols, symbols[:1]) == len(symbols) {
		symbols = symbols[:1]
	} else if coded, err := fse.Compress(symbols, &fse.Scratch{TableLog: 12}); err == nil && len(coded) > 1 && len(coded) < len(symbols) {
		symbols = coded
	}
	return append(binary.AppendUvarint(blob, uint64(len(symbols))), symbols...)
}

// frames reads a blob. After a failure it returns zeros, and err says why.
type frames struct {
	rest []byte
	err  error
}

// number reads a varint that may be at most limit.
func (f *frames) number(limit int) int {
	n, read := binary.Uvarint(f.rest)
	if read <= 0 || n > uint64(limit) {
		f.err = errFrame
		return 0
	}
	f.rest = f.rest[read:]
	return int(n)
}

func (f *frames) next(count int) []byte {
	length := f.number(count)
	if length > len(f.rest) {
		f.err, length = errFrame, 0
	}
	frame := f.rest[:length]
	switch f.rest = f.rest[length:]; length {
	case count:
		return frame
	case 1:
		return slices.Repeat(frame, count)
	}
	symbols, err := fse.Decompress(frame, &fse.Scratch{DecompressLimit: count + 1})
	if err != nil || len(symbols) != count {
		f.err = errFrame
		return make([]byte, count)
	}
	return symbols
}

// Integers take a frame for each of their four bytes, the lowest first.

func appendIntegers(blob []byte, values []int32) []byte {
	plane := make([]byte, len(values))
	for shift := 0; shift < 32; shift += 8 {
		for i, v := range values {
			plane[i] = byte(v >> shift)
		}
		blob = appendFrame(blob, plane)
	}
	return blob
}

// integers reads values that must lie from 0 to below end.
func (f *frames) integers(count, end int) []int32 {
	values := make([]int32, count)
	for shift := 0; shift < 32; shift += 8 {
		for i, b := range f.next(count) {
			values[i] |= int32(b) << shift
		}
	}
	if slices.ContainsFunc(values, func(v int32) bool { return v < 0 || int(v) >= end }) {
		f.err = errFrame
		clear(values)
	}
	return values
}
