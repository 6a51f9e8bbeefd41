//go:build linux

package main

import (
	"archive/zip"
	"cmp"
	"encoding/binary"
	"io"
	"os"
	"slices"

	"github.com/klauspost/compress/flate"

	"github.com/graphfold/graphfold/internal/npy"
)

// arrayStarter begins an archive's next array, and returns where its cells go.
type arrayStarter func(name, kind string, shape ...int) io.Writer

func writeNPZ(path string, method uint16, fill func(arrayStarter) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(file)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	err = fill(func(name, kind string, shape ...int) io.Writer {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: method})
		if err != nil {
			return io.Discard // the archive keeps the error for Close
		}
		_, _ = io.WriteString(w, npy.Header(kind, shape...))
		return w
	})
	return cmp.Or(err, archive.Close(), file.Close())
}

func writeCells[T any](w io.Writer, lists ...[]T) (err error) {
	for _, cells := range lists {
		for piece := range slices.Chunk(cells, 1<<16) {
			err = cmp.Or(err, binary.Write(w, binary.LittleEndian, piece))
		}
	}
	return err
}
