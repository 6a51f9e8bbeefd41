package dataset

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/graphfold/graphfold/table"
)

// ReadNodes loads one large graph from a folder, a zip file or an npz file. For a
// trained model, path may also be a lone table of nodes. docs/node-data.md has the layouts.
// The arrays of a large input are mapped from the cache, and must not be written to.
// If ctx ends, it stops with that error.
func ReadNodes(ctx context.Context, path string, opts NodeOptions) (*Nodes, error) {
	n, err := readNodePath(ctx, path, opts)
	if ctx.Err() != nil { // which is no fault of the file that was being read
		return nil, ctx.Err()
	}
	return n, err
}

func readNodePath(ctx context.Context, path string, opts NodeOptions) (*Nodes, error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() && isTableFile(path) {
		if opts.Like == nil {
			return nil, fmt.Errorf("%s: one table is not a graph; give the folder that holds the nodes table and the edges table", path)
		}
		dir := diskFolder(ctx, filepath.Dir(path))
		if edges := strings.NewReplacer("node", "edge", "Node", "Edge").Replace(filepath.Base(path)); edges != filepath.Base(path) && dir.has(edges) {
			return nil, fmt.Errorf("%s: alone, its nodes would have no neighbours; give the folder, so that %s is read too, or move that away", path, edges)
		}
		files := tableFiles{nodes: dir.named(filepath.Base(path))}
		return (&nodeLayout{format: "tables", at: dir, reader: files.read}).read(path, opts)
	}
	top, release, err := openFolder(ctx, path)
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
	top, release, err := openFolder(context.Background(), path)
	if err != nil {
		return table.Extension(path) == ".npz" // so that ReadNodes says what is wrong with it
	}
	defer release()
	layout, _ := unwrapFolder(top, findNodeLayout)
	return layout != nil && !layout.doubtful
}

// nodeLayout is a large graph that has been found, and not yet read.
type nodeLayout struct {
	format   string
	at       folder
	reader   func(n *Nodes, at folder, opts NodeOptions) error
	doubtful bool // the files could as well be something else
}

func findNodeLayout(at folder, folders, files []string) (*nodeLayout, error) {
	layout := &nodeLayout{at: at}
	raw, archives := at.sub("raw"), withExtension(files, ".npz")
	switch {
	case slices.Contains(folders, "raw") && (hasNodeLabels(raw) || raw.file("num-node-list.csv").exists || raw.has("data.npz")):
		if raw.file("graph-label.csv").exists || raw.has("graph-label.npz") {
			return nil, fmt.Errorf("%s: this dataset has a label for each of many graphs, and is not one large graph", at.path())
		}
		layout.format, layout.reader, layout.doubtful = "ogb", (*Nodes).readOGB, !hasNodeLabels(raw)
	case slices.ContainsFunc(files, isTUFile) || at.file("num-node-list.csv").exists || at.has("[Content_Types].xml"): // the last is a workbook
		return nil, noLargeGraph(at.path())
	case slices.ContainsFunc(archives, isRedditFile):
		layout.format, layout.reader = "reddit", (*Nodes).readReddit
	case at.has("adj_full.npz") || at.has("role.json"):
		layout.format, layout.reader = "graphsaint", (*Nodes).readGraphSAINT
	case slices.ContainsFunc(files, namesNodeTable):
		layout.format, layout.reader = "tables", (*Nodes).readTables
	case len(withExtension(files, ".npy")) > 0 && !slices.ContainsFunc(files, isTableFile):
		layout.format, layout.reader = "npz", (*Nodes).readArrays
	case len(archives) == 1:
		layout.format, layout.reader = "npz", func(n *Nodes, at folder, opts NodeOptions) error {
			return at.named(archives[0]).withArchive(func(in folder) error { return n.readArrays(in, opts) })
		}
	case len(folders) != 1 && slices.ContainsFunc(files, isTableFile):
		layout.format, layout.reader, layout.doubtful = "tables", (*Nodes).readTables, true
	default:
		return nil, nil
	}
	return layout, nil
}

func withExtension(names []string, extension string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return table.Extension(name) != extension })
}

func readNodeFolder(top folder, opts NodeOptions) (*Nodes, error) {
	layout, err := unwrapFolder(top, findNodeLayout)
	if err != nil {
		return nil, err
	}
	if layout == nil {
		return nil, noLargeGraph(top.path())
	}
	return layout.read(top.origin, opts)
}

// constantFeature names the one feature of nodes that have none, so that a model of them asks for none.
const constantFeature = "(constant)"

func (s *NodeShape) isConstant() bool {
	return s != nil && slices.Equal(s.FeatureNames, []string{constantFeature})
}

func (l *nodeLayout) read(path string, opts NodeOptions) (*Nodes, error) {
	named := slices.Concat(opts.Features, opts.Ignore, opts.Targets, []string{opts.ID})
	if i := slices.IndexFunc(named, func(name string) bool { return name != "" && name != defaultLabel }); i >= 0 && l.format != "tables" {
		return nil, fmt.Errorf("%s: no column is named %q; only a table of nodes has named columns", path, named[i])
	}
	n := &Nodes{Path: path, Format: l.format}
	if err := l.reader(n, l.at, opts); err != nil {
		return nil, err
	}
	if n.Width == 0 || opts.Like.isConstant() {
		n.Width, n.Features, n.FeatureNames = 1, slices.Repeat([]float32{1}, n.Count), []string{constantFeature}
		n.notef("no features are read, so each node has the single feature 1")
	}
	if opts.Like != nil && (n.Width != opts.Like.Width || !opts.Like.isConstant() && slices.Contains(n.FeatureNames, constantFeature)) {
		return nil, fmt.Errorf("%s: the model reads %d features a node, but these nodes have %s", path, opts.Like.Width, n.describeFeatures())
	}
	return n, nil
}

func (n *Nodes) describeFeatures() string {
	switch {
	case slices.Contains(n.FeatureNames, constantFeature):
		return "none"
	case n.FeatureNames == nil:
		return fmt.Sprint(n.Width)
	}
	return fmt.Sprintf("%d, from %q to %q", n.Width, n.FeatureNames[0], n.FeatureNames[n.Width-1])
}

// setCount records how many nodes a file speaks of, which must be as many as earlier files did.
func (n *Nodes) setCount(from file, nodes int) error {
	switch {
	case nodes <= 0:
		return listsNo(from.path(), "nodes")
	case nodes > maxCount:
		return fmt.Errorf("%s: it has %d nodes; the limit is %d", from.path(), nodes, maxCount)
	case n.Count != 0 && nodes != n.Count:
		return fmt.Errorf("%s: it is for %d nodes, but the rest of the data has %d", from.path(), nodes, n.Count)
	}
	n.Count = nodes
	return nil
}

// checkListed refuses a number of nodes that little but a header vouches for.
func (n *Nodes) checkListed() error {
	if unlisted := n.Count - 2*len(n.Edges.From); n.Width == 0 && n.Labels.Values == nil && unlisted > maxUnlisted {
		return tooManyUnlisted(n.Path, unlisted, n.Count)
	}
	return nil
}

func (n *Nodes) notef(format string, args ...any) {
	n.Notes = append(n.Notes, fmt.Sprintf(format, args...))
}

func noLargeGraph(path string) error {
	return fmt.Errorf("%s: not one large graph; give a folder or zip file with nodes.csv and edges.csv, or in OGB's, Reddit's or GraphSAINT's layout, or one npz file", path)
}
