package tensorfile

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/graphfold/graphfold/internal/atomicfile"
)

// Write saves f with a checksum, replacing path atomically. Equal contents give
// equal bytes. Names and metadata must be valid UTF-8.
func Write(path string, f File) error {
	header, err := encodeHeader(f)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		if _, err := w.Write(header); err != nil {
			return err
		}
		for _, tensor := range inOrder(f.Tensors) {
			if err := writeValues(w, tensor.Data); err != nil {
				return err
			}
		}
		for _, blob := range inOrder(f.Blobs) {
			if _, err := w.Write(blob); err != nil {
				return err
			}
		}
		return nil
	})
}

// Size returns the bytes that Write would write.
func Size(f File) (int, error) {
	header, err := encodeHeader(f)
	size := len(header)
	for _, tensor := range f.Tensors {
		size += valueBytes * len(tensor.Data)
	}
	for _, blob := range f.Blobs {
		size += len(blob)
	}
	return size, err
}

// encodeHeader returns all that comes before the tensors' bytes.
func encodeHeader(f File) ([]byte, error) {
	metadata := map[string]string{checksumKey: checksum(f)}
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
	for name, tensor := range inOrder(f.Tensors) {
		if name == metadataKey || !utf8.ValidString(name) {
			return nil, fmt.Errorf("tensor name %q is reserved or not UTF-8", name)
		}
		if count, ok := countValues(tensor.Shape); !ok || count != len(tensor.Data) {
			return nil, fmt.Errorf("tensor %q has shape %v but %d values", name, tensor.Shape, len(tensor.Data))
		}
		end := start + valueBytes*int64(len(tensor.Data))
		shape := append([]int{}, tensor.Shape...) // a scalar's is [], never null
		fields[name] = entry{DType: float32Type, Shape: shape, Offsets: []int64{start, end}}
		start = end
	}

	for name, blob := range inOrder(f.Blobs) {
		if fields[name] != nil || !utf8.ValidString(name) {
			return nil, fmt.Errorf("tensor name %q is taken or not UTF-8", name)
		}
		fields[name] = entry{DType: byteType, Shape: []int{len(blob)}, Offsets: []int64{start, start + int64(len(blob))}}
		start += int64(len(blob))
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
