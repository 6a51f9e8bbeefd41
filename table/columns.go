package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Label returns a column's name, or for the first column if it has none, "column 1".
func (r *Reader) Label(column int) string {
	if r.Columns[column] == "" {
		return "column " + strconv.Itoa(column+1)
	}
	return r.Columns[column]
}

// Labels lists columns for a message.
func (r *Reader) Labels(columns []int) string {
	const most = 12
	var labels []string
	for _, column := range columns[:min(len(columns), most)] {
		labels = append(labels, strconv.Quote(r.Label(column)))
	}
	if len(columns) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(labels, ", "), len(columns)-most)
	}
	return strings.Join(labels, ", ")
}

// AllLabels lists every column for a message.
func (r *Reader) AllLabels() string { return r.Labels(r.Where(func(int) bool { return true })) }

// Where lists the columns that pass a test.
func (r *Reader) Where(test func(column int) bool) []int {
	var columns []int
	for column := range r.Columns {
		if test(column) {
			columns = append(columns, column)
		}
	}
	return columns
}

// Find lists the columns whose labels are among the names, when both are reduced by Key.
func (r *Reader) Find(names ...string) []int {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = Key(name)
	}
	return r.Where(func(column int) bool { return slices.Contains(keys, Key(r.Label(column))) })
}

// Column returns the one column with a name: written exactly so, or else as Find allows.
func (r *Reader) Column(name string) (int, error) {
	found := r.Where(func(column int) bool { return r.Columns[column] == name })
	if found == nil {
		found = r.Find(name)
	}
	switch len(found) {
	case 0:
		return 0, fmt.Errorf("%s: no column is named %q; there is: %s", r.Name, name, r.AllLabels())
	case 1:
		return found[0], nil
	}
	return 0, fmt.Errorf("%s: columns %d and %d are both named %q; rename one", r.Name, found[0]+1, found[1]+1, name)
}

// Key reduces a name to lower case, with no spaces, underscores or leading #, so that "Node ID" is "node_id".
func Key(name string) string {
	return strings.Map(func(c rune) rune {
		if c == '_' || unicode.IsSpace(c) {
			return -1
		}
		return unicode.ToLower(c)
	}, strings.TrimPrefix(name, "#"))
}
