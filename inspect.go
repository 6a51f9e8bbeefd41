package graphfold

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/compress"
	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/molecules"
	"github.com/graphfold/graphfold/nodes"
	"github.com/graphfold/graphfold/table"
)

// Description says what a file holds. A bundle has a ModelDescription too.
type Description struct {
	Kind string // "model", "checkpoint", "bundle" or "dataset"
	*ModelDescription
	*DataDescription
	Bundle *BundleDescription
}

// MarshalJSON writes one kind's fields. Together, a dataset's keys nodes and trees would hide a model's.
func (d Description) MarshalJSON() ([]byte, error) {
	if d.DataDescription != nil {
		return json.Marshal(struct {
			Kind string `json:"kind"`
			*DataDescription
		}{d.Kind, d.DataDescription})
	}
	return json.Marshal(struct {
		Kind string `json:"kind"`
		*ModelDescription
		Bundle *BundleDescription `json:"bundle,omitempty"`
	}{d.Kind, d.ModelDescription, d.Bundle})
}

// BundleDescription is what a bundle records of its making, and its file's sizes.
type BundleDescription struct {
	compress.Summary
	compress.Sizes
}

// ModelDescription is a model's metadata.
type ModelDescription struct {
	*Model
	Parameters int `json:"parameters"` // of all its networks
}

// DataDescription is a dataset's sizes.
type DataDescription struct {
	Format       string           `json:"format"`
	Graphs       int              `json:"graphs"`
	Nodes        int              `json:"nodes"`
	Edges        int              `json:"edges"` // each direction counts
	NodeFeatures FeatureSize      `json:"node_features"`
	EdgeFeatures FeatureSize      `json:"edge_features"`
	Targets      []string         `json:"targets"`
	Split        *SplitSize       `json:"split"` // if there is just one
	SplitNames   []string         `json:"split_names"`
	Trees        *TreeSize        `json:"trees,omitempty"`
	Classes      []string         `json:"classes,omitempty"` // of nodes, or of molecules whose labels are words
	Notes        []string         `json:"notes,omitempty"`   // what the reader chose
	Skipped      []molecules.Skip `json:"skipped,omitempty"`
}

// FeatureSize counts a feature table's columns and distinct rows.
type FeatureSize struct {
	Integers int `json:"integer_columns"`
	Floats   int `json:"float_columns"`
	Distinct int `json:"distinct_rows,omitempty"` // not counted in one large graph
}

// TreeSize counts the names that syntax trees have for their nodes.
type TreeSize struct {
	Types      int `json:"types"`
	Attributes int `json:"attributes"`
}

// SplitSize counts the graphs in a split.
type SplitSize struct {
	Name  string `json:"name"`
	Train int    `json:"train"`
	Valid int    `json:"valid"`
	Test  int    `json:"test"`
}

// Inspect reads and checks a model, a checkpoint, a bundle or a dataset.
func Inspect(ctx context.Context, path string) (*Description, error) {
	if dataset.HoldsNodes(path) {
		return inspectNodes(ctx, path)
	}
	if info, err := os.Stat(path); err == nil && (info.IsDir() || strings.EqualFold(filepath.Ext(path), ".zip")) {
		data, err := dataset.Read(ctx, path, dataset.Options{OptionalSplit: true, NoColumns: true})
		if err != nil {
			return nil, err
		}
		return describe(data), nil
	}
	if slices.Contains([]string{".csv", ".tsv", ".txt", ".smi", ".smiles", ".cxsmiles", ".xlsx", ".parquet", ".sdf", ".sd", ".mol"}, table.Extension(path)) {
		return inspectMolecules(ctx, path)
	}
	c, b, err := compress.LoadAny(path)
	if err != nil {
		return nil, err
	} else if b != nil {
		return inspectBundle(b)
	}
	d := &Description{Kind: "model", ModelDescription: &ModelDescription{c.Model, c.Parameters()}}
	if c.Progress != nil {
		d.Kind = "checkpoint"
	}
	return d, nil
}

func inspectMolecules(ctx context.Context, path string) (*Description, error) {
	data, err := molecules.Read(ctx, path, molecules.Options{OptionalLabels: true})
	if err == nil && data.HasSplitColumn() {
		err = data.Divide(molecules.ByColumn, 0)
	}
	if err != nil {
		return nil, err
	}
	d := describe(data.Dataset)
	d.Classes, d.Notes, d.Skipped = data.Classes, data.Notes, data.Skipped
	return d, nil
}

func describe(data *dataset.Dataset) *Description {
	size := func(f graph.Features) FeatureSize { return FeatureSize{f.CodeColumns, f.FloatColumns, f.Kinds} }
	set := data.Graphs
	d := &DataDescription{
		Format: data.Format, Graphs: set.Len(), Nodes: len(set.NodeKind), Edges: len(set.Source),
		NodeFeatures: size(set.NodeFeatures), EdgeFeatures: size(set.EdgeFeatures), Targets: data.Labels.Names,
		SplitNames: data.SplitNames,
	}
	if t := data.Trees; t != nil {
		d.Trees = &TreeSize{len(t.Types), len(t.Attributes)}
	}
	return d.with(data.Split)
}

func (d *DataDescription) with(s *dataset.Split) *Description {
	d.Split = sizeOf(s)
	return &Description{Kind: "dataset", DataDescription: d}
}

func sizeOf(s *dataset.Split) *SplitSize {
	if s == nil {
		return nil
	}
	return &SplitSize{s.Name, len(s.Train), len(s.Valid), len(s.Test)}
}

func inspectNodes(ctx context.Context, path string) (*Description, error) {
	data, err := dataset.ReadNodes(ctx, path, dataset.NodeOptions{Options: dataset.Options{OptionalSplit: true}})
	if err != nil {
		return nil, err
	}
	edges, err := nodes.Merge(data, data.Edges, false)
	if err != nil {
		return nil, err
	}
	d := &DataDescription{
		Format: data.Format, Graphs: 1, Nodes: data.Count, Edges: len(edges.From),
		NodeFeatures: FeatureSize{Floats: data.Width}, SplitNames: data.SplitNames, Classes: data.Labels.Classes, Notes: data.Notes,
	}
	if data.Edges.Weight != nil {
		d.EdgeFeatures.Floats = 1
	}
	if len(d.Classes) > 0 {
		d.Targets = []string{data.Labels.Name}
	}
	return d.with(data.Split), nil
}

func inspectBundle(b *Bundle) (*Description, error) {
	sizes, err := b.Sizes()
	return &Description{Kind: "bundle", ModelDescription: &ModelDescription{b.Model, b.Model.Parameters()}, Bundle: &BundleDescription{b.Summary, sizes}}, err
}
