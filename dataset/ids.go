package dataset

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/graphfold/graphfold/table"
)

// idColumn finds nodes by the cells of one column.
type idColumn struct {
	name  string // "" for row numbers
	ids   []string
	lines []int32
	// Ids that are small numbers, as most are, need no hashing. Both hold a node's number plus one.
	byNumber []int32
	byText   map[string]int32
	flaw     error // why the cells are not ids, with a line before it
}

func (c *idColumn) add(cell []byte, line int) {
	c.ids, c.lines = append(c.ids, string(cell)), append(c.lines, int32(line))
}

func (c *idColumn) index() {
	texts := 0 // going by the first id
	if len(c.ids) > 0 && numberedAs([]byte(c.ids[0])) < 0 {
		texts = len(c.ids)
	}
	c.byNumber, c.byText = make([]int32, 2*len(c.ids)), make(map[string]int32, texts)
	for v, id := range c.ids {
		var flaw error
		switch first := c.find([]byte(id)); {
		case id == "":
			flaw = fmt.Errorf("the id in %q is empty", c.name)
		case !utf8.ValidString(id):
			flaw = table.CheckUTF8(id)
		case first >= 0:
			flaw = fmt.Errorf("the id %.80q in %q is already on line %d", id, c.name, c.lines[first])
		default:
			c.put(id, int32(v))
		}
		if flaw != nil && c.flaw == nil {
			c.flaw = fmt.Errorf("%d: %w", c.lines[v], flaw)
		}
	}
	c.lines = nil
}

func (c *idColumn) put(id string, node int32) {
	if number := numberedAs([]byte(id)); uint(number) < uint(len(c.byNumber)) {
		c.byNumber[number] = node + 1
	} else {
		c.byText[id] = node + 1
	}
}

// find returns the node with an id, or -1.
func (c *idColumn) find(id []byte) int32 {
	if number := numberedAs(id); uint(number) < uint(len(c.byNumber)) {
		return c.byNumber[number] - 1
	}
	return c.byText[string(id)] - 1
}

// findAll is find for the first rows of a column.
func (c *idColumn) findAll(cells table.Column, rows int) []int32 {
	nodes := make([]int32, rows)
	var last []byte
	for row := range nodes {
		if id := cells.Cell(row); row > 0 && bytes.Equal(id, last) { // edges are often sorted by one end
			nodes[row] = nodes[row-1]
		} else {
			nodes[row], last = c.find(id), id
		}
	}
	return nodes
}

// holdsValueOf reports whether some id is the same number, however it is written.
func (c *idColumn) holdsValueOf(id string) bool {
	x := numberIn(id)
	return math.Abs(x) < 1<<53 && slices.ContainsFunc(c.ids, func(other string) bool { return numberIn(other) == x })
}

// numberedAs returns the number that is written exactly so, or else -1: 007 is not 7.
func numberedAs(id []byte) int {
	const mostDigits = 10
	if len(id) == 0 || len(id) > mostDigits || id[0] == '0' && len(id) > 1 {
		return -1
	}
	number := 0
	for _, digit := range id {
		if digit-'0' > 9 {
			return -1
		}
		number = number*10 + int(digit-'0')
	}
	return number
}

// idCandidates are the columns that may hold the ids. The right one has those that other files mention.
type idCandidates struct {
	path    string
	columns []*idColumn
	matches []int
	chosen  *idColumn
}

func (c *idCandidates) index(nodes int) {
	if c.columns == nil {
		c.columns = []*idColumn{{ids: numerals(nodes)}}
	}
	for _, column := range c.columns {
		column.index()
	}
	c.matches = make([]int, len(c.columns))
}

func (c *idCandidates) mention(ids ...string) {
	for i, column := range c.columns {
		for _, id := range ids {
			if column.find([]byte(id)) >= 0 {
				c.matches[i]++
			}
		}
	}
}

// isEdgeRow tells a first edge from a header.
func (c *idCandidates) isEdgeRow(cells [][]byte) bool {
	isEnd := func(cell []byte) bool { return endOf(string(cell)) >= 0 }
	return len(cells) >= 2 && (!isEnd(cells[0]) || !isEnd(cells[1])) && slices.ContainsFunc(c.columns, func(column *idColumn) bool {
		return column.find(cells[0]) >= 0 || column.find(cells[1]) >= 0
	})
}

func isPlainID(name string) bool {
	return slices.Contains([]string{"id", "node", "nodeid"}, table.Key(name))
}

// choose settles on the column with the most matches, and gives the nodes their ids.
func (c *idCandidates) choose(n *Nodes) error {
	var best []*idColumn
	most := slices.Max(c.matches)
	for i, column := range c.columns {
		isTwin := func(other *idColumn) bool { return slices.Equal(other.ids, column.ids) }
		if c.matches[i] == most && !slices.ContainsFunc(best, isTwin) {
			best = append(best, column)
		}
	}
	prefer := func(test func(*idColumn) bool) {
		if slices.ContainsFunc(best, test) {
			best = slices.DeleteFunc(best, func(column *idColumn) bool { return !test(column) })
		}
	}
	if most == 0 {
		prefer(func(column *idColumn) bool { return isPlainID(column.name) })
	}
	prefer(func(column *idColumn) bool { return column.flaw == nil })
	if len(best) > 1 {
		return fmt.Errorf("%s: say which column holds the ids with --id; it could be %s", c.path, quoteNames(best))
	}
	if c.chosen = best[0]; c.chosen.flaw != nil {
		return fmt.Errorf("%s:%w; give each node its own id, or name another column with --id", c.path, c.chosen.flaw)
	}
	if c.chosen.name == "" {
		n.notef("no column holds ids, so the nodes are known by their rows, from 0")
		return nil
	}
	n.IDs, n.IDName = c.chosen.ids, c.chosen.name
	n.notef("the ids are in %q", n.IDName)
	if others := slices.DeleteFunc(c.columns, func(column *idColumn) bool { return column == c.chosen }); len(others) > 0 {
		n.notef("not read, since they look like ids too: %s", quoteNames(others))
	}
	return nil
}

func quoteNames(columns []*idColumn) string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = strconv.Quote(column.name)
	}
	return strings.Join(names, ", ")
}
