package molecules

import (
	"context"
	"fmt"

	"github.com/graphfold/graphfold/dataset"
	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/ogbwriter"
)

// Featurize writes a file's molecules in OGB's folder layout, with atoms and bonds in the featuriser's order. If they
// have labels, it also writes the split that Divide gives. The Data that it returns has no Graphs.
func Featurize(ctx context.Context, path, folder string, opts Options, split string, seed uint64) (*Data, error) {
	opts.OptionalLabels = true
	d, c, err := read(ctx, path, opts, true)
	if err != nil {
		return nil, err
	}
	if d.Bounds != nil && len(opts.Targets) > 0 {
		return nil, fmt.Errorf("%s: some labels are bounds, such as <5, which OGB's layout cannot hold", d.Path)
	} else if d.Bounds != nil {
		d.Notes, d.Labels = append(d.Notes, "no labels: some are bounds, such as <5, which OGB's layout cannot hold"), dataset.Labels{}
	}
	if d.Classes != nil {
		d.Notes = append(d.Notes, fmt.Sprintf("the labels number the classes from 0: %q", d.Classes))
	}
	if len(d.Labels.Names) > 0 || split != "" || d.HasSplitColumn() {
		if err := d.Divide(split, seed); err != nil {
			return nil, err
		}
	}
	for column, name := range c.Columns {
		d.Columns = append(d.Columns, dataset.Column{Name: name, Cells: make([]string, len(c.lines))})
		for row, cell := range c.cells[column].each {
			d.Columns[column].Cells[row] = string(cell)
		}
	}
	return d, ogbwriter.Write(ctx, folder, d.Dataset, func(yield func(ogbwriter.Graph) bool) {
		for _, p := range c.parts {
			features := [2]graph.Features{p.atomKinds.Features(), p.bondKinds.Features()}
			for atoms, bonds := range p.each {
				if !yield(ogbwriter.Graph{Nodes: atoms, Edges: bonds, NodeFeatures: &features[0], EdgeFeatures: &features[1]}) {
					return
				}
			}
		}
	})
}
