package molecules

import (
	"context"
	"encoding/binary"
	"fmt"
	"runtime"

	"github.com/graphfold/graphfold/chem"
)

// Skip is a row that is not used, and why.
type Skip struct {
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

// contents is a whole file, before its columns are given a meaning. It numbers only the rows whose molecules could be read.
type contents struct {
	*Source
	parts    []*Packed
	lines    []int32
	cells    []cells         // of each column that is kept
	profiles map[int]profile // of those that were asked about
	skipped  []Skip
	// Each row's molecule, parent compound and scaffold, numbered in order of first appearance.
	molecule, compound, scaffold []int32
}

// cells is a column's text, each cell after its length.
type cells []byte

func (c cells) each(yield func(row int, cell []byte) bool) {
	for row := 0; len(c) > 0; row++ {
		size, length := binary.Uvarint(c)
		if !yield(row, c[length:][:size]) {
			return
		}
		c = c[length+int(size):]
	}
}

// parsing is the work on one chunk.
type parsing struct {
	parser chem.Parser
	packed Packed
	errs   []error
	keys   [][3]chem.Key // of the molecule, its compound and its scaffold
}

// numbering gives keys the numbers from 0. Half of a key tells any file's molecules apart.
type numbering map[uint64]int32

func (n numbering) of(key chem.Key) int32 {
	short := binary.LittleEndian.Uint64(key[:])
	number, known := n[short]
	if !known {
		number = int32(len(n))
		n[short] = number
	}
	return number
}

// load keeps the cells of the columns that pass a test, which may look at the first chunk.
func (s *Source) load(ctx context.Context, f *chem.Featuriser, isKept func(column int, first *Chunk) bool, strict bool) (*contents, error) {
	var keep []int
	c := &contents{Source: s, cells: make([]cells, len(s.Columns)), profiles: map[int]profile{}}
	molecules, compounds, scaffolds := numbering{}, numbering{}, numbering{}
	work := func(p *parsing, chunk *Chunk) error {
		p.packed.Reset(f)
		p.errs, p.keys = p.errs[:0], p.keys[:0]
		for row := range chunk.Lines {
			m, err := chunk.Molecule(row, &p.parser)
			var keys [3]chem.Key
			if err == nil {
				p.packed.Add(m)
				keys[0] = m.Key()
				keys[1], keys[2] = m.ParentKeys()
			}
			p.errs, p.keys = append(p.errs, err), append(p.keys, keys)
		}
		return nil
	}
	err := Each(ctx, s, runtime.GOMAXPROCS(0), work, func(p *parsing, chunk *Chunk) error {
		if c.parts == nil {
			keep = s.header.Where(func(column int) bool { return isKept(column, chunk) })
		}
		c.parts = append(c.parts, p.packed.clone())
		for row, line := range chunk.Lines {
			if err := p.errs[row]; err != nil && strict {
				return s.ErrorAt(line, err)
			} else if err != nil {
				c.skipped = append(c.skipped, Skip{line, err.Error()})
				continue
			}
			c.lines = append(c.lines, int32(line))
			c.molecule = append(c.molecule, molecules.of(p.keys[row][0]))
			c.compound = append(c.compound, compounds.of(p.keys[row][1]))
			c.scaffold = append(c.scaffold, scaffolds.of(p.keys[row][2]))
			for _, column := range keep {
				cell := chunk.Cell(row, column)
				c.cells[column] = append(binary.AppendUvarint(c.cells[column], uint64(len(cell))), cell...)
			}
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case len(c.lines) == 0 && len(c.skipped) > 0:
		return nil, s.ErrorAt(c.skipped[0].Line, fmt.Errorf("%s; none of the %d rows can be read", c.skipped[0].Reason, len(c.skipped)))
	case len(c.lines) == 0:
		return nil, fmt.Errorf("%s: the table has no rows", s.Name)
	}
	return c, nil
}

func (c *contents) cellError(row, column int, cause error) error {
	return c.ErrorAt(int(c.lines[row]), fmt.Errorf("column %q: %w", c.Columns[column], cause))
}
