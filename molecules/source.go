// Package molecules reads a chemist's files, which are tables with a column of SMILES and
// SD files: whole, as data to train on, or chunk by chunk, as a library to screen.
package molecules

import (
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/table"
)

// Holds reports whether a path is one for this package: "-", or a file that is no archive of graphs.
func Holds(path string) bool {
	info, err := os.Stat(path)
	switch extension := table.Extension(path); {
	case path == "-":
		return true
	case err != nil || info.IsDir() || extension == ".zip" || extension == ".npz":
		return false
	case !info.Mode().IsRegular(): // a pipe, which a look would drain
		return true
	}
	archive, err := zip.OpenReader(path)
	if err != nil {
		return true
	}
	defer archive.Close()
	return slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == "[Content_Types].xml" }) // a workbook
}

// Layout says where a file has its molecules. The zero value finds them.
type Layout struct {
	SMILES string `json:"smiles,omitempty"` // the name of their column
	Sheet  string `json:"sheet,omitempty"`  // of a workbook
	// Preferred is taken for SMILES if that is empty and the table has such a column.
	Preferred string `json:"-"`
}

// Source is an open file of molecules. An SD file reads as a table too: each record's number, its title and its fields.
type Source struct {
	Name    string   // of the file, for messages
	Columns []string // none is empty
	Notes   []string // what was found and passed over; complete after Each

	header  *table.Reader
	smiles  int // the column, or -1 in an SD file
	number  func(cell []byte) (float64, error)
	next    func(*Chunk) (more bool, err error) // adds a row
	closers []io.Closer
	pick    *pick // optional
}

// Open opens a file, or standard input for "-". An SD file has a column for
// each field that is wanted, even if its first records lack it.
func Open(path string, layout Layout, wanted ...string) (_ *Source, err error) {
	s, file := &Source{Name: "standard input"}, os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		s.Name, s.closers = path, []io.Closer{file}
	}
	if err := s.start(file, layout, wanted); err != nil {
		s.Close()
		return nil, err
	}
	for column := range s.header.Columns {
		s.Columns = append(s.Columns, s.header.Label(column))
	}
	return s, nil
}

func (s *Source) start(file *os.File, layout Layout, wanted []string) error {
	start, unseekable := file.Seek(0, io.SeekCurrent)
	plain, err := table.Decompress(file)
	if err != nil {
		return table.ReadError(s.Name, err)
	}
	s.closers = append(s.closers, plain)
	text := bufio.NewReader(plain)
	top, err := text.Peek(1024)
	if err != nil && !errors.Is(err, io.EOF) {
		return table.ReadError(s.Name, err)
	}
	if slices.Contains([]string{".sdf", ".sd", ".mol"}, table.Extension(s.Name)) || beginsAsMolBlock(top) {
		if layout.SMILES != "" || layout.Sheet != "" {
			return fmt.Errorf("%s is an SD file, which has its own structures; leave out --smiles and --sheet", s.Name)
		}
		return s.startSDF(text, wanted)
	}
	if unseekable != nil {
		return s.startTable(text, layout)
	}
	// A Parquet file that is given as a file is not read into memory.
	if _, err := file.Seek(start, io.SeekStart); err != nil {
		return table.ReadError(s.Name, err)
	}
	return s.startTable(file, layout)
}

var lineBreak = regexp.MustCompile(`\r*\n|\r`)

func beginsAsMolBlock(top []byte) bool {
	lines := lineBreak.Split(string(top), 5)
	if len(lines) < 5 {
		return false
	}
	counts := strings.TrimSpace(lines[3])
	return strings.HasSuffix(counts, "9 V2000") || strings.HasSuffix(counts, "  V2000") || strings.HasSuffix(counts, "9 V3000")
}

// Close releases the file.
func (s *Source) Close() {
	closeAll(s.closers)
	s.closers = nil
}

func closeAll(inputs []io.Closer) {
	for _, c := range slices.Backward(inputs) {
		c.Close()
	}
}

// Find returns the place of each named column.
func (s *Source) Find(names []string) (columns []int, err error) {
	for _, name := range names {
		column, err := s.header.Column(name)
		if err != nil {
			return nil, err
		}
		if slices.Contains(columns, column) {
			return nil, fmt.Errorf("%s: the column %q is named twice", s.Name, name)
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// Descriptor reads a cell that must hold a number.
func (s *Source) Descriptor(column int, cell []byte) (float32, error) {
	if table.IsMissing(cell) {
		return 0, fmt.Errorf("the descriptor %q has no value", s.Columns[column])
	}
	x, err := s.number(cell)
	if err != nil {
		return 0, fmt.Errorf("the descriptor %q: %w", s.Columns[column], err)
	}
	return float32(x), nil
}

// ErrorAt begins an error with the file's name and a line of it.
func (s *Source) ErrorAt(line int, cause error) error {
	return fmt.Errorf("%s:%d: %w", s.Name, line, cause)
}

func (s *Source) note(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}
