package graph

import (
	"math"
	"slices"

	"github.com/graphfold/graphfold/internal/parallel"
)

// Adjacency holds the edges into each node of one large graph, by ascending sender and with no repeats.
type Adjacency struct {
	Start   []int64 // nodes+1
	From    []int32
	Weight  []float32 // positive; nil if all are 1
	Degrees []float32 // see Degree
}

// eachNode calls do for every node, on all cores if there are many.
func eachNode(nodes int, do func(v int32)) {
	parallel.Spans(nodes, 4096, func(first, end int) {
		for v := first; v < end; v++ {
			do(int32(v))
		}
	})
}

// NewAdjacency applies the one rule for edges. Unless directed, each also runs the other way. An
// edge that is listed more than once counts once, with its largest weight; so does a loop. One of weight 0 is no edge.
func NewAdjacency(nodes int, edges EdgeList, directed bool) *Adjacency {
	each := func(visit func(listed int, from, to int32)) {
		for i, from := range edges.From {
			if edges.Weight != nil && edges.Weight[i] == 0 {
				continue
			}
			if visit(i, from, edges.To[i]); !directed {
				visit(i, edges.To[i], from)
			}
		}
	}
	start := make([]int64, nodes+2)
	each(func(_ int, _, to int32) { start[to+2]++ })
	for v := range nodes {
		start[v+2] += start[v+1]
	}
	a := &Adjacency{Start: start[:nodes+1], From: make([]int32, start[nodes+1])}
	if edges.Weight != nil {
		a.Weight = make([]float32, len(a.From))
	}
	each(func(listed int, from, to int32) {
		if a.From[start[to+1]] = from; a.Weight != nil {
			a.Weight[start[to+1]] = edges.Weight[listed]
		}
		start[to+1]++
	})
	a.mergeRepeats()
	return a.Measured()
}

func (a *Adjacency) mergeRepeats() {
	distinct := make([]int32, a.Nodes())
	eachNode(a.Nodes(), func(v int32) { distinct[v] = int32(sortDistinct(a.Into(v))) })
	var used int64
	for v, count := range distinct {
		from, weight := a.Into(int32(v))
		if copy(a.From[used:], from[:count]); weight != nil {
			copy(a.Weight[used:], weight[:count])
		}
		a.Start[v], used = used, used+int64(count)
	}
	if a.Start[a.Nodes()], a.From = used, a.From[:used]; a.Weight != nil {
		a.Weight = a.Weight[:used]
	}
}

// sortDistinct moves each sender's heaviest edge to the front, and counts those.
func sortDistinct(from []int32, weight []float32) int {
	if weight == nil {
		slices.Sort(from)
		return len(slices.Compact(from))
	}
	keys := make([]uint64, 0, 64)
	for i, u := range from {
		keys = append(keys, uint64(u)<<32|uint64(^math.Float32bits(weight[i]))) // the heaviest first
	}
	slices.Sort(keys)
	keys = slices.CompactFunc(keys, func(x, y uint64) bool { return x>>32 == y>>32 })
	for i, key := range keys {
		from[i], weight[i] = int32(key>>32), math.Float32frombits(^uint32(key))
	}
	return len(keys)
}

// Measured finds the degrees of an adjacency whose other fields have been set by hand, and returns it.
func (a *Adjacency) Measured() *Adjacency {
	a.Degrees = make([]float32, a.Nodes())
	eachNode(a.Nodes(), func(v int32) {
		from, weight := a.Into(v)
		var total float64
		for i, u := range from {
			if u != v {
				total += float64(WeightAt(weight, i))
			}
		}
		a.Degrees[v] = float32(total)
	})
	return a
}

// Nodes returns the number of nodes.
func (a *Adjacency) Nodes() int { return len(a.Start) - 1 }

// Into returns the senders of the edges into v, and their weights, which are nil if all are 1.
func (a *Adjacency) Into(v int32) (from []int32, weight []float32) {
	first, end := a.Start[v], a.Start[v+1]
	if a.Weight != nil {
		weight = a.Weight[first:end]
	}
	return a.From[first:end], weight
}

// WeightAt reads weights that may be nil.
func WeightAt(weight []float32, i int) float32 {
	if weight == nil {
		return 1
	}
	return weight[i]
}

// Degree returns the summed weight of the edges into v from other nodes.
func (a *Adjacency) Degree(v int32) float32 { return a.Degrees[v] }

// Among returns the graph of some nodes, given in ascending order, and numbers them by their places there.
func (a *Adjacency) Among(nodes []int32) *Adjacency {
	if len(nodes) == a.Nodes() {
		return a
	}
	return a.Select(nodes, func(_, _ int32) bool { return true })
}

// Select returns the graph of some nodes, numbered by their places in that list, with the edges that
// keep accepts between those places. Senders stay in their order, so they ascend only if the list does.
func (a *Adjacency) Select(nodes []int32, keep func(from, to int32) bool) *Adjacency {
	place, part := Places(a.Nodes(), nodes), &Adjacency{Start: make([]int64, len(nodes)+1)}
	// The first pass only counts, so that the largest arrays are made once.
	pass := func(to int32) (kept int64) {
		from, weight := a.Into(nodes[to])
		for i, u := range from {
			if place[u] < 0 || !keep(place[u], to) {
				continue
			}
			if part.From != nil {
				if part.From[part.Start[to]+kept] = place[u]; weight != nil {
					part.Weight[part.Start[to]+kept] = weight[i]
				}
			}
			kept++
		}
		return kept
	}
	eachNode(len(nodes), func(v int32) { part.Start[v+1] = pass(v) })
	for v := range nodes {
		part.Start[v+1] += part.Start[v]
	}
	if entries := part.Start[len(nodes)]; entries > 0 {
		if part.From = make([]int32, entries); a.Weight != nil {
			part.Weight = make([]float32, entries)
		}
		eachNode(len(nodes), func(v int32) { pass(v) })
	}
	return part.Measured()
}

// Places returns, for each of all nodes, its place among some, or -1.
func Places(all int, some []int32) []int32 {
	place := slices.Repeat([]int32{-1}, all)
	for i, v := range some {
		place[v] = int32(i)
	}
	return place
}

// Numbers returns 0 to n-1.
func Numbers(n int) []int32 {
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}
