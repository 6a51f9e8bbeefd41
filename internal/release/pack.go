package main

import (
	"archive/tar"
	"archive/zip"
	"cmp"
	"compress/gzip"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"
)

// stamp is every file's time, so that one commit and one Go give the same bytes.
var stamp = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func modeOf(name string) fs.FileMode {
	if strings.TrimSuffix(name, ".exe") == "graphfold" {
		return 0o755
	}
	return 0o644
}

// each writes the files in order, each to the writer that begin returns for it.
func (a archive) each(begin func(name string) (io.Writer, error)) error {
	for _, name := range slices.Sorted(maps.Keys(a)) {
		w, err := begin(name)
		if err != nil {
			return err
		} else if _, err := w.Write(a[name]); err != nil {
			return err
		}
	}
	return nil
}

func (a archive) writeTar(top string) func(io.Writer) error {
	return func(w io.Writer) error {
		packed := gzip.NewWriter(w)
		files := tar.NewWriter(packed)
		return cmp.Or(a.each(func(name string) (io.Writer, error) {
			return files, files.WriteHeader(&tar.Header{Name: top + "/" + name, Size: int64(len(a[name])), Mode: int64(modeOf(name)), ModTime: stamp})
		}), files.Close(), packed.Close())
	}
}

func (a archive) writeZip(top string) func(io.Writer) error {
	return func(w io.Writer) error {
		files := zip.NewWriter(w)
		return cmp.Or(a.each(func(name string) (io.Writer, error) {
			header := &zip.FileHeader{Name: top + "/" + name, Method: zip.Deflate, Modified: stamp}
			header.SetMode(modeOf(name))
			return files.CreateHeader(header)
		}), files.Close())
	}
}
