package tensorfile

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/graphfold/graphfold/internal/atomicfile"
)

// Write saves f with a checksum, replacing path atomically. Equal contents give
// equal bytes. Names and metadata must be valid UTF-8.
func Write(path string, f File) error { return write(path, f, checksum(f)) }

// WriteForeign saves f for other programs, with no checksum and with its Integers.
func WriteForeign(path string, f File) error { return write(path, f, "") }

func write(path string, f File, sum string) error {
	header, err := encodeHeader(f, sum)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	parts := [][]byte{header}
	for _, integers := range inOrder(f.Integers) {
		parts = append(parts, encoded(integers.Data))
	}
	for _, tensor := range inOrder(f.Tensors) {
		parts = append(parts, encoded(tensor.Data))
	}
	for _, blob := range inOrder(f.Blobs) {
		parts = append(parts, blob)
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		for _, part := range parts {
			if _, err := w.Write(part); err != nil {
				return err
			}
		}
		return nil
	})
}

// Size returns the bytes that Write would write.
func Size(f File) (int, error) {
	header, err := encodeHeader(f, checksum(File{})) // every checksum is as long, and this one reads no tensor
	size := len(header)
	for _, tensor := range f.Tensors {
		size += valueBytes * len(tensor.Data)
	}
	for _, blob := range f.Blobs {
		size += len(blob)
	}
	return size, err
}

// encodeHeader returns all that comes before the tensors' bytes. A foreign file has an empty sum.
func encodeHeader(f File, sum string) ([]byte, error) {
	metadata := map[string]string{}
	if sum != "" {
		if metadata[checksumKey] = sum; f.Integers != nil {
			return nil, errors.New("our own files hold no integers")
		}
	}
	for key, value := range inOrder(f.Metadata) {
		// JSON would alter invalid UTF-8, and the file would then fail its own checksum.
		if key == checksumKey || !utf8.ValidString(key) {
			return nil, fmt.Errorf("metadata key %q is reserved or not UTF-8", key)
		}
		if !utf8.ValidString(value) {
			return nil, fmt.Errorf("the value of metadata key %q is not UTF-8", key)
		}
		metadata[key] = value
	}

	fields := map[string]any{metadataKey: metadata}
	var start int64
	var err error
	add := func(name, dtype string, shape []int, values int, width int64) {
		if count, ok := countValues(shape); fields[name] != nil || !utf8.ValidString(name) {
			err = cmp.Or(err, fmt.Errorf("tensor name %q is reserved, taken or not UTF-8", name))
		} else if !ok || count != values {
			err = cmp.Or(err, fmt.Errorf("tensor %q has shape %v but %d values", name, shape, values))
		}
		end := start + width*int64(values)
		fields[name] = entry{DType: dtype, Shape: append([]int{}, shape...), Offsets: []int64{start, end}} // a scalar's shape is [], never null
		start = end
	}
	// The widest come first, so that each is aligned.
	for name, integers := range inOrder(f.Integers) {
		add(name, integerType, integers.Shape, len(integers.Data), integerBytes)
	}
	for name, tensor := range inOrder(f.Tensors) {
		add(name, float32Type, tensor.Shape, len(tensor.Data), valueBytes)
	}
	for name, blob := range inOrder(f.Blobs) {
		add(name, byteType, []int{len(blob)}, len(blob), 1)
	}
	if err != nil {
		return nil, err
	}

	text, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	for len(text)%lengthBytes != 0 {
		text = append(text, ' ') // aligns the data for readers that map the file
	}
	if len(text) > maxHeaderBytes {
		return nil, fmt.Errorf("its header takes %d bytes, and the limit is %d", len(text), maxHeaderBytes)
	}
	return append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...), nil
}
