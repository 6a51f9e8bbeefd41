package molecules

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/graphfold/graphfold/chem"
	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/table"
)

// Format is the dataset.Dataset.Format of molecules.
const Format = "molecules"

// Options adjusts Read. The zero value suits a plain table to train on.
type Options struct {
	Layout
	Features    string   // the name of a chem.Featuriser; empty is the default one
	Targets     []string // by default, the column that plainly holds labels
	Descriptors []string // columns of numbers that the model reads beside the structure
	// Kind is dataset.Measurements to refuse labels that are words, and dataset.Classes to take even "<10" for one.
	Kind dataset.LabelKind
	// Classes, unless it is nil, lists the only words that are labels.
	Classes []string
	// OptionalLabels notes a table with no plain target, and does not refuse it.
	OptionalLabels bool
	// Strict refuses a row whose molecule cannot be read, and does not skip it.
	Strict bool
}

// Data is the molecules of a file that could be read, with their labels. It has no Split until Divide.
// Its arrays may be mapped from the cache, so nothing may write to them.
type Data struct {
	*dataset.Dataset
	Featuriser  *chem.Featuriser
	Classes     []string // the words that the labels number, or nil if they are numbers
	Bounds      []Bound  // one for each label, or nil if all are exact
	Descriptors []string // the names of the columns
	Lines       []int32  // each molecule's, in the file
	Skipped     []Skip   // the rows that could not be read, or that Divide left out
	Notes       []string // what was found

	molecule, compound, scaffold []int32 // as in contents
	given                        givenSplit
	described                    []float32 // molecules × Descriptors
}

// read leaves the work behind if ctx ends, since a silent pipe or a pass over millions of labels would not notice.
func read(ctx context.Context, path string, opts Options, keepAll bool) (*Data, *contents, error) {
	var d *Data
	var c *contents
	done := make(chan error, 1)
	go func() {
		var err error
		d, c, err = parse(ctx, path, opts, keepAll)
		done <- err
	}()
	select {
	case err := <-done:
		return d, c, err
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
}

func parse(ctx context.Context, path string, opts Options, keepAll bool) (*Data, *contents, error) {
	f, err := chem.FeaturiserNamed(cmp.Or(opts.Features, chem.Default.Name()))
	if err != nil {
		return nil, nil, err
	}
	wanted := slices.Concat(opts.Targets, opts.Descriptors)
	s, err := Open(path, opts.Layout, append(wanted, "split")...)
	if err != nil {
		return nil, nil, err
	}
	defer s.Close()
	named, err := s.Find(wanted)
	if err != nil {
		return nil, nil, err
	}
	if slices.Contains(named, s.smiles) {
		return nil, nil, fmt.Errorf("%s: the column %q holds the SMILES, and so no labels or descriptors", s.Name, s.Columns[s.smiles])
	}
	targets, descriptors := named[:len(opts.Targets)], named[len(opts.Targets):]
	others := s.header.Where(func(column int) bool {
		return column != s.smiles && (s.smiles >= 0 || column >= ownColumns) && !slices.Contains(named, column)
	})
	c, err := s.load(ctx, f, func(column int, first *Chunk) bool {
		qualifies := func(target int) bool { return s.mayQualify(column, target) }
		needed := len(targets) == 0 || slices.Contains(named, column) || slices.ContainsFunc(targets, qualifies) || s.maySplit(column, first)
		return keepAll || needed && column != s.smiles
	}, opts.Strict)
	if err != nil {
		return nil, nil, err
	}

	d := &Data{Dataset: &dataset.Dataset{Path: s.Name, Format: Format}, Featuriser: f, Lines: c.lines, Skipped: c.skipped}
	d.molecule, d.compound, d.scaffold = c.molecule, c.compound, c.scaffold
	d.given, others = c.readSplit(others)
	if len(targets) == 0 {
		targets, err = c.findTargets(others)
	}
	if err == nil {
		err = d.readLabels(c, targets, opts)
	}
	if err != nil && opts.OptionalLabels && len(opts.Targets) == 0 {
		c.note("no labels: %v", err)
		d.Labels, d.Classes, d.Bounds, err = dataset.Labels{}, nil, nil, nil
	}
	if err == nil {
		err = d.readDescriptors(c, descriptors)
	}
	d.Notes = c.Notes
	return d, c, err
}

func (d *Data) readDescriptors(c *contents, columns []int) error {
	d.described = make([]float32, len(c.lines)*len(columns))
	for i, column := range columns {
		if err := table.CheckUTF8(c.Columns[column]); err != nil {
			return fmt.Errorf("%s: %w", c.Name, err)
		}
		d.Descriptors = append(d.Descriptors, c.Columns[column])
		for row, cell := range c.cells[column].each {
			x, err := c.Descriptor(column, cell)
			if err != nil && d.isLabelled(int32(row)) {
				return c.ErrorAt(int(c.lines[row]), err)
			}
			d.described[row*len(columns)+i] = x
		}
	}
	return nil
}

// isLabelled reports whether a molecule has a label. In data with no targets, all count as labelled.
func (d *Data) isLabelled(g int32) bool {
	return len(d.Labels.Names) == 0 || slices.ContainsFunc(d.Labels.Row(int(g)), func(x float64) bool { return !math.IsNaN(x) })
}

// Unlabelled returns the lines of the molecules that have no label.
func (d *Data) Unlabelled() (lines []int) {
	for g, line := range d.Lines {
		if !d.isLabelled(int32(g)) {
			lines = append(lines, int(line))
		}
	}
	return lines
}
