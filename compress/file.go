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

const (
	graphPrefix = "graph."
	idsName     = "ids"
	maxKnown    = 1 << 28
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
	_, b, err := LoadAny(path)
	if err == nil && b == nil {
		return nil, fmt.Errorf("%s: %w", path, ErrNotBundle)
	}
	return b, err
}

// LoadAny reads a model, a checkpoint or a bundle. The last gives its model too, and the others no bundle.
func LoadAny(path string) (c model.Checkpoint, b *Bundle, err error) {
	file, err := tensorfile.Read(path)
	if err != nil {
		return c, nil, err
	}
	if file.Metadata["format"] != model.BundleFormat {
		c, err = model.CheckpointIn(file)
	} else if b, err = decode(file); err == nil {
		c.Model = b.Model
	}
	if err != nil {
		return model.Checkpoint{}, nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, b, nil
}

func decode(file tensorfile.File) (b *Bundle, err error) {
	b = &Bundle{contents: contents{cutPrefixed(file.Tensors), cutPrefixed(file.Blobs)}}
	if b.Model, err = model.FromFile(file); err != nil {
		return nil, err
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
	case b.Known < 1 || b.Known > maxKnown || b.Rows < 0 || b.Rows > maxKnown:
		return nil, fmt.Errorf("it claims %d known nodes and %d rows, and the limit is %d", b.Known, b.Rows, maxKnown)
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
