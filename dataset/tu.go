package dataset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/graphfold/graphfold/internal/cache"
)

// tuName returns NAME for the two files that every TU dataset has, else "".
func tuName(fileName string) string {
	for _, suffix := range []string{"_A.txt", "_graph_indicator.txt"} {
		if name, ok := strings.CutSuffix(strings.TrimSuffix(fileName, ".gz"), suffix); ok {
			return name
		}
	}
	return ""
}

func isTUFile(name string) bool { return tuName(name) != "" }

// readTU reads the TU dataset that is among the files of dir.
func readTU(dir folder, files []string, opts Options) (*Dataset, error) {
	name := tuName(files[slices.IndexFunc(files, isTUFile)])
	for _, other := range files {
		if isTUFile(other) && tuName(other) != name {
			return nil, fmt.Errorf("%s: it holds both %s and %s; give each TU dataset its own folder", dir.path(), name, tuName(other))
		}
	}
	if !opts.NoSplit && !opts.OptionalSplit {
		if err := requireNoSplit(dir, opts.Split); err != nil {
			return nil, err
		}
	}
	part := func(suffix string) file { return dir.file(name + "_" + suffix + ".txt") }
	d, err := load(dir, nil, opts, 1, func(w *cache.Writer, p *parsed) error { return p.parseTU(w, part, opts.Directed) })
	if err != nil {
		return nil, err
	}
	d.Format = "tu"
	d.Labels.locate(part("graph_attributes"))
	d.Labels.locate(part("graph_labels"))
	return d, nil
}

func (p *parsed) parseTU(w *cache.Writer, part func(suffix string) file, directed bool) error {
	indicator, edgeFile := part("graph_indicator"), part("A")
	graphOf, graphs, err := readIndicator(indicator)
	if err != nil {
		return err
	}
	nodes := count{len(graphOf), "nodes", indicator.name}
	var ends [][2]int32
	var nodeCodes, nodeFloats, edgeCodes, edgeFloats features
	err = concurrently(
		func() (err error) {
			if ends, err = readTUEdges(edgeFile, graphOf, nodes); err != nil {
				return err
			} else if len(ends) == 0 && nodes.n > graphs.n { // no count says so, as OGB's does, and a failed export leaves the same
				return listsNo(edgeFile.path(), "edges")
			}
			edges := count{len(ends), "edges", edgeFile.name}
			return concurrently(
				func() error { return edgeCodes.read(w, "", part("edge_labels"), asCodes, edges) },
				func() error { return edgeFloats.read(w, "", part("edge_attributes"), asFloats, edges) },
			)
		},
		func() error { return nodeCodes.read(w, "", part("node_labels"), asCodes, nodes) },
		func() error { return nodeFloats.read(w, "", part("node_attributes"), asFloats, nodes) },
		func() error { return p.Labels.readTU(part("graph_labels"), part("graph_attributes"), graphs) },
	)
	if err != nil {
		return err
	}
	l := listing{ends: ends, nodes: nodeCodes.withFloats(&nodeFloats), edges: edgeCodes.withFloats(&edgeFloats)}
	l.groupByGraph(graphOf, graphs.n)
	return l.store(w, len(ends), edgeRule{directed: directed, simple: true}.maker) // TU lists both directions
}

// readIndicator returns each node's graph, counted from 0. An id that is
// skipped stands for a graph with no nodes.
func readIndicator(from file) (graphOf []int32, graphs count, err error) {
	graphs = count{of: "graphs", source: from.name}
	highestLine := 0
	err = from.scanRows(1, anyCount, func(s *rowScanner, row []float64) error {
		if !isWhole(row[0], 1, maxCount) {
			return s.errorf("%s is not a graph id, which runs from 1 to at most %d", formatNumber(row[0]), maxCount)
		}
		if int(row[0]) > graphs.n {
			graphs.n, highestLine = int(row[0]), s.line
		}
		graphOf = append(graphOf, int32(row[0])-1)
		return nil
	})
	switch {
	case err != nil:
	case graphs.n == 0:
		err = listsNo(from.path(), "graphs")
	case graphs.n-len(graphOf) > maxUnlisted:
		err = fmt.Errorf("%s:%d: graph id %d leaves more graphs without nodes than the limit of %d", from.path(), highestLine, graphs.n, maxUnlisted)
	}
	return graphOf, graphs, err
}

// readTUEdges returns edges whose ends are counted from 0 through the whole dataset.
func readTUEdges(from file, graphOf []int32, nodes count) (ends [][2]int32, err error) {
	ends = make([][2]int32, 0, from.capacity(maxCount)/(2*len(strconv.Itoa(nodes.n)))) // by the length of most lines
	err = from.scanRows(2, anyCount, func(s *rowScanner, row []float64) error {
		for column, node := range row {
			if !isWhole(node, 1, nodes.n) {
				return s.cellErrorf(column, "there is no node %s: %v, numbered from 1", formatNumber(node), nodes)
			}
		}
		u, v := int32(row[0])-1, int32(row[1])-1
		if graphOf[u] != graphOf[v] {
			return s.errorf("the edge joins node %d of graph %d to node %d of graph %d", u+1, graphOf[u]+1, v+1, graphOf[v]+1)
		}
		ends = append(ends, [2]int32{u, v})
		return nil
	})
	return ends, err
}

func (l *Labels) readTU(classes, measurements file, graphs count) error {
	if !classes.exists {
		if measurements.exists {
			l.Kind = Measurements
		}
		return l.read(measurements, graphs)
	}
	err := l.read(classes, graphs)
	// Fractions cannot be classes, whatever the file is called.
	if allValues(l.Values, isCode) {
		l.Kind = Classes
	}
	return err
}

// groupByGraph brings each graph's nodes and edges together, keeping their
// order, and counts the edges' ends from their graph's first node.
func (l *listing) groupByGraph(graphOf []int32, graphs int) {
	l.nodeCounts, l.edgeCounts = make([]int32, graphs), make([]int32, graphs)
	local := make([]int32, len(graphOf))
	for v, g := range graphOf {
		local[v] = l.nodeCounts[g]
		l.nodeCounts[g]++
	}
	graphOfEdge := make([]int32, len(l.ends))
	for i, e := range l.ends {
		graphOfEdge[i] = graphOf[e[0]]
		l.edgeCounts[graphOfEdge[i]]++
		l.ends[i] = [2]int32{local[e[0]], local[e[1]]}
	}
	l.nodes.kinds = grouped(l.nodes.kinds, graphOf, l.nodeCounts)
	l.edges.kinds = grouped(l.edges.kinds, graphOfEdge, l.edgeCounts)
	l.ends = grouped(l.ends, graphOfEdge, l.edgeCounts)
}

// grouped is a stable counting sort of items by their group.
func grouped[T any](items []T, groupOf, sizes []int32) []T {
	if items == nil || slices.IsSorted(groupOf) {
		return items
	}
	next := make([]int32, len(sizes))
	for g := 1; g < len(sizes); g++ {
		next[g] = next[g-1] + sizes[g-1]
	}
	sorted := make([]T, len(items))
	for i, g := range groupOf {
		sorted[next[g]] = items[i]
		next[g]++
	}
	return sorted
}
