package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/table"
)

// tableSplit reads the split of a nodes table: one column that names each node's part, or a mask for each part.
type tableSplit struct {
	name      string
	columns   []int // none if there is no split to read
	maskParts []int // the part of each column, if they are masks
	parts     partition
	err       error // the first
}

func (s *tableSplit) add(r *table.Reader, b *block, row int) {
	if s.columns == nil || s.err != nil {
		return
	}
	s.parts = append(s.parts, 0)
	for i, column := range s.columns {
		part, err := s.partIn(r, i, b.Columns[column].Cell(row))
		if part >= 0 {
			if err = s.parts.put(len(s.parts)-1, part); err != nil {
				err = fmt.Errorf("the node %w", err)
			}
		}
		if err != nil {
			s.err = atLine(r, b.Lines[row], fmt.Errorf("%q: %w", r.Label(column), err))
			return
		}
	}
}

// partIn returns the part that a cell of the i-th column puts its node in, or -1.
func (s *tableSplit) partIn(r *table.Reader, i int, cell []byte) (int, error) {
	if s.maskParts != nil {
		if flag, err := parseFlag(r.Number, cell); flag != 1 {
			return -1, err
		}
		return s.maskParts[i], nil
	}
	part := partNamed(string(cell))
	if part < 0 && !table.IsMissing(cell) && !slices.Contains([]string{"none", "unused", "unlabeled", "unlabelled"}, strings.ToLower(string(cell))) {
		return -1, fmt.Errorf("%.40q is not a part of a split; write train, valid, test or nothing", cell)
	}
	return part, nil
}

func (s *tableSplit) finish(n *Nodes, path string, opts NodeOptions) error {
	switch {
	case s.columns == nil:
		return nil
	case s.err != nil && opts.OptionalSplit:
		n.SplitNames = nil
		n.notef("the split is not read: %v", s.err)
		return nil
	case s.err != nil:
		return s.err
	}
	return n.setSplit(path, s.name, s.parts, opts)
}
