package dataset

import (
	"errors"
	"fmt"
	"slices"
)

// ReadNodes loads one large graph from a folder, a zip file or an npz file.
// docs/node-data.md describes the layouts.
func ReadNodes(path string, opts NodeOptions) (*Nodes, error) {
	top, release, err := openFolder(path)
	if errors.Is(err, errNoFolder) {
		return nil, noLargeGraph(path)
	} else if err != nil {
		return nil, err
	}
	defer release()
	return readNodeFolder(top, opts)
}

// HoldsNodes reports whether path looks like one large graph, and not like many
// small graphs or a lone table. It goes by the names of the files.
func HoldsNodes(path string) bool {
	top, release, err := openFolder(path)
	if err != nil {
		return false
	}
	defer release()
	layout, _ := unwrapFolder(top, findNodeLayout)
	return layout != nil
}

// nodeLayout is a large graph that has been found, and not yet read.
type nodeLayout struct {
	format string
	at     folder
	read   func(n *Nodes, at folder, opts NodeOptions) error
}

func findNodeLayout(at folder, folders, _ []string) (*nodeLayout, error) {
	if slices.Contains(folders, "raw") && hasNodeLabels(at.sub("raw")) {
		return &nodeLayout{"ogb", at, (*Nodes).readOGB}, nil
	}
	return nil, nil
}

func readNodeFolder(top folder, opts NodeOptions) (*Nodes, error) {
	layout, err := unwrapFolder(top, findNodeLayout)
	if err != nil {
		return nil, err
	}
	if layout == nil {
		return nil, noLargeGraph(top.path())
	}
	n := &Nodes{Path: top.origin, Format: layout.format}
	if err := layout.read(n, layout.at, opts); err != nil {
		return nil, err
	}
	if n.Width == 0 {
		n.Width, n.Features = 1, slices.Repeat([]float32{1}, n.Count)
		n.notef("the nodes have no features, so each has the single feature 1")
	}
	if opts.Like != nil && n.Width != opts.Like.Width {
		return nil, fmt.Errorf("%s: the model reads %d features a node, but these nodes have %d", n.Path, opts.Like.Width, n.Width)
	}
	return n, nil
}

func (n *Nodes) notef(format string, args ...any) {
	n.Notes = append(n.Notes, fmt.Sprintf(format, args...))
}

func noLargeGraph(path string) error {
	return fmt.Errorf("%s: not one large graph: it holds no raw/node-label.csv.gz", path)
}
