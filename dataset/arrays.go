package dataset

import (
	"archive/zip"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/graphfold/graphfold/internal/npy"
	"github.com/graphfold/graphfold/table"
)

// withArchive calls use with the contents of an npz file.
func (f file) withArchive(use func(folder) error) error {
	stored, err := f.open()
	if err != nil {
		return err
	}
	defer closeInput(stored)
	info, err := stored.Stat()
	if err != nil {
		return table.ReadError(f.path(), err)
	}
	seekable, ok := stored.(io.ReaderAt)
	if !ok { // a member of a zip file, which may be gigabytes
		unpacked, err := os.CreateTemp("", "graphfold-*.npz")
		if err == nil {
			defer os.Remove(unpacked.Name())
			defer closeInput(unpacked)
			_, err = io.Copy(unpacked, stored)
		}
		if err != nil {
			return fmt.Errorf("%s: cannot unpack it into a temporary file: %w", f.path(), err)
		}
		seekable = unpacked
	}
	archive, err := zip.NewReader(seekable, info.Size())
	if err != nil {
		return damagedZip(f.path(), err)
	}
	return use(zipFolder(archive, f.path(), info.Size()))
}

// array returns the array with the first of the keys that is there. If none is, messages speak of the first.
func (f folder) array(keys ...string) file {
	for _, key := range keys {
		if found := f.named(key + ".npy"); found.exists {
			return found
		}
	}
	return f.named(keys[0] + ".npy")
}

// withArray calls use with the array in an npy file, and puts the file's name before any error.
func (f file) withArray(use func(*npy.Array) error) error {
	stored, err := f.open()
	if err != nil {
		return err
	}
	defer closeInput(stored)
	size, err := f.credibleSize(stored)
	var a *npy.Array
	if err == nil {
		a, err = npy.Open(stored, size)
	}
	if err == nil {
		err = use(a)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.path(), err)
	}
	return nil
}

// credibleSize refuses a member of a zip file that claims more than its packed bytes can hold.
func (f file) credibleSize(stored fs.File) (int64, error) {
	const bestDeflateRatio = 1032
	info, err := stored.Stat()
	if err != nil {
		return 0, err
	}
	if member, ok := info.Sys().(*zip.FileHeader); ok {
		most := min(member.CompressedSize64, uint64(f.in.zipBytes))
		if member.Method != zip.Store {
			most *= bestDeflateRatio
		}
		if member.UncompressedSize64 > most {
			return 0, fmt.Errorf("the zip file is damaged: it claims %d bytes here, and can hold at most %d", member.UncompressedSize64, most)
		}
	}
	return info.Size(), nil
}

func readArray[T npy.Number](from file) (values []T, shape []int, err error) {
	err = from.withArray(func(a *npy.Array) (err error) {
		values, err = npy.Read[T](a)
		shape = a.Shape
		return err
	})
	return values, shape, err
}

// readMatrix reads a table of numbers. A list is a table of one column.
func readMatrix[T npy.Number](from file) (values []T, rows, columns int, err error) {
	values, shape, err := readArray[T](from)
	switch {
	case err != nil:
		return nil, 0, 0, err
	case len(shape) == 1:
		return values, shape[0], 1, nil
	case len(shape) == 2:
		return values, shape[0], shape[1], nil
	}
	return nil, 0, 0, fmt.Errorf("%s: its shape is %v, but it must have one or two dimensions", from.path(), shape)
}

func readStrings(from file) (texts []string, err error) {
	err = from.withArray(func(a *npy.Array) (err error) {
		texts, err = a.Strings()
		return err
	})
	return texts, err
}
