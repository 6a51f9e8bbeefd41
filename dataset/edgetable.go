package dataset

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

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
	for _, row := range r.Peek(enoughEdges) {
		ids.mention(string(row.Cells[ends[0]]), string(row.Cells[ends[1]]))
	}
	if err := ids.choose(n); err != nil {
		return err
	}
	n.noteEdgeColumns(r, ends, weights)
	edges := &n.Edges
	return eachRow(ctx, r, func(cells [][]byte) error {
		var nodes [2]int32
		for end, column := range ends {
			if nodes[end] = ids.chosen.find(cells[column]); nodes[end] < 0 {
				if nodes[end], err = n.addOutside(string(cells[column]), ids, opts); err != nil {
					return err
				}
			}
		}
		edges.From, edges.To = append(withRoom(edges.From, 1), nodes[0]), append(withRoom(edges.To, 1), nodes[1])
		for _, column := range weights {
			weight, err := r.Number(cells[column])
			if err != nil {
				return fmt.Errorf("%q: %w", r.Label(column), err)
			} else if !isWeight(float32(weight)) {
				return badWeight(string(cells[ends[0]]), string(cells[ends[1]]), weight)
			}
			edges.Weight = append(withRoom(edges.Weight, 1), float32(weight))
		}
		return nil
	})
}

// withRoom makes room for n more. It copies a long list less often than append would, and leaves the room untouched.
func withRoom[T any](list []T, n int) []T {
	if len(list)+n > cap(list) {
		return append(make([]T, 0, 2*len(list)+n), list...)
	}
	return list
}

func (n *Nodes) addOutside(id string, ids *idCandidates, opts NodeOptions) (int32, error) {
	switch node, allowed := n.Count+len(n.Outside), opts.Outside; {
	case id == "":
		return 0, errors.New("an end of the edge is empty")
	case !allowed && ids.chosen.name == "":
		return 0, fmt.Errorf("unknown node %.80q; %s has no column of ids, so its %d nodes are numbered from 0", id, filepath.Base(ids.path), n.Count)
	case !allowed && ids.chosen.holdsValueOf(id):
		return 0, fmt.Errorf("unknown node %.80q; ids are compared as text, so write the number as %s does", id, filepath.Base(ids.path))
	case !allowed && opts.Like != nil:
		return 0, fmt.Errorf("unknown node %.80q; a model needs every node in %s, and only a bundle from compress knows those of its training graph", id, filepath.Base(ids.path))
	case !allowed:
		return 0, fmt.Errorf("unknown node %.80q; add it to %q in %s, or name another column of ids with --id", id, ids.chosen.name, filepath.Base(ids.path))
	case node >= maxCount:
		return 0, fmt.Errorf("more nodes than the limit of %d", maxCount)
	default:
		n.Outside = append(n.Outside, id)
		ids.chosen.put(id, int32(node))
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
