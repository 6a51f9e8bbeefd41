package fold

import "github.com/graphfold/graphfold/graph"

// partByGraph puts a node's graph in its colour, and makes split the new rows × the old.
func (b *Builder) partByGraph(split *graph.Sparse) *graph.Sparse {
	split.Reset(b.rows)
	b.before = append(b.before[:0], b.rowOf...)
	b.part(b.batch.graphOf)
	for v, row := range b.rowOf {
		if int(row) == split.Rows() {
			split.Add(b.before[v], 1)
			split.EndRow()
		}
	}
	return split
}

// exchange wires the latest rows, which are the level's previous ones, to the virtual nodes.
func (b *Builder) exchange(level *Level) {
	if b.VirtualNode {
		b.means(&level.Spread, len(b.batch.graphStart)-1, b.rowMembers(), b.batch.graphOf)
		b.pool(&level.Pool, b.VirtualSums)
	}
}
