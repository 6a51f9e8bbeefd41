package molecules

import (
	"bytes"
	"fmt"
	"unicode"

	"github.com/graphfold/graphfold/chem"
	"github.com/graphfold/graphfold/dataset"
)

// A chunk's size is fixed, so that no result depends on the threads, or on how fast a pipe delivers.
const (
	ChunkRows  = 2048
	chunkBytes = 2 << 20
)

// Chunk is a run of a file's rows.
type Chunk struct {
	Lines []int // on which each row begins

	errs      []error
	text      []byte
	ends      []int32 // of each row's cells and then its structure, after a 0
	width     int
	molBlocks bool
}

func (c *Chunk) add(line int, err error, cells [][]byte, structure []byte) {
	c.Lines, c.errs = append(c.Lines, line), append(c.errs, err)
	for _, cell := range cells {
		c.text = append(c.text, cell...)
		c.ends = append(c.ends, int32(len(c.text)))
	}
	c.text = append(c.text, structure...)
	c.ends = append(c.ends, int32(len(c.text)))
}

// Cell returns the text of one cell.
func (c *Chunk) Cell(row, column int) []byte {
	at := row*(c.width+1) + column
	return c.text[c.ends[at]:c.ends[at+1]]
}

// Columns returns a copy of all the cells, under the source's names.
func (c *Chunk) Columns(names []string) []dataset.Column {
	columns, text := make([]dataset.Column, len(names)), string(c.text)
	for i, name := range names {
		columns[i] = dataset.Column{Name: name, Cells: make([]string, len(c.Lines))}
		for row := range c.Lines {
			at := row*(c.width+1) + i
			columns[i].Cells[row] = text[c.ends[at]:c.ends[at+1]]
		}
	}
	return columns
}

// Molecule reads a row's structure.
func (c *Chunk) Molecule(row int, p *chem.Parser) (*chem.Molecule, error) {
	switch {
	case c.errs[row] != nil:
		return nil, c.errs[row]
	case c.molBlocks:
		return p.MolBlock(c.Cell(row, c.width))
	}
	return parseCell(p, c.Cell(row, c.width))
}

// ParseSMILES reads a SMILES as it would a table's cell.
func ParseSMILES(p *chem.Parser, smiles string) (*chem.Molecule, error) {
	return parseCell(p, bytes.TrimSpace([]byte(smiles)))
}

func parseCell(p *chem.Parser, cell []byte) (*chem.Molecule, error) {
	// The parser would take the rest for a name, and so read "CC O" as ethane.
	if at := bytes.IndexAny(cell, " \t\r\n"); at >= 0 && !bytes.HasPrefix(bytes.TrimLeftFunc(cell[at:], unicode.IsSpace), []byte("|")) {
		return nil, fmt.Errorf("the SMILES has a space at character %d", at+1)
	}
	return p.SMILES(cell)
}

func (s *Source) fill(c *Chunk) (more bool, err error) {
	*c = Chunk{c.Lines[:0], c.errs[:0], c.text[:0], append(c.ends[:0], 0), len(s.Columns), s.smiles < 0}
	for more = true; more && len(c.Lines) < ChunkRows && len(c.text)+4*len(c.ends) < chunkBytes; {
		more, err = s.next(c)
	}
	if s.pick != nil && !s.pick.apply(c) {
		return false, err
	}
	return more, err
}
