package molecules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/table"
)

const (
	inNone int8 = iota - 1
	inTrain
	inValid
	inTest
)

var partNamed = map[string]int8{
	"train": inTrain, "training": inTrain, "valid": inValid, "val": inValid, "validation": inValid, "dev": inValid, "test": inTest, "testing": inTest,
}

// givenSplit is a table's own split.
type givenSplit struct {
	parts []int8 // each molecule's; nil if there is no such column
	err   error  // which matters only if the column is to be obeyed

	sizes  [3]int
	others int // cells that are filled, and name no part
}

func (s *Source) namesSplit(column int) bool {
	key := table.Key(s.Columns[column])
	return strings.Contains(key, "split") || slices.Contains([]string{"set", "subset", "dataset", "partition", "group", "fold"}, key)
}

// maySplit goes by a column's name, and by its cells in the first chunk.
func (s *Source) maySplit(column int, first *Chunk) bool {
	for row := range first.Lines {
		if _, known := partNamed[strings.ToLower(string(first.Cell(row, column)))]; known {
			return true
		}
	}
	return s.namesSplit(column)
}

// readSplit finds the split among some columns, and returns the rest. Under a name such as "set", one may hold any parts
// and nothing else. Under any name, it may mostly hold training rows and others, and a stray word in it is an error.
func (c *contents) readSplit(among []int) (given givenSplit, rest []int) {
	var found []int
	for _, column := range among {
		split, isNamed := c.readParts(column), table.Key(c.Columns[column]) == "split"
		train, heldOut := split.sizes[inTrain], split.sizes[inValid]+split.sizes[inTest]
		switch {
		case train+heldOut+split.others == 0: // it is blank
		case isNamed || c.namesSplit(column) && split.others == 0 || train > 0 && heldOut > 0 && train+heldOut > split.others:
			if found = append(found, column); isNamed || given.parts == nil {
				given = split
			}
		default:
			rest = append(rest, column)
		}
	}
	if len(found) > 1 && len(c.header.Find("split")) != 1 {
		given.err = fmt.Errorf("%s: several columns hold a split: %s; name just one of them \"split\", or give --split scaffold", c.Name, c.header.Labels(found))
	}
	return given, rest
}

func (c *contents) readParts(column int) givenSplit {
	split := givenSplit{parts: slices.Repeat([]int8{inNone}, len(c.lines))}
	for row, cell := range c.cells[column].each {
		if part, known := partNamed[strings.ToLower(string(cell))]; known {
			split.parts[row] = part
			split.sizes[part]++
		} else if !table.IsMissing(cell) {
			if split.others++; split.err == nil {
				split.err = c.cellError(row, column, fmt.Errorf("%.40q is not train, valid or test; mend it, or give --split scaffold to ignore the column", cell))
			}
		}
	}
	return split
}

// obey follows the column. A molecule that it puts in several parts stays only in the last, so that the test set is the one asked for.
func (d *Data) obey(labelled []int32) (*dataset.Split, error) {
	if d.given.err != nil {
		return nil, d.given.err
	}
	// The same structure with other descriptors is another experiment.
	type example struct {
		molecule    int32
		descriptors string
	}
	exampleOf := func(g int32) example {
		if width := len(d.Descriptors); width > 0 {
			return example{d.molecule[g], fmt.Sprint(d.described[int(g)*width:][:width])}
		}
		return example{molecule: d.molecule[g]}
	}
	parts, heldOut := d.given.parts, map[example]int32{}
	for _, g := range labelled {
		if other, known := heldOut[exampleOf(g)]; parts[g] > inTrain && (!known || parts[g] > parts[other]) {
			heldOut[exampleOf(g)] = g
		}
	}
	var members [3][]int32
	for _, g := range labelled {
		switch other, known := heldOut[exampleOf(g)]; {
		case parts[g] == inNone:
			d.Skipped = append(d.Skipped, Skip{int(d.Lines[g]), "its split is blank"})
		case known && parts[other] > parts[g]:
			reason := fmt.Sprintf("the same molecule is in %s, on line %d", [...]string{inValid: "valid", inTest: "test"}[parts[other]], d.Lines[other])
			d.Skipped = append(d.Skipped, Skip{int(d.Lines[g]), reason})
		default:
			members[parts[g]] = append(members[parts[g]], g)
		}
	}
	slices.SortFunc(d.Skipped, func(a, b Skip) int { return cmp.Compare(a.Line, b.Line) })
	return &dataset.Split{Name: ByColumn, Train: members[inTrain], Valid: members[inValid], Test: members[inTest]}, nil
}
