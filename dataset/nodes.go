package dataset

import "github.com/graphfold/graphfold/graph"

// Nodes is one large graph, whose nodes are the examples, as its files give it.
type Nodes struct {
	Path   string // as given to ReadNodes
	Format string // "ogb", "reddit", "graphsaint", "npz" or "tables"

	Count int
	IDs   []string // as written; nil if nodes are known by their row numbers
	// IDName names the column that the ids came from, if they came from one.
	IDName string
	// Outside lists the ids that edges name and the nodes do not hold. Edges number them from Count.
	Outside []string
	Edges   graph.EdgeList

	Width        int
	Features     []float32 // Count × Width, all finite
	FeatureNames []string  // one a column; nil if the files give none

	Labels     NodeLabels
	Split      *Split // nil if the files hold none
	SplitNames []string
	// Notes say what the reader chose, such as which column holds the ids.
	Notes []string
}

// NodeLabels gives each node one of several classes, or with Multi, any number of them.
type NodeLabels struct {
	Name    string   // of the column; "label" if it has none
	Classes []string // as written; none if the data has no labels
	Multi   bool
	// Values holds each node's place in Classes, or with Multi, a 0 or 1 for each class. NaN is missing.
	Values []float32
}

// NodeOptions adjusts ReadNodes. The zero value suits data to train on.
type NodeOptions struct {
	Options
	// Targets names the label's column, or the 0/1 columns of a multi-label task.
	Targets []string
	// ID names the column of ids, where the reader cannot tell or would choose another.
	ID string
	// Features names the only columns to read as features; Ignore names some not to.
	Features, Ignore []string
	// Like is set when the data is for a trained model. Labels are then optional.
	Like *NodeShape
	// Outside accepts edges to ids that are not among the nodes.
	Outside bool
}

// NodeShape is what a trained model reads.
type NodeShape struct {
	Width        int
	FeatureNames []string // if any, columns are found by name and put in this order
	Targets      []string // never features; read as labels if they are there
	Multi        bool     // a node may have several labels, even if none here does
	ID           string   // the IDName of the training data; preferred if it is there
}
