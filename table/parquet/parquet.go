// Package parquet lets the package table read Parquet files. Import it for that effect alone.
//
// Values become the text that a CSV file would hold, and a list becomes one cell, such as [1,2.5].
// A table.Block also gives stored numbers as they are.
package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/graphfold/graphfold/internal/parallel"
	"github.com/graphfold/graphfold/table"
)

func init() { table.Register("parquet", open) }

// source holds one page of each column at a time.
type source struct {
	columns []*column
	groups  []parquet.RowGroup // those not yet begun
	line    int
	one     table.Block // what Read gives out

	texts, spent []*column // scratch
}

func open(file *io.SectionReader, _ table.Options) (contents table.Contents, err error) {
	defer recoverInto(&err)
	f, err := parquet.OpenFile(file, file.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), boundedCodecs)
	if err == nil {
		err = checkPages(f)
	}
	if errors.Is(err, errManyValues) {
		return contents, err
	} else if err != nil {
		return contents, fmt.Errorf("the Parquet file is damaged or cut off: %w", err)
	}
	s := &source{groups: f.RowGroups()}
	for _, path := range f.Schema().Columns() {
		name, c := describe(f.Schema(), path)
		contents.Columns, s.columns = append(contents.Columns, name), append(s.columns, c)
	}
	if len(s.columns) == 0 {
		return contents, errors.New("the file has no columns")
	}
	contents.Rows = s
	return contents, nil
}

func describe(node parquet.Node, path []string) (name string, c *column) {
	c = new(column)
	for _, step := range path {
		for _, field := range node.Fields() {
			if field.Name() == step {
				node = field
				break
			}
		}
		if c.isList = c.isList || node.Repeated(); node.Optional() && !c.isList {
			c.listLevel++
		}
	}
	c.write, c.floatBits = writerFor(node.Type()), floatBitsOf(node.Type())
	switch {
	case c.isList && (len(path) == 2 && path[1] == "array" || len(path) == 3 && (path[1] == "list" || path[1] == "bag")): // as Avro, the standard and Hive name them
		path = path[:1]
	case strings.HasPrefix(path[0], "__index_level_"): // pandas's index, which it leaves unnamed in CSV
		path = nil
	}
	return strings.TrimSpace(strings.Join(path, ".")), c
}

// Read implements table.Source. A row of nulls is a row, since no one leaves one as a gap.
func (s *source) Read(row *table.Row) error {
	s.one.Lines, s.one.Columns = s.one.Lines[:0], slices.Grow(s.one.Columns[:0], len(s.columns))[:len(s.columns)]
	if err := s.ReadColumns(&s.one, 1, 1); err != nil {
		return err
	}
	row.Cells, row.Line, row.Err = row.Cells[:0], s.line, nil
	for _, c := range s.one.Columns {
		row.Cells = append(row.Cells, c.Cell(0))
	}
	return nil
}

// ReadColumns implements table.ColumnSource.
func (s *source) ReadColumns(b *table.Block, rows, bytes int) (err error) {
	defer recoverInto(&err)
	for i, c := range s.columns {
		held, ok := b.Columns[i].(*cells)
		if !ok {
			held = new(cells)
		}
		held.reset(rows, c.floatBits)
		b.Columns[i], c.into = held, held
	}
	for len(b.Lines) < rows && bytes > 0 {
		if err := s.turnPages(); err != nil {
			return err
		}
		most := rows - len(b.Lines)
		s.texts = s.texts[:0]
		for _, c := range s.columns {
			if most = min(most, c.rowsAtHand()); c.numbers == nil {
				s.texts = append(s.texts, c)
			}
		}
		// Text goes a row at a time, since a few bytes of a page can stand for any amount of it.
		taken := 0
		for ; taken < most && bytes > 0; taken++ {
			for _, c := range s.texts {
				length, err := c.takeText()
				if err != nil {
					return err
				}
				bytes -= length
			}
		}
		for _, c := range s.columns {
			c.takeNumbers(taken)
		}
		for range taken {
			s.line++
			b.Lines = append(b.Lines, s.line)
		}
	}
	return nil
}

// turnPages gives every column a page with a value left, from the next group of rows if need be.
func (s *source) turnPages() error {
	for {
		s.spent = s.spent[:0]
		for _, c := range s.columns {
			if c.left == 0 {
				s.spent = append(s.spent, c)
			}
		}
		if len(s.spent) == 0 {
			return nil
		}
		err := eachColumn(len(s.spent), func(i int) error { return s.spent[i].turnPage() })
		ended := slices.DeleteFunc(s.spent, func(c *column) bool { return c.left > 0 })
		switch {
		case err != nil || len(ended) == 0:
			return err
		case len(ended) < len(s.columns):
			return errUneven
		case len(s.groups) == 0:
			return io.EOF
		}
		for i, chunk := range s.groups[0].ColumnChunks() {
			s.columns[i].pages = chunk.Pages()
		}
		s.groups = s.groups[1:]
	}
}

var errUneven = errors.New("the Parquet file is damaged: its columns differ in length")

func (s *source) Close() error {
	var errs []error
	for _, c := range s.columns {
		errs = append(errs, c.close())
	}
	return errors.Join(errs...)
}

// eachColumn shares the work on many columns among the cores, and returns the first one's error.
func eachColumn(columns int, do func(i int) error) error {
	const columnsATask = 8
	if columns == 0 {
		return nil
	}
	errs := make([]error, columns)
	parallel.Spans(columns, columnsATask, func(first, end int) {
		defer recoverInto(&errs[first])
		for i := first; i < end && errs[first] == nil; i++ {
			errs[first] = do(i)
		}
	})
	return cmp.Or(errs...)
}

// recoverInto is needed because the library panics on some damaged files.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the Parquet file is damaged: %v", cause)
	}
}
