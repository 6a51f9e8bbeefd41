package model

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/graphfold/graphfold/internal/tensorfile"
	"github.com/graphfold/graphfold/nn"
)

// FormatVersion is the version of the files that this build writes, and the newest that it reads.
const FormatVersion = 4

// The formats, as a file's metadata names them.
const (
	ModelFormat      = "graphfold-model"
	CheckpointFormat = "graphfold-checkpoint"
	BundleFormat     = "graphfold-bundle" // a model with what it keeps of its graph, which the package compress reads
)

// Checkpoint is the best model so far, with what it takes to go on training.
type Checkpoint struct {
	*Model
	Progress *Progress // nil in a finished model
}

// Progress is the state of training after the last epoch of the history.
type Progress struct {
	Weights nn.Weights
	Adam    nn.AdamState
}

// groups gives each set of tensors its prefix in the file.
func (p *Progress) groups() map[string]nn.Weights {
	return map[string]nn.Weights{"resume.weights.": p.Weights, "resume.first.": p.Adam.First, "resume.second.": p.Adam.Second}
}

// hashLists gives each list of hashes its name in the metadata.
func (m *Model) hashLists() map[string]*[]uint64 {
	met := m.met()
	lists := map[string]*[]uint64{"trained": (*[]uint64)(&met.Trained), "validated": (*[]uint64)(&met.Validated), "inherited": (*[]uint64)(&met.Inherited)}
	if m.Familiar != nil {
		lists["surroundings"] = &m.Familiar.Surroundings
	}
	return lists
}

// Save replaces the file at path, whole or not at all.
func (m *Model) Save(path string) error { return Checkpoint{Model: m}.Save(path) }

// File returns what a model's file holds, to which a checkpoint or a bundle adds.
func (m *Model) File() (tensorfile.File, error) {
	if err := m.Validate(); err != nil {
		return tensorfile.File{}, err
	}
	description, err := json.Marshal(m)
	metadata := map[string]string{"format": ModelFormat, "version": strconv.Itoa(FormatVersion), "model": string(description)}
	for name, list := range m.hashLists() {
		if hashes, _ := binary.Append(nil, binary.LittleEndian, *list); len(hashes) > 0 { // it can write any number
			metadata[name] = base64.StdEncoding.EncodeToString(hashes)
		}
	}
	return tensorfile.File{Metadata: metadata, Tensors: maps.Clone(m.Weights)}, err
}

// Save replaces the file at path, whole or not at all.
func (c Checkpoint) Save(path string) error {
	file, err := c.File()
	if err != nil {
		return fmt.Errorf("%s: not written: %w", path, err)
	}
	if c.Progress != nil {
		file.Metadata["format"], file.Metadata["steps"] = CheckpointFormat, strconv.Itoa(c.Progress.Adam.Steps)
		for prefix, weights := range c.Progress.groups() {
			for name, tensor := range weights {
				file.Tensors[prefix+name] = tensor
			}
		}
	}
	return tensorfile.Write(path, file)
}

// Load reads a model, or the best model in a checkpoint.
func Load(path string) (*Model, error) {
	c, err := LoadCheckpoint(path)
	return c.Model, err
}

// LoadCheckpoint reads a checkpoint, or a model as one with no Progress.
func LoadCheckpoint(path string) (Checkpoint, error) {
	file, err := tensorfile.Read(path)
	if err != nil {
		return Checkpoint{}, err
	}
	c, err := CheckpointIn(file)
	if err != nil {
		return Checkpoint{}, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// FromFile returns the model in a file of any of our formats, with all of the file's tensors as its weights. It is not yet validated.
func FromFile(file tensorfile.File) (*Model, error) {
	format, version := file.Metadata["format"], file.Metadata["version"]
	if n, err := strconv.Atoi(version); err != nil || n < 1 || n > FormatVersion {
		return nil, fmt.Errorf("its format version is %q, and this graphfold reads up to %d; a newer graphfold can open it", version, FormatVersion)
	}
	if format != ModelFormat && format != CheckpointFormat && format != BundleFormat {
		return nil, fmt.Errorf("it holds a %q, not a model", format)
	}
	m := &Model{Weights: file.Tensors}
	if err := json.Unmarshal([]byte(file.Metadata["model"]), m); err != nil {
		return nil, fmt.Errorf("metadata \"model\": %w", err)
	}
	for name, list := range m.hashLists() {
		hashes, err := base64.StdEncoding.DecodeString(file.Metadata[name])
		if err != nil {
			return nil, fmt.Errorf("metadata %q: %w", name, err)
		}
		for *list = slices.Grow(*list, len(hashes)/8); len(hashes) >= 8; hashes = hashes[8:] {
			*list = append(*list, binary.LittleEndian.Uint64(hashes))
		}
	}
	if version == "1" { // it had one architecture, and lacks the fields that choose among them
		m.Network.Architecture, m.Training.Settings.Architecture = m.Network.Completed(), m.Training.Settings.Completed()
	}
	return m, nil
}

// CheckpointIn is LoadCheckpoint for a file that has been read.
func CheckpointIn(file tensorfile.File) (c Checkpoint, err error) {
	if c.Model, err = FromFile(file); err != nil {
		return c, err
	}
	switch file.Metadata["format"] {
	case ModelFormat:
		return c, c.Validate()
	case BundleFormat:
		return c, errors.New("it is a bundle, not a model")
	}

	c.Progress = &Progress{Weights: nn.Weights{}, Adam: nn.AdamState{First: nn.Weights{}, Second: nn.Weights{}}}
	if c.Progress.Adam.Steps, err = strconv.Atoi(file.Metadata["steps"]); err != nil {
		return c, fmt.Errorf("metadata \"steps\": %w", err)
	}
	groups := c.Progress.groups()
	for prefix, weights := range groups {
		for name, tensor := range c.Weights {
			if rest, ok := strings.CutPrefix(name, prefix); ok {
				weights[rest] = tensor
				delete(c.Weights, name)
			}
		}
	}
	if err := c.Validate(); err != nil {
		return c, err
	}
	for prefix, weights := range groups {
		if err := c.Check(weights); err != nil {
			return c, fmt.Errorf("among %s*: %w", prefix, err)
		}
	}
	return c, nil
}
