// Package compress replaces the graph that a model for nodes was trained on with something small, and
// answers for new nodes from that.
//
// The method VNG is from Si, Yu, Rawat, Hsieh and Kumar (ICLR 2023).
package compress

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/internal/tensorfile"
	"github.com/graphfold/graphfold/model"
)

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

const (
	graphPrefix = "graph."
	idsName     = "ids"
	// MaxKnown limits the nodes of a bundle.
	MaxKnown = 1 << 28
)

// ErrNotBundle is the error of loading another of our files as a bundle.
var ErrNotBundle = errors.New("it is not a bundle")

func (b *Bundle) file() (file tensorfile.File, sizes Sizes, err error) {
	if file, err = b.Model.File(); err != nil {
		return file, sizes, err
	}
	if sizes.Weights, err = tensorfile.Size(file); err != nil {
		return file, sizes, err
	}
	summary, err := json.Marshal(b.Summary)
	if err != nil {
		return file, sizes, err
	}
	file.Metadata["format"], file.Metadata["bundle"], file.Blobs = model.BundleFormat, string(summary), map[string][]byte{}
	for name, tensor := range b.contents.tensors {
		file.Tensors[graphPrefix+name] = tensor
	}
	for name, blob := range b.contents.blobs {
		file.Blobs[graphPrefix+name] = blob
	}
	if b.ids != nil {
		file.Blobs[idsName] = packIDs(b.ids)
	}
	sizes.File, err = tensorfile.Size(file)
	sizes.IDs = len(file.Blobs[idsName])
	sizes.Bytes = sizes.File - sizes.Weights - sizes.IDs
	return file, sizes, err
}

// Sizes returns those of the file that Save writes.
func (b *Bundle) Sizes() (Sizes, error) {
	_, sizes, err := b.file()
	return sizes, err
}

// Save replaces the file at path, whole or not at all.
func (b *Bundle) Save(path string) error {
	file, _, err := b.file()
	if err != nil {
		return fmt.Errorf("%s: not written: %w", path, err)
	}
	return tensorfile.Write(path, file)
}

// Load reads a bundle.
func Load(path string) (*Bundle, error) {
	file, err := tensorfile.Read(path)
	if err != nil {
		return nil, err
	}
	b, err := decode(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return b, nil
}

func decode(file tensorfile.File) (b *Bundle, err error) {
	b = &Bundle{contents: contents{cutPrefixed(file.Tensors), cutPrefixed(file.Blobs)}}
	if b.Model, err = model.FromFile(file); err != nil {
		return nil, err
	} else if file.Metadata["format"] != model.BundleFormat {
		return nil, ErrNotBundle
	}
	if err := cmp.Or(json.Unmarshal([]byte(file.Metadata["bundle"]), &b.Summary), b.Model.Validate()); err != nil {
		return nil, err
	}
	switch {
	case b.Model.Nodes == nil:
		return nil, errors.New("its model is not for nodes")
	case !slices.Contains(Methods, b.Method):
		return nil, fmt.Errorf("its method is %q, which a newer graphfold may know", b.Method)
	case !b.Method.Serves(b.Model.Network.Model):
		return nil, fmt.Errorf("its method %s does not serve its model, a %s", b.Method, b.Model.Network.Model)
	case b.Known < 1 || b.Known > MaxKnown || b.Rows < 0 || b.Rows > MaxKnown:
		return nil, fmt.Errorf("it claims %d known nodes and %d rows, and the limit is %d", b.Known, b.Rows, MaxKnown)
	case b.unpackedBytes() > allowance(b.contents.bytes()):
		return nil, expansionError("graph", b.contents.bytes())
	case file.Blobs[idsName] != nil:
		b.ids, err = unpackIDs(file.Blobs[idsName], b.Known)
	}
	return b, err
}

// cutPrefixed moves the graph's entries out of all.
func cutPrefixed[T any](all map[string]T) map[string]T {
	cut := map[string]T{}
	maps.DeleteFunc(all, func(name string, value T) bool {
		rest, found := strings.CutPrefix(name, graphPrefix)
		if found {
			cut[rest] = value
		}
		return found
	})
	return cut
}
