// Package dataset reads and splits datasets: many small graphs in OGB's and TU's
// layouts with Read, and one large graph with ReadNodes.
package dataset

import (
	"math"

	"github.com/graphfold/graphfold/graph"
)

// Dataset is a set of graphs with whatever its files say about them. The arrays
// of its graphs and labels may be mapped from the cache, so nothing may write to them.
type Dataset struct {
	Path   string // as given to Read
	Format string // "ogb" or "tu"
	Graphs *graph.Set
	Trees  *Trees // nil unless the graphs are syntax trees
	Labels Labels
	Split  *Split // nil if the files hold none
	// SplitNames lists the splits that the files hold, read or not.
	SplitNames []string

	// Directed reports that edges were kept as listed, with no reverses added.
	Directed bool
	// Metric names the metric that the dataset's publisher ranks by, where that
	// is known and is not the usual one for its task: "ap" for molpcba and molmuv.
	Metric string
	// Columns identify the graphs to a person. Predictions are written beside them.
	Columns []Column
}

// Labels holds one value for each graph and target.
type Labels struct {
	Path   string    // the file that they came from, for messages
	Names  []string  // one a target, distinct; none if the data has no labels
	Values []float64 // graphs × targets, as written; NaN where missing
	Kind   LabelKind
	// Words lists the distinct labels of the kind Subtokens, whose Values are places in it.
	Words [][]string
}

// Row returns graph g's value for each target.
func (l *Labels) Row(g int) []float64 { return l.Values[g*len(l.Names):][:len(l.Names)] }

// WordsOf returns the sub-tokens of graph g's label, which are none if it is missing.
func (l *Labels) WordsOf(g int) []string {
	if math.IsNaN(l.Values[g]) {
		return nil
	}
	return l.Words[int(l.Values[g])]
}

// LabelKind is what a format says about its labels.
type LabelKind int

// The kinds of label.
const (
	Unstated     LabelKind = iota // only the values can tell
	Classes                       // class numbers, such as -1 and 1
	Measurements                  // regression targets
	Subtokens                     // the words of a name, such as "get", "file" and "size"
)

// Column is one named text cell for each graph.
type Column struct {
	Name  string
	Cells []string
}

// Split holds disjoint lists of the numbers of graphs, or of nodes.
type Split struct {
	Name               string // "scaffold", "random", ...
	Train, Valid, Test []int32
}

// Options adjusts Read. The zero value suits published datasets.
type Options struct {
	// Directed keeps edges as they are listed.
	Directed bool
	// Split picks a folder under OGB's split/, and is needed only if there are several.
	Split string
	// OptionalSplit makes Split a preference. If it is not there, a lone split is
	// read; with several, or with one that cannot be read, none is.
	OptionalSplit bool
	// NoSplit leaves split files unread.
	NoSplit bool
	// NoColumns leaves out all but the first of the Columns, which may take more memory than the graphs.
	NoColumns bool
}
