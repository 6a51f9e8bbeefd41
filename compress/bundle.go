// Package compress replaces the graph that a model for nodes was trained on with something small, and
// answers for new nodes from that.
//
// The method VNG is from Si, Yu, Rawat, Hsieh and Kumar (ICLR 2023).
package compress

import "github.com/graphfold/graphfold/model"

// Bundle is a model with all that it needs to answer for new nodes. Nothing here changes it.
type Bundle struct {
	Model *model.Model
	Summary
	ids      []string // nil if the known nodes are the data's rows, all of them
	contents contents
}

// Summary says how a bundle was made, and how well it answers.
type Summary struct {
	Method Method `json:"method"`
	Known  int    `json:"known"` // the nodes that new ones may have edges to
	// Rows counts the virtual nodes, the nodes that were kept, or the codewords.
	Rows int `json:"rows"`
	// Graph identifies the data, as model.Source.Fingerprint does.
	Graph string `json:"graph"`
	// FullBytes is what the known nodes take as float32 features and 32-bit compressed rows.
	FullBytes int `json:"full_bytes"`

	// Each is measured with the validation and test nodes arriving as new, so for
	// a bundle that knows those, on its twin that knows only the training nodes.
	Full  Scores `json:"full"`
	Alone Scores `json:"alone"` // with no training graph
	Own   Scores `json:"own"`
}

// Scores holds the model's metric, and the share of nodes that get the full graph's answer.
type Scores struct {
	Valid          model.Number `json:"valid"`
	Test           model.Number `json:"test"`
	ValidAgreement model.Number `json:"valid_agreement"`
	Agreement      model.Number `json:"agreement"` // on the test nodes
}

// Sizes divides a bundle's file.
type Sizes struct {
	Weights int `json:"weight_bytes"` // what the model would take in a file of its own
	IDs     int `json:"id_bytes"`
	Bytes   int `json:"bytes"` // all the rest, its share of the header included
	File    int `json:"file_bytes"`
}
