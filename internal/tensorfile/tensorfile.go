// Package tensorfile reads and writes float32 tensors and bytes in the safetensors
// format: a little-endian 64-bit length, a JSON header of that length, and then
// the tensors' little-endian bytes with no gaps.
package tensorfile

import (
	"errors"
	"iter"
	"maps"
	"math"
	"slices"
)

// Tensor is a row-major array. An empty Shape is a scalar.
type Tensor struct {
	Shape []int
	Data  []float32
}

// File is the content of a safetensors file. The metadata key "checksum"
// belongs to this package: Write adds it, and the readers take it out.
type File struct {
	Metadata map[string]string
	Tensors  map[string]Tensor
	Blobs    map[string][]byte   // tensors of bytes, with one dimension; ReadForeign gives them as Integers
	Integers map[string]Integers // only for ReadForeign and WriteForeign
}

// ErrPickle is among the causes of a failed read if the file is PyTorch's own.
var ErrPickle = errors.New("as torch.save writes")

var (
	errNotSafetensors = errors.New("not a safetensors file")
	errDamaged        = errors.New("damaged file")
	errNoChecksum     = errors.New("no checksum in its metadata, so graphfold did not write it as a model; graphfold import reads PyTorch's weights")
	errDType          = errors.New("unsupported dtype")
)

const (
	metadataKey = "__metadata__"
	checksumKey = "checksum"
	float32Type = "F32"
	byteType    = "U8"

	lengthBytes    = 8
	valueBytes     = 4
	maxHeaderBytes = 100_000_000 // the reference implementation reads no more
	pieceBytes     = 8 << 20     // read by one core; with less, two would often clear the same huge page
)

// entry describes one tensor in the header.
type entry struct {
	DType   string  `json:"dtype"`
	Shape   []int   `json:"shape"`
	Offsets []int64 `json:"data_offsets"` // start and end, counted from the end of the header
}

func (e entry) isBlob() bool { return e.DType == byteType && len(e.Shape) == 1 }

// countValues multiplies out a shape; ok is false if a size is negative or the bytes would overflow an int.
func countValues(shape []int) (count int, ok bool) {
	count = 1
	for _, size := range shape {
		if size < 0 || size > 0 && count > math.MaxInt/valueBytes/size {
			return 0, false
		}
		count *= size
	}
	return count, true
}

// inOrder visits a map by increasing key.
func inOrder[V any](m map[string]V) iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, key := range slices.Sorted(maps.Keys(m)) {
			if !yield(key, m[key]) {
				return
			}
		}
	}
}
