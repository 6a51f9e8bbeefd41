package tensorfile

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"golang.org/x/sys/cpu"

	"github.com/graphfold/graphfold/internal/hugepages"
	"github.com/graphfold/graphfold/internal/parallel"
	"github.com/graphfold/graphfold/internal/rawbytes"
)

// encoded returns values as a file holds them, which on most machines is their own memory.
func encoded[T float32 | int64](values []T) []byte {
	if !cpu.IsBigEndian {
		return rawbytes.Of(values)
	}
	bytes, _ := binary.Append(nil, little, values) // it can write any number
	return bytes
}

// decoded is the reverse of encoded, and takes over memory, which must be aligned.
func decoded(memory []byte) []float32 {
	values := rawbytes.As[float32](memory)
	if cpu.IsBigEndian {
		_, _ = binary.Decode(memory, little, values) // their sizes are equal
	}
	return values
}

// readBytes returns each tensor's, aligned for float32. Each has its own memory, so that keeping one does not keep all.
func (h header) readBytes(r io.ReaderAt, names []string) (map[string][]byte, error) {
	type piece struct {
		name   string
		at     int64
		memory []byte
	}
	var pieces []piece
	all := map[string][]byte{}
	for _, name := range names {
		offsets := h.entries[name].Offsets
		at, bytes := h.end+offsets[0], int(offsets[1]-offsets[0])
		all[name] = rawbytes.Of(hugepages.Make[float32]((bytes + valueBytes - 1) / valueBytes))[:bytes]
		for memory := range slices.Chunk(all[name], pieceBytes) {
			pieces = append(pieces, piece{name, at, memory})
			at += pieceBytes
		}
	}
	errs := make([]error, len(pieces))
	parallel.Spans(len(pieces), 1, func(first, end int) {
		for i, p := range pieces[first:end] {
			if n, err := r.ReadAt(p.memory, p.at); n < len(p.memory) {
				errs[first+i] = fmt.Errorf("tensor %q at byte %d: %w", p.name, p.at+int64(n), err)
			}
		}
	})
	return all, cmp.Or(errs...)
}
