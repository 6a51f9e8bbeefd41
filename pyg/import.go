// Package pyg turns the state_dict of a PyTorch Geometric model into one of ours, and back.
//
// It reads PyG's GCN, GraphSAGE, GIN and GAT for nodes, plain stacks of their layers, and
// OGB's GIN and GCN for molecules. Whatever it cannot compute exactly is refused by name.
package pyg

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/graphfold/graphfold/internal/tensorfile"
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

// Options holds what tensors cannot tell. Whatever is left empty is taken from the file's metadata, or else assumed.
type Options struct {
	// Arguments go by the names in PyG's and OGB's constructors, such as "act", "jk" and "residual"; see docs/pyg.md.
	Arguments map[string]string
	// Targets, Classes and Features name the columns of labels, the classes and the columns of features, in the model's order.
	Targets, Classes, Features []string
	// Check is the path of inputs and outputs that were saved from PyTorch. The import fails unless it gives the same.
	Check string
	// Tolerance is the most that an output may differ, as a share of its row's largest or of 1; 0 means DefaultTolerance.
	Tolerance float64
}

// Imported is a model, and how it was read.
type Imported struct {
	Model   *model.Model
	Choices []Choice
	Proof   *Proof // nil without Options.Check
}

// Import reads a state_dict that was saved as safetensors.
func Import(ctx context.Context, path string, opts Options) (*Imported, error) {
	file, err := tensorfile.ReadForeign(path)
	if errors.Is(err, tensorfile.ErrPickle) {
		return nil, fmt.Errorf("%s is a pickle, %w, and opening one can run any code. Convert it in Python:\n\n%s", path, tensorfile.ErrPickle, conversion(path))
	} else if err != nil {
		return nil, err
	} else if strings.HasPrefix(file.Metadata["format"], "graphfold-") {
		return nil, fmt.Errorf("%s is one of graphfold's own files, and needs no import", path)
	}
	state, err := newStateDict(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	from := source{filepath.Base(path), state, file.Metadata}
	given := opts.given()
	imported, err := from.read(given)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if opts.Check != "" {
		if imported.Proof, err = from.prove(ctx, imported, given, opts); err != nil {
			return nil, err
		}
	}
	return imported, nil
}

// source is a file that is being imported.
type source struct {
	name     string
	state    stateDict
	metadata map[string]string
}

// reading is one attempt at a source. It keeps its first error, and goes on with harmless values.
type reading struct {
	stateDict
	arguments
	model *model.Model
}

func (s source) read(given map[string]string) (*Imported, error) {
	m := &model.Model{Imported: &model.Import{File: s.name, Modules: map[string]string{}}}
	r := &reading{s.state, arguments{given: given, metadata: s.metadata}, m}
	preset := model.NodesPreset
	if r.refuseUnsupported(); r.err != nil {
		return nil, r.err
	}
	if prefix, ok := r.ogbPrefix(); ok {
		preset = "ogb"
		r.readOGB(prefix)
	} else {
		r.readStack()
	}
	if r.err != nil {
		return nil, r.err
	}
	settings, err := model.Preset(preset)
	if err != nil {
		return nil, err
	}
	m.Network.Architecture = m.Network.Completed()
	m.Network.Dropout, m.Network.NodeDropout = settings.Dropout, settings.NodeDropout
	if err := m.Network.Validate(); err != nil {
		return nil, err
	}
	r.readWeights()
	r.readTask()
	r.refuseUnusedArguments()
	if r.err != nil {
		return nil, r.err
	}
	// Its user scores it on the whole graph, and nothing says that any node was hidden from it.
	settings.Architecture, settings.Directed, settings.Transductive = m.Network.Architecture, m.Directed, m.Network.Form == nn.ForNodes
	m.Training = model.Training{Settings: settings, Data: model.Source{Name: s.name}}
	return &Imported{Model: m, Choices: r.choices}, m.Validate()
}

// size returns one dimension of a tensor that must have so many.
func (r *reading) size(name string, dimension, rank int) int {
	tensor, ok := r.stateDict[name]
	if !ok {
		r.failf("tensor %s is missing", name)
	} else if len(tensor.Shape) != rank || len(tensor.Data) == 0 {
		r.failf("tensor %s has the shape %v, and should have %d dimensions that are not 0", name, tensor.Shape, rank)
	} else {
		return tensor.Shape[dimension]
	}
	return 1
}
