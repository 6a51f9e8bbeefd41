package dataset

import (
	"cmp"
	"fmt"
	"strings"
)

func isRedditFile(name string) bool {
	return strings.HasPrefix(name, "reddit_") && (name == "reddit_data.npz" || strings.HasSuffix(name, "_graph.npz"))
}

// readReddit reads the two files that DGL publishes.
func (n *Nodes) readReddit(dir folder, opts NodeOptions) error {
	edges := dir.named("reddit_graph.npz")
	if looped := dir.named("reddit_self_loop_graph.npz"); looped.exists && !edges.exists {
		edges = looped
	}
	nodes := dir.named("reddit_data.npz")
	err := n.once(dir.ctx, dir.asSource(edges.name, nodes.name), nil, func() error {
		if err := edges.withArchive(func(in folder) error { return n.readAdjacency(in, "") }); err != nil {
			return err
		}
		return nodes.withArchive(func(data folder) error {
			return cmp.Or(n.readFeatureArray(data.array("feature")), n.readLabelArray(data.array("label")), n.checkListed())
		})
	})
	if err != nil {
		return err
	}
	return nodes.withArchive(func(data folder) error { return n.readNodeTypes(data.array("node_types"), opts) })
}

func (n *Nodes) readNodeTypes(from file, opts NodeOptions) error {
	if chosen, err := n.pickSplit(givenIf(from.exists), opts); chosen < 0 {
		return err
	}
	types, _, err := readArray[int32](from)
	if err = cmp.Or(err, n.setCount(from, len(types))); err != nil {
		return err
	}
	if v := firstOutside(types, len(partNames)+1); v >= 0 {
		return fmt.Errorf("%s: node %d has the type %d; write 1 for train, 2 for valid, 3 for test, or 0", from.path(), v, types[v])
	}
	parts := make(partition, n.Count)
	for v, typ := range types {
		parts[v] = uint8(typ)
	}
	return n.setSplit(from.path(), givenSplit, parts, opts)
}
