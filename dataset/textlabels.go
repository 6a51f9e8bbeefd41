package dataset

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/table"
)

// textColumn holds a column that has few distinct cells.
type textColumn struct {
	texts  []string // distinct, and not missing
	places []int32  // of each row's cell in texts, or -1
	place  map[string]int32
}

func (c *textColumn) add(cell []byte) {
	place, known := c.place[string(cell)]
	switch {
	case known:
	case table.IsMissing(cell):
		place = -1
	default:
		if c.place == nil {
			c.place = map[string]int32{}
		}
		place, c.texts = int32(len(c.texts)), append(c.texts, string(cell))
		c.place[c.texts[place]] = place
	}
	c.places = append(c.places, place)
}

// setTextLabels reads cells that each hold a class, a list of classes, or a vector of 0 and 1.
func (n *Nodes) setTextLabels(path, name string, column *textColumn, multi bool) error {
	where := fmt.Sprintf("%s: %q", path, name)
	for _, text := range column.texts {
		if err := table.CheckClass(text); err != nil {
			return fmt.Errorf("%s: %w", where, err)
		}
	}
	lists, classes := flagLists(column.texts)
	if multi = multi || classes != nil || holdsLists(column); classes == nil {
		for _, text := range column.texts {
			lists = append(lists, classesIn(text, multi))
		}
		classes = sortClasses(slices.Concat(lists...))
	}
	if !multi && areMeasurements(classes, len(column.places)) {
		return fmt.Errorf("%s holds %d different numbers, with fractions; %s", where, len(classes), onlyClasses)
	}
	width := 1
	if multi {
		width = len(classes)
		n.notef("%q lists any number of %d classes for each node", name, width)
	}
	values, err := zeroMatrix(where, len(column.places), width)
	if err != nil {
		return err
	}
	number := make(map[string]int, len(classes))
	for i, class := range classes {
		number[class] = i
	}
	for v, place := range column.places {
		switch row := values[v*width:][:width]; {
		case place < 0:
			for i := range row {
				row[i] = float32(math.NaN())
			}
		case multi:
			for _, class := range lists[place] {
				row[number[class]] = 1
			}
		default:
			row[0] = float32(number[lists[place][0]])
		}
	}
	n.Labels = NodeLabels{Name: name, Classes: classes, Multi: multi && width > 0, Values: values}
	return nil
}

// flagLists reads texts such as "[0, 1, 1]" as lists of the places that hold 1. It returns nothing unless all are such.
func flagLists(texts []string) (lists [][]string, classes []string) {
	if !slices.ContainsFunc(texts, func(text string) bool { return !wholeAsFloat.MatchString(text) }) {
		return nil, nil // 0,0 and 1,0 alone are numbers with a decimal comma
	}
	for _, text := range texts {
		flags, err := appendVector[float32](nil, []byte(text))
		if classes == nil {
			classes = numerals(len(flags))
		}
		if err != nil || len(flags) < 2 || len(flags) != len(classes) {
			return nil, nil
		}
		var list []string
		for i, flag := range flags {
			if flag == 1 {
				list = append(list, classes[i])
			} else if flag != 0 {
				return nil, nil
			}
		}
		lists = append(lists, list)
	}
	return lists, classes
}

const listSeparators = "|;,"

// holdsLists is true if every text is in brackets, or if one has a bar or lists another. "Arts, crafts" is otherwise one class.
func holdsLists(c *textColumn) bool {
	isBare := func(text string) bool {
		_, bracketed := unbracket([]byte(text))
		return !bracketed
	}
	listsAnother := func(text string) bool {
		pieces := splitList(text, listSeparators)
		return len(pieces) > 1 && (strings.Contains(text, "|") || slices.ContainsFunc(pieces, func(piece string) bool {
			_, alone := c.place[piece]
			return alone
		}))
	}
	return len(c.texts) > 0 && !slices.ContainsFunc(c.texts, isBare) || !areNumbers(c.texts) && slices.ContainsFunc(c.texts, listsAnother)
}

// wholeAsFloat matches integers as pandas and NumPy write them among floats, but not 1.000, which may be a thousand.
var wholeAsFloat = regexp.MustCompile(`^-?\d+[.,](0|00|0{4,})$|^-?\d([.,]\d+)?[eE]\+\d\d$`)

// classesIn lists the classes in a cell, and writes 1.0 as 1.
func classesIn(text string, multi bool) []string {
	classes := []string{text}
	if inside, bracketed := unbracket([]byte(text)); multi && bracketed {
		classes = splitList(string(inside), ",")
		for i, class := range classes {
			classes[i] = strings.Trim(class, `'"`)
		}
	} else if multi {
		classes = splitList(text, listSeparators)
	}
	for i, class := range classes {
		if x := numberIn(class); isCode(x) && wholeAsFloat.MatchString(class) {
			classes[i] = formatNumber(x)
		}
	}
	return classes
}

func splitList(text, separators string) (pieces []string) {
	for piece := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(separators, c) }) {
		if piece = strings.TrimSpace(piece); piece != "" {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

// numberIn returns NaN for a text that is not a number.
func numberIn(text string) float64 {
	x, err := table.ParseNumber([]byte(strings.Replace(text, ",", ".", 1)))
	if err != nil {
		return math.NaN()
	}
	return x
}

func areNumbers(classes []string) bool {
	return !slices.ContainsFunc(classes, func(class string) bool { return math.IsNaN(numberIn(class)) })
}

// sortClasses drops repeats, and sorts by value if all are numbers, else byte by byte.
func sortClasses(classes []string) []string {
	slices.Sort(classes)
	if classes = slices.Compact(classes); areNumbers(classes) {
		slices.SortStableFunc(classes, func(a, b string) int { return cmp.Compare(numberIn(a), numberIn(b)) })
	}
	return classes
}

// areMeasurements lets a few fractions be classes, as the half stars of a rating are.
func areMeasurements(classes []string, nodes int) bool {
	const mostGrades = 20
	return len(classes) > min(mostGrades, max(2, nodes/2)) && areNumbers(classes) &&
		slices.ContainsFunc(classes, func(class string) bool { x := numberIn(class); return x != math.Trunc(x) })
}
