package tensorfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"slices"
)

// header is what a file claims to hold.
type header struct {
	metadata map[string]string
	entries  map[string]entry
	end      int64 // where in the file the tensors' bytes start
}

func readHeader(r io.Reader, size int64) (header, error) {
	opening := make([]byte, lengthBytes+1)
	if size == 0 {
		return header{}, fmt.Errorf("%w: it is empty", errNotSafetensors)
	} else if size < int64(len(opening)) {
		return header{}, fmt.Errorf("%w: it ends at byte %d, before any header", errNotSafetensors, size)
	}
	if _, err := io.ReadFull(r, opening); err != nil {
		return header{}, fmt.Errorf("reading the header's length: %w", err)
	}

	length := binary.LittleEndian.Uint64(opening)
	switch {
	case opening[lengthBytes] != '{' || length == 0:
		return header{}, wrongFormat(opening, fmt.Sprintf("no JSON header starts at byte %d", lengthBytes))
	case length > maxHeaderBytes:
		return header{}, wrongFormat(opening,
			fmt.Sprintf("it opens with a header length of %d bytes, and the limit is %d", length, maxHeaderBytes))
	case int64(length) > size-lengthBytes:
		return header{}, damaged("it is cut off at byte %d, in a header that ends at byte %d", size, lengthBytes+length)
	}
	text := make([]byte, length)
	text[0] = opening[lengthBytes]
	if _, err := io.ReadFull(r, text[1:]); err != nil {
		return header{}, fmt.Errorf("reading the header: %w", err)
	}
	return parseHeader(text)
}

// wrongFormat names the formats that get mistaken for safetensors, or else gives the fallback cause.
func wrongFormat(opening []byte, cause string) error {
	const pickled = "%w: it is %s, %w; save the tensors with safetensors.torch.save_file instead"
	switch {
	case bytes.HasPrefix(opening, []byte("PK\x03\x04")):
		return fmt.Errorf(pickled, errNotSafetensors, "a zip archive", ErrPickle)
	case opening[0] == 0x80 && 2 <= opening[1] && opening[1] <= 5:
		return fmt.Errorf(pickled, errNotSafetensors, "a Python pickle", ErrPickle)
	case bytes.HasPrefix(opening, []byte("\x1f\x8b")):
		cause = "it is compressed with gzip; unpack it first"
	}
	return fmt.Errorf("%w: %s", errNotSafetensors, cause)
}

// layout returns the tensors' names in file order, after checking that they
// fill the rest of the file exactly. That bounds what a reader allocates.
func (h header) layout(fileSize int64, foreign bool) ([]string, error) {
	names := slices.Sorted(maps.Keys(h.entries))
	slices.SortStableFunc(names, func(a, b string) int {
		return slices.Compare(h.entries[a].Offsets, h.entries[b].Offsets)
	})

	available := fileSize - h.end
	var used int64
	for _, name := range names {
		e := h.entries[name]
		start, end := e.Offsets[0], e.Offsets[1]
		count, ok := countValues(e.Shape)
		var width int64
		if e.DType == float32Type {
			width = valueBytes
		} else if foreign || e.isBlob() {
			width = foreignTypes[e.DType].bytes
		}
		switch {
		case width == 0:
			return nil, fmt.Errorf("tensor %.200q: %w %.20q; save it as %s", name, errDType, e.DType, float32Type)
		case start != used:
			return nil, damaged("tensor %.200q starts at data offset %d instead of %d, leaving a gap or an overlap", name, start, used)
		case !ok || end < start || (end-start)%width != 0 || (end-start)/width != int64(count):
			return nil, damaged("tensor %.200q has shape %v, which does not match its data offsets %v", name, e.Shape, e.Offsets)
		case end > available:
			return nil, damaged("it is cut off at byte %d, %d bytes before the end of tensor %.200q", fileSize, end-available, name)
		}
		used = end
	}
	if used != available {
		return nil, damaged("the %d bytes from byte %d belong to no tensor", available-used, h.end+used)
	}
	return names, nil
}
