// Package parquet lets the package table read Parquet files. Import it for that effect alone.
//
// Values become the text that a CSV file would hold, and a list becomes one cell, such as [1,2.5].
package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/graphfold/graphfold/table"
)

func init() { table.Register("parquet", open) }

// source holds one page of each column at a time.
type source struct {
	columns []column
	groups  []parquet.RowGroup // those not yet begun
	group   parquet.Rows       // nil between groups
	batch   []parquet.Row
	next    int // in batch
	line    int
}

// column writes the values of one leaf of the schema.
type column struct {
	write writer
	// A list is there if a value's definition level reaches listLevel, and has an element if it is higher.
	isList    bool
	listLevel int
	text      []byte
}

func open(file *io.SectionReader, _ table.Options) (contents table.Contents, err error) {
	defer recoverInto(&err)
	f, err := parquet.OpenFile(file, file.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), boundedCodecs)
	if err == nil {
		err = checkPages(f)
	}
	if err != nil {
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

func describe(node parquet.Node, path []string) (name string, c column) {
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
	c.write = writerFor(node.Type())
	switch {
	case c.isList && (len(path) == 2 && path[1] == "array" || len(path) == 3 && (path[1] == "list" || path[1] == "bag")): // as Avro, the standard and Hive name them
		path = path[:1]
	case strings.HasPrefix(path[0], "__index_level_"): // pandas's index, which it leaves unnamed in CSV
		path = nil
	}
	return strings.TrimSpace(strings.Join(path, ".")), c
}

// Read implements table.Source. A row of nulls is a row, since no one leaves one as a gap.
func (s *source) Read(row *table.Row) (err error) {
	defer recoverInto(&err)
	for s.next == len(s.batch) {
		if err := s.readBatch(); err != nil {
			return err
		}
	}
	s.line++
	row.Cells, row.Line, row.Err = row.Cells[:0], s.line, nil
	for i, values := range s.batch[s.next].Range {
		row.Cells = append(row.Cells, s.columns[i].cell(values))
	}
	s.next++
	return nil
}

func (s *source) readBatch() error {
	const batchRows = 256
	if s.group == nil {
		if len(s.groups) == 0 {
			return io.EOF
		}
		s.group, s.groups = s.groups[0].Rows(), s.groups[1:]
	}
	if s.batch == nil {
		s.batch = make([]parquet.Row, batchRows)
	}
	n, err := s.group.ReadRows(s.batch[:batchRows])
	s.batch, s.next = s.batch[:n], 0
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case n == 0: // not sooner, since the rows point into the group's pages
		return s.Close()
	}
	return nil
}

func (c *column) cell(values []parquet.Value) []byte {
	c.text = c.text[:0]
	switch level := values[0].DefinitionLevel(); {
	case !c.isList && !values[0].IsNull():
		c.text = c.write(c.text, values[0])
	case c.isList && level >= c.listLevel:
		c.text = append(c.text, '[')
		for i, value := range values {
			if i > 0 {
				c.text = append(c.text, ',')
			}
			if !value.IsNull() {
				c.text = c.write(c.text, value)
			} else if level > c.listLevel {
				c.text = append(c.text, "nan"...)
			}
		}
		c.text = append(c.text, ']')
	}
	return bytes.TrimSpace(c.text)
}

func (s *source) Close() error {
	group := s.group
	if s.group = nil; group == nil {
		return nil
	}
	return group.Close()
}

// recoverInto is needed because the library panics on some damaged files.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the Parquet file is damaged: %v", cause)
	}
}
