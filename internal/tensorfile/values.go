package tensorfile

import (
	"encoding/binary"
	"io"
	"math"
	"slices"
)

func writeValues(w io.Writer, values []float32) error {
	buffer := make([]byte, valueBytes*min(len(values), chunkValues))
	for chunk := range slices.Chunk(values, chunkValues) {
		for i, value := range chunk {
			binary.LittleEndian.PutUint32(buffer[valueBytes*i:], math.Float32bits(value))
		}
		if _, err := w.Write(buffer[:valueBytes*len(chunk)]); err != nil {
			return err
		}
	}
	return nil
}

func readValues(values []float32, r io.Reader) error {
	buffer := make([]byte, valueBytes*min(len(values), chunkValues))
	for chunk := range slices.Chunk(values, chunkValues) {
		if _, err := io.ReadFull(r, buffer[:valueBytes*len(chunk)]); err != nil {
			return err
		}
		for i := range chunk {
			chunk[i] = math.Float32frombits(binary.LittleEndian.Uint32(buffer[valueBytes*i:]))
		}
	}
	return nil
}
