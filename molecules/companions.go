package molecules

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/graphfold/graphfold/table"
)

// Databases spread one measurement over several columns: a sign, a value and a unit.
var (
	namesSigns = regexp.MustCompile(`(?i)relation|qualifier|operator|modifier|prefix|sign`)
	namesUnits = regexp.MustCompile(`(?i)(^|[^a-z])(units?|uom)$`)
	plainMicro = strings.NewReplacer("µ", "u", "μ", "u")
)

// mayQualify reports whether a column must be kept to read a target by.
func (s *Source) mayQualify(column, target int) bool {
	return column >= target-1 && column <= target+2 || namesSigns.MatchString(s.Columns[column])
}

// relationsOf finds a target's column of signs. Databases put it just before the values; it
// may also follow them, if no others do or it is named after them.
func (c *contents) relationsOf(target int) (column int, found bool) {
	profile := func(column int) (p profile) {
		if column >= 0 && column < len(c.cells) {
			p = c.profile(column)
		}
		return p
	}
	// owner is the column that some signs belong to.
	owner := func(signs int) int {
		isNamedFor := func(values int) bool {
			return values >= 0 && strings.HasPrefix(table.Key(c.Columns[signs]), table.Key(c.Columns[values]))
		}
		if !profile(signs+1).isNumeric() || isNamedFor(signs-1) && !isNamedFor(signs+1) {
			return signs - 1
		}
		return signs + 1
	}
	for _, signs := range []int{target - 1, target + 1} {
		if profile(signs).isRelations && owner(signs) == target {
			return signs, true
		}
	}
	return 0, false
}

// noteStraySigns names the columns of bounds that no target has taken.
func (c *contents) noteStraySigns(taken map[int]bool) {
	for column, cells := range c.cells {
		if taken[column] || !c.profile(column).isRelations {
			continue
		}
		for _, cell := range cells.each {
			if bound, _ := relationOf(cell); bound != Exact {
				c.note("the signs in the column %q are not read; if they are bounds on a target, move them to just before it", c.Columns[column])
				break
			}
		}
	}
}

// checkUnits refuses a target whose next column gives its values different units.
func (c *contents) checkUnits(target int, label func(row int) float64) error {
	column, first := target+1, ""
	if column == len(c.cells) || !namesUnits.MatchString(c.Columns[column]) || c.profile(column).isNumeric() {
		return nil
	}
	for row, cell := range c.cells[column].each {
		switch unit := plainMicro.Replace(string(cell)); {
		case table.IsMissing(cell) || math.IsNaN(label(row)):
		case first == "":
			first = unit
		case !strings.EqualFold(unit, first):
			return c.cellError(row, column, fmt.Errorf("%q is in %.40q here and in %.40q above; convert it to one unit", c.Columns[target], unit, first))
		}
	}
	return nil
}
