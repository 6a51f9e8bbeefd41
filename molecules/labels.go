package molecules

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/table"
)

// Bound says on which side of a label the true value lies.
type Bound int8

// The bounds.
const (
	Exact   Bound = 0
	AtMost  Bound = -1 // as in <5
	AtLeast Bound = 1  // as in >8
)

var relations = []struct {
	sign  string
	bound Bound
}{{"<=", AtMost}, {"<", AtMost}, {"≤", AtMost}, {">=", AtLeast}, {">", AtLeast}, {"≥", AtLeast}, {"=", Exact}}

func cutRelation(cell []byte) (bound Bound, rest []byte) {
	for _, r := range relations {
		if rest, found := bytes.CutPrefix(cell, []byte(r.sign)); found {
			return r.bound, bytes.TrimSpace(rest)
		}
	}
	return Exact, cell
}

// relationOf reads a cell that is only a sign, which ChEMBL puts in single quotes.
func relationOf(cell []byte) (bound Bound, isRelation bool) {
	sign := bytes.Trim(cell, "'")
	bound, rest := cutRelation(sign)
	return bound, len(sign) > 0 && len(bytes.Trim(rest, "<>~")) == 0
}

var (
	withUnit = regexp.MustCompile(`^[-+]?\d+([.,]\d+)?[\s\pZ]*(%|[pnuµμm]M|°C|[pnuµμmk]?(g|mol|cal|J)/\pL+)$`)
	errUnit  = errors.New("has a unit, which belongs in the column's name")
)

// label reads a number, a bound such as <5, or NaN for none.
func (s *Source) label(cell []byte) (float64, Bound, error) {
	bound, rest := cutRelation(cell)
	x, err := s.number(rest)
	if err != nil && withUnit.Match(rest) {
		return 0, bound, fmt.Errorf("%.40q %w", cell, errUnit)
	}
	if err == nil && math.IsNaN(x) && len(rest) < len(cell) {
		err = fmt.Errorf("%.40q has no number", cell)
	}
	return x, bound, err
}

// readLabels fills in the labels from the target columns.
func (d *Data) readLabels(c *contents, targets []int, opts Options) error {
	d.Labels = dataset.Labels{Path: c.Name, Values: make([]float64, len(c.lines)*len(targets))}
	var numeric, worded []int
	for _, column := range targets {
		name := c.Columns[column]
		if slices.Contains(d.Labels.Names, name) {
			return fmt.Errorf("%s: two columns are named %q; rename one", c.Name, name)
		}
		if err := table.CheckUTF8(name); err != nil {
			return fmt.Errorf("%s: %w", c.Name, err)
		}
		d.Labels.Names = append(d.Labels.Names, name)
		if p := c.profile(column); p.isNumeric() && (opts.Kind != dataset.Classes || p.exact == len(p.spellings)) {
			numeric = append(numeric, column)
		} else if p.filled > 0 {
			worded = append(worded, column)
		}
	}
	switch {
	case opts.Classes == nil && (worded == nil || opts.Kind == dataset.Measurements):
		return d.readNumbers(c, targets)
	case opts.Classes == nil && numeric != nil:
		return fmt.Errorf("%s: %s holds numbers and %s holds words, which one model cannot learn together; choose with --target",
			c.Name, c.header.Labels(numeric[:1]), c.header.Labels(worded[:1]))
	}
	if d.Classes = opts.Classes; d.Classes == nil {
		if err := d.findClasses(c, targets); err != nil {
			return err
		}
		if a, b, found := table.Twins(d.Classes); found && opts.Kind != dataset.Classes {
			return fmt.Errorf("%s: the labels %+q and %+q may be one class; write them alike, or name the --task to take them as they are written", c.Name, a, b)
		}
	}
	return d.readClasses(c, targets)
}

// mostNumberedClasses keeps counts and scores from being taken for classes.
const mostNumberedClasses = 10

func (d *Data) readNumbers(c *contents, targets []int) error {
	values, distinct, signed := d.Labels.Values, map[float64]bool{}, map[int]bool{}
	for target, column := range targets {
		for row, cell := range c.cells[column].each {
			x, bound, err := c.label(cell)
			if err != nil {
				return c.cellError(row, column, fmt.Errorf("%w; a label is a number, a bound such as <5, or blank, unless --task names a classification", err))
			}
			values[row*len(targets)+target] = x
			d.setBound(row*len(targets)+target, bound)
			if len(distinct) <= mostNumberedClasses && !math.IsNaN(x) {
				distinct[x] = true
			}
		}
		if err := c.checkUnits(column, func(row int) float64 { return values[row*len(targets)+target] }); err != nil {
			return err
		}
		if signs, found := c.relationsOf(column); found {
			signed[signs] = true
			c.note("the signs in the column %q are read as bounds on %q", c.Columns[signs], c.Columns[column])
			for row, cell := range c.cells[signs].each {
				bound, _ := relationOf(cell)
				d.setBound(row*len(targets)+target, bound)
			}
		}
	}
	c.noteStraySigns(signed)
	if d.Bounds != nil || len(distinct) > mostNumberedClasses {
		d.Labels.Kind = dataset.Measurements
	}
	return nil
}

func (d *Data) setBound(cell int, bound Bound) {
	if bound == Exact || math.IsNaN(d.Labels.Values[cell]) {
		return
	}
	if d.Bounds == nil {
		d.Bounds = make([]Bound, len(d.Labels.Values))
	}
	d.Bounds[cell] = bound
}

// findClasses lists the words in order, but with the positive one of two last.
func (d *Data) findClasses(c *contents, targets []int) error {
	for _, column := range targets {
		for _, word := range c.profile(column).spellings {
			if err := table.CheckClass(word); err != nil {
				return fmt.Errorf("%s: column %q: %w", c.Name, c.Columns[column], err)
			} else if d.classOf(word) < 0 {
				d.Classes = append(d.Classes, word)
			}
		}
	}
	slices.SortFunc(d.Classes, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	switch classes := d.Classes; {
	case len(classes) == 1:
		return fmt.Errorf("%s: every label is %q, so there is nothing to learn", c.Name, classes[0])
	case len(classes) > mostClasses:
		return fmt.Errorf("%s: %s holds over %d different words, such as %.40q, which are too many to be classes", c.Name, c.header.Labels(targets), mostClasses, classes[0])
	case len(classes) > 2 && len(targets) > 1:
		return fmt.Errorf("%s: several targets must have the same two classes, and these have %.40q; choose one with --target", c.Name, classes)
	case len(classes) == 2 && (denies(classes[1], classes[0]) || strings.EqualFold(classes[0], "high")):
		slices.Reverse(classes)
	}
	return nil
}

func (d *Data) classOf(word string) int {
	return slices.IndexFunc(d.Classes, func(class string) bool { return strings.EqualFold(class, word) })
}

// unmeasured is how people write that there is no label. Among words, it would pass for one more class.
var unmeasured = []string{"?", "nd", "n.d.", "n/d", "nt", "n.t.", "n.a.", "null", "not tested", "not determined"}

func isDash(cell []byte) bool { return len(bytes.Trim(cell, "-–—")) == 0 }

func (d *Data) readClasses(c *contents, targets []int) error {
	d.Labels.Kind = dataset.Classes
	for target, column := range targets {
		for row, cell := range c.cells[column].each {
			class := float64(d.classOf(string(cell)))
			switch {
			case table.IsMissing(cell):
				class = math.NaN()
			case len(d.Classes) > 2 && (slices.Contains(unmeasured, strings.ToLower(string(cell))) || isDash(cell) && d.classOf("+") < 0):
				return c.cellError(row, column, errors.New(string(cell)+" may be a class or no label; leave the cell blank, or give the class another name"))
			case class < 0:
				return c.cellError(row, column, fmt.Errorf("%.40q is not one of the model's classes, %q", cell, d.Classes))
			}
			d.Labels.Values[row*len(targets)+target] = class
		}
	}
	return nil
}
