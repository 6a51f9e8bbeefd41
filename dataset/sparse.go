package dataset

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/internal/npy"
)

// sparse lists the entries of a matrix that SciPy saved.
type sparse struct {
	source        file // for messages
	rows, columns int
	row, column   []int32
	values        []float32 // nil if every value is 1
}

// readSparse reads a matrix in CSR, CSC or COO form, from the arrays whose keys have a prefix.
func readSparse(in folder, prefix string) (*sparse, error) {
	part := func(key string) file { return in.array(prefix + key) }
	shape, _, err := readArray[int32](part("shape"))
	if err != nil {
		return nil, err
	} else if len(shape) != 2 || slices.Min(shape) < 0 {
		return nil, fmt.Errorf("%s: %v is not the shape of a matrix", part("shape").path(), shape)
	}
	form := []string{"csr"}
	if part("format").exists {
		if form, err = readStrings(part("format")); err != nil {
			return nil, err
		}
	}
	m := &sparse{source: part("data"), rows: int(shape[0]), columns: int(shape[1])}
	var readPlaces func() error
	switch fmt.Sprint(form) {
	case "[csr]":
		readPlaces = func() error { return readCompressed(&m.row, &m.column, part, m.rows) }
	case "[csc]":
		readPlaces = func() error { return readCompressed(&m.column, &m.row, part, m.columns) }
	case "[coo]":
		readPlaces = func() error { return m.readCoordinates(part) }
	default:
		return nil, fmt.Errorf("%s: the form %.20q is not read; save the matrix as CSR, CSC or COO", part("format").path(), form)
	}
	entries := 0
	err = concurrently(readPlaces, func() (err error) {
		m.values, entries, err = readUnlessOnes(m.source)
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(m.row) != entries || len(m.column) != entries {
		return nil, fmt.Errorf("%s: it has %d values, for %d row numbers and %d column numbers", m.source.path(), entries, len(m.row), len(m.column))
	}
	if i := max(firstOutside(m.row, m.rows), firstOutside(m.column, m.columns)); i >= 0 {
		return nil, fmt.Errorf("%s: entry %d is at (%d, %d), outside a matrix of %d by %d", m.source.path(), i, m.row[i], m.column[i], m.rows, m.columns)
	}
	return m, nil
}

func readsInto(numbers *[]int32, from file) func() error {
	return func() (err error) {
		*numbers, _, err = readArray[int32](from)
		return err
	}
}

// readCoordinates takes both of the forms that SciPy's load_npz does.
func (m *sparse) readCoordinates(part func(string) file) error {
	if !part("coords").exists {
		return concurrently(readsInto(&m.row, part("row")), readsInto(&m.column, part("col")))
	}
	both, rows, entries, err := readMatrix[int32](part("coords"))
	if err == nil && rows == 2 {
		m.row, m.column = both[:entries:entries], both[entries:]
	}
	return err
}

// readCompressed reads each entry's line, which is its row in CSR, and its place along the line.
func readCompressed(line, along *[]int32, part func(string) file, lines int) error {
	var starts []int32
	if err := cmp.Or(readsInto(&starts, part("indptr"))(), readsInto(along, part("indices"))()); err != nil {
		return err
	}
	if len(starts) != lines+1 || starts[0] != 0 || int(starts[lines]) != len(*along) || !slices.IsSorted(starts) {
		return fmt.Errorf("%s: it must hold %d offsets that rise from 0 to %d", part("indptr").path(), lines+1, len(*along))
	}
	*line = make([]int32, len(*along))
	for i := range lines {
		entries := (*line)[starts[i]:starts[i+1]]
		for j := range entries {
			entries[j] = int32(i)
		}
	}
	return nil
}

// readUnlessOnes spends no memory on a list of ones, which is what most graphs have for weights.
func readUnlessOnes(from file) (values []float32, length int, err error) {
	err = from.withArray(func(a *npy.Array) error {
		length = a.Len()
		return npy.Scan(a, func(first int, run []float32) {
			if values == nil && slices.ContainsFunc(run, func(x float32) bool { return x != 1 }) {
				values = slices.Repeat([]float32{1}, length)
			}
			if values != nil {
				copy(values[first:], run)
			}
		})
	})
	return values, length, err
}

// firstOutside returns the place of the first number that is not from 0 to limit-1, or else -1.
func firstOutside(numbers []int32, limit int) int {
	for i, x := range numbers {
		if uint32(x) >= uint32(limit) {
			return i
		}
	}
	return -1
}

// readWrittenOut reads a sparse matrix with its zeros. It adds up repeated entries, as SciPy does.
func readWrittenOut(in folder, prefix string) (*sparse, []float32, error) {
	m, err := readSparse(in, prefix)
	if err != nil {
		return nil, nil, err
	}
	cells, err := zeroMatrix(m.source.path(), m.rows, m.columns)
	if err != nil {
		return nil, nil, err
	}
	for i, row := range m.row {
		value := float32(1)
		if m.values != nil {
			value = m.values[i]
		}
		cells[int(row)*m.columns+int(m.column[i])] += value
	}
	return m, cells, nil
}

// zeroMatrix allocates a matrix whose size no file's size vouches for.
func zeroMatrix(path string, rows, columns int) ([]float32, error) {
	if rows*columns > maxExpanded {
		return nil, fmt.Errorf("%s: written out, it has %d rows of %d; the limit is %d cells, so reduce its columns first", path, rows, columns, maxExpanded)
	}
	return make([]float32, rows*columns), nil
}
