package molecules

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/graphfold/graphfold/table"
)

// mostClasses is the most different words that a column of labels may have.
const mostClasses = 100

// profile is what a column holds.
type profile struct {
	filled         int
	spellings      []string // of its first different values, whatever their letter case
	numbers, exact int      // among the spellings: with and without those that have a bound or a unit
	zeroOrOne      bool
	countsRows     bool // whole numbers, each larger than the last
	isRelations    bool // only such as < and =
}

func (c *contents) profile(column int) profile {
	if _, known := c.profiles[column]; !known {
		c.profiles[column] = c.survey(column)
	}
	return c.profiles[column]
}

func (c *contents) survey(column int) profile {
	p := profile{zeroOrOne: true, countsRows: true, isRelations: true}
	seen, last := map[string]bool{}, -1
	for _, cell := range c.cells[column].each {
		if table.IsMissing(cell) {
			continue
		}
		p.filled++
		if p.countsRows {
			n, err := strconv.Atoi(string(cell))
			p.countsRows, last = err == nil && n > last, n
		}
		if len(seen) > mostClasses {
			continue
		}
		if lower := bytes.ToLower(cell); !seen[string(lower)] {
			seen[string(lower)], p.spellings = true, append(p.spellings, string(cell))
			x, bound, err := c.label(cell)
			if err == nil || errors.Is(err, errUnit) {
				p.numbers++
			}
			if err == nil && bound == Exact {
				p.exact++
			}
			_, isRelation := relationOf(cell)
			p.zeroOrOne, p.isRelations = p.zeroOrOne && err == nil && bound == Exact && (x == 0 || x == 1), p.isRelations && isRelation
		}
	}
	p.isRelations = p.isRelations && p.filled > 0
	return p
}

// isNumeric lets a few words pass, so that they are refused by their lines and the column is not overlooked.
func (p profile) isNumeric() bool { return p.numbers > 0 && 2*p.numbers >= len(p.spellings) }

// isClasses tells words that repeat from names.
func (p profile) isClasses() bool {
	classes := len(p.spellings)
	return !p.isRelations && classes >= 2 && classes <= mostClasses && (2*classes <= p.filled || classes == 2 && p.filled > 2 || p.isYesOrNo())
}

// isYesOrNo reports two words of which one plainly denies the other.
func (p profile) isYesOrNo() bool {
	return len(p.spellings) == 2 && (denies(p.spellings[0], p.spellings[1]) || denies(p.spellings[1], p.spellings[0]))
}

var (
	namesID = regexp.MustCompile(`(?i:(^|[^a-z])(id|ids|cid|sid|no|nr|num|number|idx|index|row|name|title|cas|regno|molregno|unnamed: \d+)\.?$)|[a-z](ID|Id)$|^#$`)
	// These say how the data was made or used, and are no measurements.
	namesByproduct = regexp.MustCompile(`(?i)pred|calc|model|(^|[^a-z])(train|training|valid|val|test|fold)($|[^a-z])`)
	namesIndex     = regexp.MustCompile(`^(Unnamed: 0|__index_level_0__|)$`)
)

// ErrUnclearTarget marks a table in which the column to learn is not plain.
var ErrUnclearTarget = errors.New("name the column to learn with --target")

// findTargets returns the one column that could hold labels, or several if all say yes or no.
func (c *contents) findTargets(among []int) (targets []int, err error) {
	plain, binary := true, true
	for _, column := range among {
		p, name := c.profile(column), c.header.Columns[column]
		switch {
		case p.countsRows && column == 0 && c.header.HasHeader && namesIndex.MatchString(name): // as pandas and R write one
			continue
		case !p.isNumeric() && (!p.isClasses() || namesID.MatchString(name)):
			continue
		}
		targets = append(targets, column)
		mayBeID := namesID.MatchString(name) || name == "" && c.holdsWholeNumbers(column) && !p.zeroOrOne
		plain = plain && !mayBeID && !strings.HasPrefix(table.Key(name), "pred")
		binary = binary && (p.zeroOrOne || p.isYesOrNo()) && !namesByproduct.MatchString(name)
	}
	switch {
	case len(targets) == 0:
		return nil, fmt.Errorf("%s: no column holds labels, which are numbers or a few classes; there is: %s",
			c.Name, c.header.AllLabels())
	case !plain || len(targets) > 1 && !binary:
		return nil, fmt.Errorf("%s: the target is not plain; %w, which may be repeated: %s", c.Name, ErrUnclearTarget, c.header.Labels(targets))
	}
	return targets, nil
}

func (c *contents) holdsWholeNumbers(column int) bool {
	for _, cell := range c.cells[column].each {
		if x, err := c.number(cell); err == nil && !math.IsNaN(x) && x != math.Trunc(x) {
			return false
		}
	}
	return true
}

// opposites lists what some words deny. Beside another word, such as none, they may be the positive class.
var opposites = map[string][]string{"weak": {"strong", "potent", "active"}, "miss": {"hit"}, "poor": {"good"}, "inert": {"active"}}

// denies reports whether a word is the negative of another, as inactive is of active.
func denies(word, other string) bool {
	word, other = strings.ToLower(word), strings.ToLower(other)
	if slices.Contains([]string{"no", "n", "false", "f", "negative", "neg", "inactive", "decoy", "-"}, word) || slices.Contains(opposites[word], other) {
		return true
	}
	if stem, signed := strings.CutSuffix(word, "-"); signed && other == stem+"+" {
		return true
	}
	prefix, found := strings.CutSuffix(word, other)
	return found && slices.Contains([]string{"in", "im", "un", "non", "not", "no"}, strings.TrimRight(prefix, " -_"))
}
