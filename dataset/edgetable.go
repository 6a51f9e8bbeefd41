package dataset

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/table"
)

var endNames = []*regexp.Regexp{
	regexp.MustCompile(`^(src|source|from|sender|start|head|u)(node)?(id)?$|^(id|node|nodeid)1$`),
	regexp.MustCompile(`^(dst|dest|destination|target|to|receiver|end|tail|v)(node)?(id)?$|^(id|node|nodeid)2$`),
}

// endOf returns 0 for a name of the senders' column, 1 for one of the receivers', or else -1.
func endOf(name string) int {
	return slices.IndexFunc(endNames, func(names *regexp.Regexp) bool { return names.MatchString(table.Key(name)) })
}

// namedEnds returns the columns of the senders and the receivers, if their names leave no doubt.
func namedEnds(r *table.Reader) (ends []int) {
	for end := range endNames {
		columns := r.Where(func(column int) bool { return endOf(r.Columns[column]) == end })
		if len(columns) != 1 {
			return nil
		}
		ends = append(ends, columns[0])
	}
	return ends
}

// namesEnds reports whether a file has the header of a table of edges.
func namesEnds(f file) (found bool) {
	err := f.withTable(table.Options{}, func(r *table.Reader) error {
		found = namedEnds(r) != nil
		return nil
	})
	return found && err == nil
}

// edgeColumns finds the two ends, and the weights if there are any.
func edgeColumns(r *table.Reader, names []string) (ends, weights []int, err error) {
	for _, name := range names {
		column, err := r.Column(name)
		if err != nil {
			return nil, nil, err
		}
		ends = append(ends, column)
	}
	weights = r.Find("weight", "weights", "w", "edge_weight")
	if !r.HasHeader && len(r.Columns) == 3 && slices.ContainsFunc(r.Peek(1), func(row table.Row) bool { return len(row.Cells[2]) > 0 }) {
		weights = []int{2}
	}
	if ends == nil {
		ends = namedEnds(r)
	}
	if ends == nil {
		ends = r.Where(func(column int) bool {
			if !r.HasHeader {
				return column != 2
			}
			return !slices.Contains(weights, column) && !indexName.MatchString(r.Columns[column])
		})
	}
	if len(ends) != 2 || len(weights) > 1 {
		return nil, nil, fmt.Errorf("%s: cannot tell what its columns are; under a header, name the ends of each edge source and target, and any weight weight; there is: %s",
			r.Name, r.AllLabels())
	}
	return ends, weights, nil
}

// readEdgeTable reads the edges, whose first rows also settle which column holds the nodes' ids.
func (n *Nodes) readEdgeTable(ctx context.Context, r *table.Reader, endNames []string, ids *idCandidates, opts NodeOptions) error {
	const enoughEdges = 10000
	ends, weights, err := edgeColumns(r, endNames)
	if err != nil {
		return err
	}
	head := new(block)
	r.ReadBlock(&head.Block, enoughEdges)
	for row := range head.Lines {
		ids.mention(string(head.Columns[ends[0]].Cell(row)), string(head.Columns[ends[1]].Cell(row)))
	}
	if err := ids.choose(n); err != nil {
		return err
	}
	n.noteEdgeColumns(r, ends, weights)
	t := edgeTable{Nodes: n, opts: opts, r: r, ids: ids, ends: ends, weights: weights, outside: map[string]int32{}}
	if err := eachBlock(ctx, r, head, t.parseBlock); err != nil {
		return err
	}
	n.Edges = graph.EdgeList{From: slices.Concat(t.from...), To: slices.Concat(t.to...), Weight: slices.Concat(t.weight...)}
	return nil
}

// edgeTable reads a table with a row for each edge.
type edgeTable struct {
	*Nodes
	opts          NodeOptions
	r             *table.Reader
	ids           *idCandidates
	ends, weights []int // columns

	outside map[string]int32 // the number of each id in Outside
	// These hold a part for each block, to be joined at the end.
	from, to [][]int32
	weight   [][]float32
}

func (t *edgeTable) parseBlock(b *block) (keep func()) {
	var nodes [2][]int32
	for end, column := range t.ends {
		nodes[end] = t.ids.chosen.findAll(b.Columns[column], b.sound)
	}
	return func() {
		weights := make([]float32, 0, b.sound*len(t.weights))
		for row := 0; row < b.sound; row++ {
			var err error
			for end := range nodes {
				if nodes[end][row] < 0 && err == nil {
					nodes[end][row], err = t.findOutside(b.Columns[t.ends[end]].Cell(row))
				}
			}
			if t.weights != nil && err == nil {
				weights, err = t.appendWeight(weights, b, row)
			}
			if err != nil {
				b.failAt(row, err)
			}
		}
		t.from, t.to, t.weight = append(t.from, nodes[0]), append(t.to, nodes[1]), append(t.weight, weights)
	}
}

func (t *edgeTable) appendWeight(weights []float32, b *block, row int) ([]float32, error) {
	cells := b.Columns[t.weights[0]]
	if weight := float32(cells.Numbers()[row]); isWeight(weight) {
		return append(weights, weight), nil
	}
	weight, err := t.r.Number(cells.Cell(row))
	if err != nil {
		return nil, fmt.Errorf("%q: %w", t.r.Label(t.weights[0]), err)
	} else if !isWeight(float32(weight)) {
		return nil, badWeight(string(b.Columns[t.ends[0]].Cell(row)), string(b.Columns[t.ends[1]].Cell(row)), weight)
	}
	return append(weights, float32(weight)), nil
}

// findOutside numbers an id that no node has, if that is allowed.
func (t *edgeTable) findOutside(cell []byte) (int32, error) {
	if node, known := t.outside[string(cell)]; known {
		return node, nil
	}
	id, ids := string(cell), t.ids
	switch node, allowed := t.Count+len(t.Outside), t.opts.Outside; {
	case id == "":
		return 0, errors.New("an end of the edge is empty")
	case !allowed && ids.chosen.name == "":
		return 0, fmt.Errorf("unknown node %.80q; %s has no column of ids, so its %d nodes are numbered from 0", id, filepath.Base(ids.path), t.Count)
	case !allowed && ids.chosen.holdsValueOf(id):
		return 0, fmt.Errorf("unknown node %.80q; ids are compared as text, so write the number as %s does", id, filepath.Base(ids.path))
	case !allowed && t.opts.Like != nil:
		return 0, fmt.Errorf("unknown node %.80q; a model needs every node in %s, and only a bundle from compress knows those of its training graph", id, filepath.Base(ids.path))
	case !allowed:
		return 0, fmt.Errorf("unknown node %.80q; add it to %q in %s, or name another column of ids with --id", id, ids.chosen.name, filepath.Base(ids.path))
	case node >= maxCount:
		return 0, fmt.Errorf("more nodes than the limit of %d", maxCount)
	default:
		t.Outside, t.outside[id] = append(t.Outside, id), int32(node)
		return int32(node), nil
	}
}

func (n *Nodes) noteEdgeColumns(r *table.Reader, ends, weights []int) {
	n.Notes = append(n.Notes, r.Notes...)
	note := fmt.Sprintf("the edges in %s lead from %q to %q", filepath.Base(r.Name), r.Label(ends[0]), r.Label(ends[1]))
	if weights != nil {
		note += ", with weights in " + r.Labels(weights)
	}
	if unread := r.Where(func(column int) bool { return !slices.Contains(ends, column) && !slices.Contains(weights, column) }); unread != nil {
		note += "; not read: " + r.Labels(unread)
	}
	n.Notes = append(n.Notes, note)
}
