package dataset

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unsafe"

	"github.com/graphfold/graphfold/internal/cache"
	"github.com/graphfold/graphfold/internal/graphstore"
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
	d, err := load(root, []string{"raw", "mapping"}, opts, 0, func(w *cache.Writer, p *parsed) error { return p.parseOGB(w, root, opts.Directed) })
	if err != nil {
		return nil, err
	}
	d.Format, d.Metric = "ogb", ogbMetric(root)
	d.Labels.locate(raw.file("graph-label.csv"))
	d.Split, d.SplitNames, err = readSplits(root, opts, count{d.Graphs.Len(), "graphs", raw.file("num-node-list.csv").name})
	return d, err
}

func (p *parsed) parseOGB(w *cache.Writer, root folder, directed bool) error {
	var l listing
	raw := root.sub("raw")
	nodeList := raw.file("num-node-list.csv")
	nodes, err := readCounts(&l.nodeCounts, nodeList, "nodes", anyCount)
	if err != nil {
		return err
	}
	graphs := count{len(l.nodeCounts), "graphs", nodeList.name}
	if graphs.n == 0 {
		return listsNo(nodeList.path(), "graphs")
	}
	edges, err := readCounts(&l.edgeCounts, raw.file("num-edge-list.csv"), "edges", graphs)
	if err != nil {
		return err
	}
	nodeFile, mapping := raw.file("node-feat.csv"), root.sub("mapping").file("mol.csv")
	if unlisted := nodes.n - 2*edges.n - graphs.n; !nodeFile.exists && unlisted > maxUnlisted {
		return tooManyUnlisted(nodeList.path(), unlisted, nodes.n)
	}

	var trees *treeFiles
	readLabels, cells := p.Labels.read, cache.NewArray[byte](w, cellsArray)
	if holdsTrees(root) {
		trees, readLabels = new(treeFiles), p.Labels.readOfTrees
	}
	err = concurrently(
		func() error { return l.nodes.read(w, graphstore.Nodes, nodeFile, asCodesIfWhole, nodes) },
		func() error { return l.readOGBEdges(w, raw.file("edge.csv"), edges) },
		func() error {
			return l.edges.read(w, graphstore.Edges, raw.file("edge-feat.csv"), asCodesIfWhole, edges)
		},
		func() error {
			if trees == nil {
				return nil
			}
			return trees.read(w, root, nodes)
		},
		func() error { return readLabels(raw.file("graph-label.csv"), graphs) },
		func() (err error) {
			if mapping.exists {
				p.Columns, err = readMapping(cells, mapping, graphs)
			}
			return err
		},
	)
	if err != nil {
		return err
	}
	if mapping.exists && p.Labels.Kind != Subtokens {
		text, err := cells.Values()
		if err != nil {
			return err
		}
		p.Labels.takeNamesFrom(p.Columns, text, graphs.n)
	}
	if trees == nil {
		stored := 2 * edges.n // OGB lists each edge once
		if directed {
			stored = edges.n
		}
		return l.store(w, stored, edgeRule{directed: directed}.maker)
	}
	if err := trees.addDepths(w, &l.nodes, nodeFile); err != nil {
		return err
	}
	p.Trees, l.edges.table = new(trees.Trees), TreeEdgeFeatures()
	return l.store(w, trees.mostEdges(edges.n, directed), func() edgeMaker { return trees.edges(directed) })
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

func (l *listing) readOGBEdges(w *cache.Writer, from file, want count) error {
	ends := scratchFor[int32](w, from, 2*want.n)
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
		return ends.Append(int32(row[0]), int32(row[1]))
	})
	flat, failure := ends.Values()
	if len(flat) > 0 {
		l.ends = unsafe.Slice((*[2]int32)(flat), len(flat)/2)
	}
	return cmp.Or(err, failure)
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
