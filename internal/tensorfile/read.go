package tensorfile

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// Read loads a file that [Write] saved, and verifies its checksum.
func Read(path string) (File, error) { return readPath(path, false) }

// Metadata returns that of any safetensors file of size bytes, unverified. It reads only the header.
func Metadata(r io.Reader, size int64) (map[string]string, error) {
	h, err := readHeader(r, size)
	return h.metadata, err
}

// ReadForeign loads any safetensors file, with its floats as float32 and its whole numbers as int64.
// It ignores a checksum, since a file that was edited in Python may carry a stale one.
func ReadForeign(path string) (File, error) { return readPath(path, true) }

func readPath(path string, foreign bool) (File, error) {
	// Look before opening, because opening a pipe waits for a writer.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return File{}, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	case info.IsDir():
		return File{}, fmt.Errorf("%s: %w: it is a folder", path, errNotSafetensors)
	case !info.Mode().IsRegular():
		return File{}, fmt.Errorf("%s: it is a pipe or a device; save its content to a file first", path)
	}

	source, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	defer func() { _ = source.Close() }()
	// The path may have been replaced since, and the size must be that of what we opened.
	if info, err = source.Stat(); err != nil {
		return File{}, err
	}
	f, err := decode(source, info.Size(), foreign)
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

// decode reads a file of size bytes from r.
func decode(r io.ReaderAt, size int64, foreign bool) (File, error) {
	h, err := readHeader(io.NewSectionReader(r, 0, size), size)
	if err != nil {
		return File{}, err
	}
	recorded, hasChecksum := h.metadata[checksumKey]
	delete(h.metadata, checksumKey)
	if !foreign && !hasChecksum {
		return File{}, errNoChecksum
	}
	names, err := h.layout(size, foreign)
	if err != nil {
		return File{}, err
	}
	all, err := h.readBytes(r, names)
	if err != nil {
		return File{}, err
	}

	f := File{Metadata: h.metadata, Tensors: make(map[string]Tensor, len(names))}
	for name, raw := range all {
		switch e := h.entries[name]; {
		case e.DType == float32Type:
			f.Tensors[name] = Tensor{e.Shape, decoded(raw)}
		case foreign:
			foreignTypes[e.DType].add(&f, name, e.Shape, raw)
		default:
			if f.Blobs == nil {
				f.Blobs = map[string][]byte{}
			}
			f.Blobs[name] = raw
		}
	}
	if !foreign {
		if actual := checksum(f); actual != recorded {
			return File{}, damaged("its content has the checksum %q, but its header records %.60q", actual, recorded)
		}
	}
	return f, nil
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", errDamaged, fmt.Sprintf(format, args...))
}
