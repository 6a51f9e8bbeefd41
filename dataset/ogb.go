package dataset

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

func isOGBFile(name string) bool {
	known := []string{"edge.csv", "num-node-list.csv", "num-edge-list.csv", "data.npz", "triplet-type-list.csv", "edge_index_dict.npz"}
	return slices.Contains(known, strings.TrimSuffix(name, ".gz"))
}

// readOGB reads the graph-prediction dataset whose raw folder is in root.
func readOGB(root folder, opts Options) (*Dataset, error) {
	raw := root.sub("raw")
	if err := checkOGBForm(raw); err != nil {
		return nil, err
	}
	var l listing
	nodeList := raw.file("num-node-list.csv")
	nodes, err := readCounts(&l.nodeCounts, nodeList, "nodes", anyCount)
	if err != nil {
		return nil, err
	}
	graphs := count{len(l.nodeCounts), "graphs", nodeList.name}
	if graphs.n == 0 {
		return nil, listsNo(nodeList.path(), "graphs")
	}
	edges, err := readCounts(&l.edgeCounts, raw.file("num-edge-list.csv"), "edges", graphs)
	if err != nil {
		return nil, err
	}
	nodeFile, mapping := raw.file("node-feat.csv"), root.sub("mapping").file("mol.csv")
	if unlisted := nodes.n - 2*edges.n - graphs.n; !nodeFile.exists && unlisted > maxUnlisted {
		return nil, tooManyUnlisted(nodeList.path(), unlisted, nodes.n)
	}

	d := &Dataset{Format: "ogb", Metric: ogbMetric(root)}
	var described []Column
	var trees *treeFiles
	readLabels := d.Labels.read
	if holdsTrees(root) {
		trees, readLabels = new(treeFiles), d.Labels.readOfTrees
	}
	err = concurrently(
		func() error { return l.nodes.read(nodeFile, asCodesIfWhole, nodes) },
		func() error { return l.readOGBEdges(raw.file("edge.csv"), edges) },
		func() error { return l.edges.read(raw.file("edge-feat.csv"), asCodesIfWhole, edges) },
		func() error {
			if trees == nil {
				return nil
			}
			return trees.read(root, nodes)
		},
		func() error { return readLabels(raw.file("graph-label.csv"), graphs) },
		func() (err error) {
			if mapping.exists {
				described, err = readMapping(mapping, graphs)
			}
			return err
		},
		func() (err error) {
			d.Split, d.SplitNames, err = readSplits(root, opts, graphs)
			return err
		},
	)
	if err != nil {
		return nil, err
	}
	maker := edgeMaker((&edgeRule{directed: opts.Directed}).apply)
	if trees != nil {
		if err := trees.addDepths(&l.nodes, nodeFile); err != nil {
			return nil, err
		}
		d.Trees, l.edges.table, maker = new(trees.Trees), TreeEdgeFeatures(), trees.edges(opts.Directed)
	}
	d.Graphs = l.build(maker)
	if mapping.exists && d.Labels.Kind != Subtokens {
		d.Labels.takeNamesFrom(described)
	} else {
		described = append(described, d.Labels.columns()...)
	}
	d.Columns = append([]Column{graphColumn(graphs.n, 0)}, described...)
	return d, nil
}

// checkOGBForm explains the OGB layouts that this package does not read.
func checkOGBForm(raw folder) error {
	switch {
	case isHeterogeneous(raw):
		return heterogeneous(raw.path())
	case hasNodeLabels(raw):
		return fmt.Errorf("%s: this is an OGB node-prediction dataset (it has node labels), but a label for each graph is needed here", raw.path())
	case raw.has("data.npz") && !raw.file("edge.csv").exists:
		return fmt.Errorf("%s: this is OGB's binary form, which is not supported; save the dataset as CSV files", raw.sub("data.npz").path())
	}
	return nil
}

func isHeterogeneous(raw folder) bool {
	return raw.file("triplet-type-list.csv").exists || raw.has("edge_index_dict.npz")
}

func hasNodeLabels(raw folder) bool {
	return (raw.file("node-label.csv").exists || raw.has("node-label.npz") || raw.has("node-label")) && !raw.file("graph-label.csv").exists
}

// readCounts reads each graph's number of nodes or edges, and returns their sum.
func readCounts(counts *[]int32, from file, of string, want count) (count, error) {
	total := count{of: of, source: from.name}
	err := from.scanRows(1, want, func(s *rowScanner, row []float64) error {
		if row[0] > float64(maxCount-total.n) {
			return s.errorf("%s more %s would pass the limit of %d in a dataset", formatNumber(row[0]), of, maxCount)
		}
		if !isWhole(row[0], 0, maxCount) {
			return s.errorf("%s is not a number of %s", formatNumber(row[0]), of)
		}
		*counts = append(*counts, int32(row[0]))
		total.n += int(row[0])
		return nil
	})
	return total, err
}

func (l *listing) readOGBEdges(from file, want count) error {
	ends := make([][2]int32, 0, from.capacity(want.n))
	g, left := -1, int32(0) // the current graph, and its edges still to come
	err := from.scanRows(2, want, func(s *rowScanner, row []float64) error {
		for left == 0 {
			g++
			left = l.edgeCounts[g]
		}
		left--
		for column, node := range row {
			if !isWhole(node, 0, int(l.nodeCounts[g])-1) {
				return s.cellErrorf(column, "there is no node %s in graph %d, which has %d; each graph numbers its nodes from 0",
					formatNumber(node), g, l.nodeCounts[g])
			}
		}
		ends = append(ends, [2]int32{int32(row[0]), int32(row[1])})
		return nil
	})
	l.ends = ends
	return err
}

var rankedByAP = regexp.MustCompile(`(?i)(^|[^a-z])(mol)?(pcba|muv)($|[^a-z])`)

// ogbMetric goes by the names of the folder and the zip, as no file records it.
func ogbMetric(root folder) string {
	names := []string{root.path()}
	if root.zipBytes > 0 {
		names = append(names, root.origin)
	}
	for _, name := range names {
		if full, err := filepath.Abs(name); err == nil && rankedByAP.MatchString(filepath.Base(full)) {
			return "ap"
		}
	}
	return ""
}
