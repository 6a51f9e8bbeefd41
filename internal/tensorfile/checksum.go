package tensorfile

import (
	"encoding/binary"
	"fmt"

	"github.com/zeebo/xxh3"
)

// checksum hashes the content rather than the bytes, so it survives another
// program saving the same content in another order. Every list and string
// follows its length, so that no two contents feed the hash the same bytes.
func checksum(f File) string {
	hash := xxh3.New() // writes to it cannot fail
	number := func(n int) { _, _ = hash.Write(binary.LittleEndian.AppendUint64(nil, uint64(n))) }
	text := func(s string) {
		number(len(s))
		_, _ = hash.WriteString(s)
	}

	number(len(f.Metadata))
	for key, value := range inOrder(f.Metadata) {
		text(key)
		text(value)
	}
	number(len(f.Tensors))
	for name, tensor := range inOrder(f.Tensors) {
		text(name)
		number(len(tensor.Shape))
		for _, size := range tensor.Shape {
			number(size)
		}
		_, _ = hash.Write(encoded(tensor.Data))
	}
	for name, blob := range inOrder(f.Blobs) {
		text(name)
		number(len(blob))
		_, _ = hash.Write(blob)
	}
	return fmt.Sprintf("xxh3-128:%x", hash.Sum128().Bytes())
}
