// Package graph stores graphs in a few flat arrays: many small ones as a Set, a large one as an
// Adjacency, and the wiring of a batch as a Sparse matrix.
package graph

// Set is a sequence of directed graphs. An undirected edge is stored once in
// each direction. Nodes are numbered through the whole set, graph after graph,
// and edges are grouped by the node that receives them.
type Set struct {
	NodeStart []int64 // graphs+1: graph g owns nodes NodeStart[g] to NodeStart[g+1]
	NodeKind  []int32 // each node's row of NodeFeatures
	InStart   []int64 // nodes+1: node v receives edges InStart[v] to InStart[v+1]
	Source    []int32 // each edge's sender, counted from its graph's first node
	EdgeKind  []int32 // each edge's row of EdgeFeatures

	NodeFeatures Features
	EdgeFeatures Features

	// Descriptors is graphs × DescriptorColumns: measurements of whole graphs, each finite or, where it is missing, NaN.
	Descriptors       []float32
	DescriptorColumns int
}

// DescriptorsOf returns graph g's descriptors.
func (s *Set) DescriptorsOf(g int) []float32 {
	return s.Descriptors[g*s.DescriptorColumns:][:s.DescriptorColumns]
}

// Len returns the number of graphs.
func (s *Set) Len() int { return len(s.NodeStart) - 1 }

// Nodes returns the number of nodes in graph g.
func (s *Set) Nodes(g int) int { return int(s.NodeStart[g+1] - s.NodeStart[g]) }

// Edges returns the number of directed edges in graph g.
func (s *Set) Edges(g int) int { return len(s.EdgeKinds(g)) }

// Size returns the nodes and the directed edges in the listed graphs together.
func (s *Set) Size(graphs []int32) (nodes, edges int) {
	for _, g := range graphs {
		nodes, edges = nodes+s.Nodes(int(g)), edges+s.Edges(int(g))
	}
	return nodes, edges
}

// Edge is one directed edge, with its ends counted from its graph's first node.
type Edge struct {
	From, To int32
	Kind     int32 // row of the set's EdgeFeatures
}

// NewSet returns a set with no graphs.
func NewSet(nodeFeatures, edgeFeatures Features) *Set {
	return &Set{NodeStart: []int64{0}, InStart: []int64{0}, NodeFeatures: nodeFeatures, EdgeFeatures: edgeFeatures}
}

// Clear leaves no graphs and no features, and keeps the memory for more. The zero Set may be cleared.
func (s *Set) Clear() {
	*s = Set{
		NodeStart: append(s.NodeStart[:0], 0), InStart: append(s.InStart[:0], 0),
		NodeKind: s.NodeKind[:0], Source: s.Source[:0], EdgeKind: s.EdgeKind[:0],
	}
}

// Append adds a graph with one node for each kind. The caller has checked that
// every edge's ends are among those nodes.
func (s *Set) Append(nodeKinds []int32, edges []Edge) {
	firstNode, firstEdge := len(s.NodeKind), len(s.Source)
	s.NodeKind = append(s.NodeKind, nodeKinds...)
	s.NodeStart = append(s.NodeStart, int64(len(s.NodeKind)))
	s.InStart = append(s.InStart, make([]int64, len(nodeKinds))...)
	s.Source = append(s.Source, make([]int32, len(edges))...)
	s.EdgeKind = append(s.EdgeKind, make([]int32, len(edges))...)

	// A counting sort: next[v] begins as v's first slot and ends as v+1's.
	next := s.InStart[firstNode+1:]
	for _, e := range edges {
		next[e.To]++
	}
	slot := int64(firstEdge)
	for v, degree := range next {
		next[v] = slot
		slot += degree
	}
	for _, e := range edges {
		s.Source[next[e.To]], s.EdgeKind[next[e.To]] = e.From, e.Kind
		next[e.To]++
	}
}

// NodeKinds returns the kinds of graph g's nodes.
func (s *Set) NodeKinds(g int) []int32 { return s.NodeKind[s.NodeStart[g]:s.NodeStart[g+1]] }

// EdgeKinds returns the kinds of graph g's edges.
func (s *Set) EdgeKinds(g int) []int32 {
	return s.EdgeKind[s.InStart[s.NodeStart[g]]:s.InStart[s.NodeStart[g+1]]]
}

// All returns the numbers of all graphs, in order.
func (s *Set) All() []int32 { return Numbers(s.Len()) }
