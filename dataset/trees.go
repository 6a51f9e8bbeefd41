package dataset

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/internal/cache"
)

// MaxDepth is the depth that deeper nodes of a syntax tree are given, as in OGB's baselines.
const MaxDepth = 20

// Trees describes syntax trees in ogbg-code2's layout. A node's features are its type,
// its attribute and its depth. Each dataset numbers the first two in its own way.
type Trees struct {
	Types      []string `json:"types"`
	Attributes []string `json:"attributes"`
}

// Names returns the names of the types and of the attributes, by feature column.
func (t *Trees) Names() [2][]string { return [2][]string{t.Types, t.Attributes} }

// Sizes returns the number of categories in each feature column.
func (t *Trees) Sizes() []int { return []int{len(t.Types), len(t.Attributes), MaxDepth + 1} }

// treeFiles holds what syntax trees have beyond other graphs.
type treeFiles struct {
	Trees
	depth, attributed []uint8 // for each node
	order             []int32 // nil if the nodes are listed depth first
}

func holdsTrees(root folder) bool {
	return root.sub("raw").file("node_is_attributed.csv").exists || root.sub("mapping").file("attridx2attr.csv").exists
}

func (t *treeFiles) read(w *cache.Writer, root folder, nodes count) error {
	raw, mapping := root.sub("raw"), root.sub("mapping")
	depth, attributed, order := raw.file("node_depth.csv"), raw.file("node_is_attributed.csv"), raw.file("node_dfs_order.csv")
	types, attributes := mapping.file("typeidx2type.csv"), mapping.file("attridx2attr.csv")
	for _, needed := range []file{raw.file("node-feat.csv"), depth, attributed, types, attributes} {
		if !needed.exists {
			return fmt.Errorf("%s: the file is missing, and syntax trees in ogbg-code2's layout need it", needed.path())
		}
	}
	if own := raw.file("edge-feat.csv"); own.exists {
		return fmt.Errorf("%s: syntax trees cannot have this file, since an edge's features are its role and direction", own.path())
	}
	return concurrently(
		func() error { return readWholes(w, &t.depth, depth, nodes, "a depth", maxCount, MaxDepth) },
		func() error { return readWholes(w, &t.attributed, attributed, nodes, "0 or 1", 1, 1) },
		func() error {
			if !order.exists {
				return nil
			}
			return readWholes(w, &t.order, order, nodes, "a place in an order", maxCount, maxCount)
		},
		func() error { return readNames(&t.Types, types) },
		func() error { return readNames(&t.Attributes, attributes) },
	)
}

// readWholes reads one column of integers from 0 to limit, and lowers those above ceiling to it.
func readWholes[T uint8 | int32](w *cache.Writer, values *[]T, from file, want count, what string, limit, ceiling int) error {
	read := scratchFor[T](w, from, want.n)
	err := from.scanRows(1, want, func(s *rowScanner, row []float64) error {
		if !isWhole(row[0], 0, limit) {
			return s.errorf("%s is not %s", formatNumber(row[0]), what)
		}
		return read.Append(T(min(int(row[0]), ceiling)))
	})
	if err == nil {
		*values, err = read.Values()
	}
	return err
}

// addDepths checks the types and attributes that were read from a file, and adds a column of depths.
func (t *treeFiles) addDepths(w *cache.Writer, nodes *features, from file) (err error) {
	listed, names := nodes.table, t.Names()
	if len(nodes.kinds) > 0 && listed.CodeColumns != len(names) {
		return fmt.Errorf("%s: a syntax tree's node needs two integers, its type and its attribute", from.path())
	}
	interner, kinds := graph.NewInterner(len(names)+1, 0), scratchFor[int32](w, from, len(nodes.kinds))
	atDepth := make([][MaxDepth + 1]int32, listed.Kinds) // the new kind plus one, which spares most hashing
	for v, kind := range nodes.kinds {
		if v%(1<<16) == 0 {
			cache.Trim()
		}
		known := &atDepth[kind][t.depth[v]]
		if *known == 0 {
			codes, _ := listed.Row(int(kind))
			for column, code := range codes {
				if code < 0 || int(code) >= len(names[column]) {
					return fmt.Errorf("%s: row %d: column %d: %d has no name under mapping, where they run from 0 to %d",
						from.path(), v+1, column+1, code, len(names[column])-1)
				}
			}
			*known = interner.Kind([]int32{codes[0], codes[1], int32(t.depth[v])}, nil) + 1
		}
		if err := kinds.Append(*known - 1); err != nil {
			return err
		}
	}
	nodes.table = interner.Features()
	nodes.kinds, err = kinds.Values()
	return err
}

// The bits of the kind of a syntax tree's edge. With neither, it leads from parent to child.
const (
	reversedEdge = 1 << iota
	nextTokenEdge
)

// TreeEdgeFeatures returns OGB's row for each kind: whether the edge joins tokens, and whether it is reversed.
func TreeEdgeFeatures() graph.Features {
	return graph.Features{Kinds: 4, FloatColumns: 2, Floats: []float32{0, 0, 0, 1, 1, 0, 1, 1}}
}

// TreeEdges is StoredEdges for a syntax tree whose nodes are listed depth first.
func TreeEdges(listed []graph.Edge, attributed []uint8, directed bool) []graph.Edge {
	return (&treeFiles{attributed: attributed}).edges(directed)(listed, 0, len(attributed))
}

func (t *treeFiles) mostEdges(listed int, directed bool) int {
	forward := listed + bytes.Count(t.attributed, []byte{1})
	if directed {
		return forward
	}
	return 2 * forward
}

// edges joins each attributed node to the next, and then gives every edge a reverse.
func (t *treeFiles) edges(directed bool) edgeMaker {
	var tokens []int32
	return func(edges []graph.Edge, firstNode, nodes int) []graph.Edge {
		tokens = tokens[:0]
		for v, attributed := range t.attributed[firstNode:][:nodes] {
			if attributed == 1 {
				tokens = append(tokens, int32(v))
			}
		}
		if t.order != nil {
			order := t.order[firstNode:]
			slices.SortStableFunc(tokens, func(a, b int32) int { return cmp.Compare(order[a], order[b]) })
		}
		for i := 1; i < len(tokens); i++ {
			edges = append(edges, graph.Edge{From: tokens[i-1], To: tokens[i], Kind: nextTokenEdge})
		}
		if !directed {
			for _, e := range edges {
				edges = append(edges, graph.Edge{From: e.To, To: e.From, Kind: e.Kind | reversedEdge})
			}
		}
		return edges
	}
}
