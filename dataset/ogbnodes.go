package dataset

import (
	"cmp"
	"fmt"
)

// readOGB reads the node-prediction dataset whose raw folder is in root.
func (n *Nodes) readOGB(root folder, opts NodeOptions) error {
	raw := root.sub("raw")
	if isHeterogeneous(raw) {
		return heterogeneous(raw.path())
	}
	read := n.readOGBText
	if raw.has("data.npz") && !raw.file("edge.csv").exists {
		read = n.readOGBArrays
	}
	err := n.once(root.ctx, raw.asSource(), nil, func() error { return cmp.Or(read(raw), n.checkListed()) })
	if err == nil {
		n.Split, n.SplitNames, err = readSplits(root, opts.Options, count{n.Count, "nodes", "the graph"})
	}
	return err
}

func (n *Nodes) readOGBArrays(raw folder) error {
	err := raw.file("data.npz").withArchive(func(data folder) error {
		list := data.array("num_nodes_list")
		counts, _, err := readArray[int32](list)
		if err != nil {
			return err
		} else if len(counts) != 1 {
			return severalGraphs(list.path(), len(counts))
		}
		if data.array("edge_feat").exists {
			n.notef(edgeFeaturesNote)
		}
		return cmp.Or(n.setCount(list, int(counts[0])), n.readFeatureArray(data.array("node_feat")), n.readEdgeArray(data.array("edge_index")))
	})
	if labels := raw.file("node-label.npz"); err == nil && labels.exists {
		return labels.withArchive(func(in folder) error { return n.readLabelArray(in.array("node_label")) })
	}
	return err
}

const edgeFeaturesNote = "the edges' features are not read, since node models take none"

func (n *Nodes) readOGBText(raw folder) error {
	var nodeCounts, edgeCounts []int32
	nodeList := raw.file("num-node-list.csv")
	nodes, err := readCounts(&nodeCounts, nodeList, "nodes", anyCount)
	switch {
	case err != nil:
		return err
	case len(nodeCounts) > 1:
		return severalGraphs(nodeList.path(), len(nodeCounts))
	case nodes.n == 0:
		return listsNo(nodeList.path(), "nodes")
	}
	edges, err := readCounts(&edgeCounts, raw.file("num-edge-list.csv"), "edges", count{1, "graphs", nodeList.name})
	if err != nil {
		return err
	}
	n.Count = nodes.n
	var labels Labels
	err = concurrently(
		func() error { return n.readFeatureRows(raw.file("node-feat.csv"), nodes) },
		func() error { return n.readEdgeRows(raw.file("edge.csv"), nodes, edges) },
		func() error { return labels.read(raw.file("node-label.csv"), nodes) },
	)
	if err != nil {
		return err
	}
	if raw.file("edge-feat.csv").exists {
		n.notef(edgeFeaturesNote)
	}
	return n.setNumberLabels(labels.Path, labels.Values, len(labels.Names))
}

func severalGraphs(path string, graphs int) error {
	return fmt.Errorf("%s: it lists %d graphs, but node models train on one; join them, numbering their nodes in one run", path, graphs)
}

// readFeatureRows reads a row of numbers for each node from a file, which may be absent.
func (n *Nodes) readFeatureRows(from file, nodes count) error {
	if !from.exists {
		return nil
	}
	var values []float32
	err := from.scanRows(0, nodes, func(_ *rowScanner, row []float64) error {
		if values == nil {
			n.Width, values = len(row), make([]float32, 0, from.capacity(nodes.n*len(row)))
		}
		for _, x := range row {
			values = append(values, float32(x))
		}
		return nil
	})
	n.Features = values
	return err
}

func (n *Nodes) readEdgeRows(from file, nodes, edges count) error {
	capacity := from.capacity(edges.n)
	senders, receivers := make([]int32, 0, capacity), make([]int32, 0, capacity)
	err := from.scanRows(2, edges, func(s *rowScanner, row []float64) error {
		for column, node := range row {
			if !isWhole(node, 0, nodes.n-1) {
				return s.cellErrorf(column, "there is no node %s: %v, numbered from 0", formatNumber(node), nodes)
			}
		}
		senders, receivers = append(senders, int32(row[0])), append(receivers, int32(row[1]))
		return nil
	})
	n.Edges.From, n.Edges.To = senders, receivers
	return err
}
