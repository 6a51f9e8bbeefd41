package dataset

import (
	"fmt"

	"github.com/graphfold/graphfold/internal/npy"
)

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
	info, err := stored.Stat()
	var a *npy.Array
	if err == nil {
		a, err = npy.Open(interruptible{f.in.ctx, stored}, info.Size())
	}
	if err == nil {
		const leastElementBytes = 4 // in memory, however few they are in the file
		err = f.checkUnpacked(leastElementBytes * int64(a.Len()))
	}
	if err == nil {
		err = use(a)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.path(), err)
	}
	return nil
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
