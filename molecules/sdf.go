package molecules

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/graphfold/graphfold/chem"
	"github.com/graphfold/graphfold/table"
)

// An SD file has no header, so its columns are the fields of its first records.
const (
	sampleRecords = 2000
	sampleBytes   = 16 << 20
	mostFields    = 4096
	ownColumns    = 2 // record and title
)

// sdfRows lays out the records of an SD file as rows.
type sdfRows struct {
	*Source
	reader   *chem.SDFReader
	ahead    []*chem.Record
	columnOf map[string]int
	cells    [][]byte
	records  int
	warned   bool
}

func (s *Source) startSDF(text io.Reader, wanted []string) error {
	r := &sdfRows{Source: s, reader: chem.NewSDFReader(table.Text(text)), columnOf: map[string]int{}}
	s.header = &table.Reader{Name: s.Name, Columns: []string{"record", "title"}, HasHeader: true}
	s.smiles, s.number, s.next = -1, table.ParseNumber, r.addTo
	atEnd := false
	for size := 0; len(r.ahead) < sampleRecords && size < sampleBytes; {
		record, err := r.reader.Next()
		if atEnd = errors.Is(err, io.EOF); atEnd {
			break
		} else if err != nil {
			return table.ReadError(s.Name, err)
		}
		kept := &chem.Record{Line: record.Line, Title: bytes.Clone(record.Title), MolBlock: bytes.Clone(record.MolBlock), Err: record.Err}
		for _, f := range record.Fields {
			kept.Fields, size = append(kept.Fields, chem.Field{Name: bytes.Clone(f.Name), Value: bytes.Clone(f.Value)}), size+len(f.Name)+len(f.Value)
			r.addColumn(string(f.Name))
		}
		r.ahead, size = append(r.ahead, kept), size+len(kept.MolBlock)
	}
	if len(r.ahead) == 0 {
		return fmt.Errorf("%s: the file holds no molecule", s.Name)
	}
	for _, name := range wanted {
		if !atEnd && s.header.Find(name) == nil {
			r.addColumn(name)
		}
	}
	r.cells = make([][]byte, len(s.header.Columns))
	s.note("molecules: the structures of an SD file")
	return nil
}

func (r *sdfRows) addColumn(field string) {
	if _, known := r.columnOf[field]; known || len(r.columnOf) == mostFields {
		return
	}
	names := r.header.Columns
	if own := slices.Index(names[:ownColumns], field); own >= 0 {
		names[own] = "sdf_" + field
	}
	r.columnOf[field], r.header.Columns = len(names), append(names, field)
}

func (r *sdfRows) addTo(c *Chunk) (more bool, err error) {
	var record *chem.Record
	if len(r.ahead) > 0 {
		record, r.ahead[0], r.ahead = r.ahead[0], nil, r.ahead[1:]
	} else if record, err = r.reader.Next(); errors.Is(err, io.EOF) {
		return false, nil
	} else if err != nil {
		return false, table.ReadError(r.Name, err)
	}
	r.records++
	clear(r.cells[1:])
	r.cells[0], r.cells[1] = strconv.AppendInt(r.cells[0][:0], int64(r.records), 10), record.Title
	for _, f := range record.Fields {
		switch column, known := r.columnOf[string(f.Name)]; {
		case known && len(r.cells[column]) > 0: // so that two labels are not taken for one
			r.cells[column] = slices.Concat(r.cells[column], []byte("\n"), bytes.TrimSpace(f.Value))
		case known:
			r.cells[column] = bytes.TrimSpace(f.Value)
		case !r.warned:
			r.warned = true
			r.note("%s:%d: the field %q is left out, as is any other that the first records lack", r.Name, record.Line, f.Name)
		}
	}
	c.add(record.Line, record.Err, r.cells, record.MolBlock)
	return true, nil
}
