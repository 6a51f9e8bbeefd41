package table

import (
	"bufio"
	"fmt"
	"io"
)

// Source gives the rows of one format, title and header included.
type Source interface {
	// Read overwrites row with the next one that is not blank, or returns io.EOF.
	Read(row *Row) error
}

// Contents is an open file in a format that is not text.
type Contents struct {
	Rows interface {
		Source
		io.Closer
	}
	Columns []string // nil if the header must be found among the rows
	Notes   []string
}

// Opener opens a file in a format that is not text.
type Opener func(file *io.SectionReader, opts Options) (Contents, error)

var (
	packageOfMagic = map[string]string{"PK\x03\x04": "xlsx", "PAR1": "parquet"}
	openers        = map[string]Opener{}
)

// MostUnpacked bounds what some bytes of a workbook or of a Parquet file may unpack to. Real ones stay far below it.
func MostUnpacked(packed int64) int64 { return 64<<20 + 100*packed }

// Register is called by the packages xlsx and parquet, with their names, when they are imported.
func Register(pkg string, open Opener) { openers[pkg] = open }

func (r *Reader) startBinary(pkg string, stored io.Reader, plain *bufio.Reader, opts Options) error {
	open := openers[pkg]
	if open == nil {
		return fmt.Errorf("%s: this program does not read %s files; save the table as CSV, or import graphfold's package table/%[2]s", r.Name, pkg)
	}
	file, err := randomAccess(stored, plain)
	if err != nil {
		return ReadError(r.Name, err)
	}
	contents, err := open(file, opts)
	if err != nil {
		return fmt.Errorf("%s: %w", r.Name, err)
	}
	r.source, r.Notes, r.closers = contents.Rows, contents.Notes, append(r.closers, contents.Rows)
	if contents.Columns == nil {
		return r.findHeader(opts)
	}
	r.Columns, r.HasHeader = contents.Columns, true
	return nil
}
