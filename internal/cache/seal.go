package cache

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"

	"github.com/zeebo/xxh3"
)

const trailerBytes = 16

var errDamaged = errors.New("the file is damaged")

// seal returns a value in gob, then the length and the hash of that.
func seal(value any) ([]byte, error) {
	var buffer bytes.Buffer
	err := gob.NewEncoder(&buffer).Encode(value)
	text := buffer.Bytes()
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(text, uint64(len(text))), xxh3.Hash(text)), err
}

// unseal reads the value with which content ends.
func unseal(content []byte, value any) error {
	if len(content) < trailerBytes || sealedBytes(content) < trailerBytes || sealedBytes(content) > int64(len(content)) {
		return errDamaged
	}
	text := content[int64(len(content))-sealedBytes(content) : len(content)-trailerBytes]
	if xxh3.Hash(text) != binary.LittleEndian.Uint64(content[len(content)-8:]) {
		return errDamaged
	}
	return gob.NewDecoder(bytes.NewReader(text)).Decode(value)
}

func sealedBytes(content []byte) int64 {
	return int64(binary.LittleEndian.Uint64(content[len(content)-trailerBytes:])) + trailerBytes
}
