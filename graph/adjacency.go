package graph

import (
	"math"
	"slices"
)

// Adjacency holds the edges into each node of one large graph, by ascending sender and with no repeats.
type Adjacency struct {
	Start  []int64 // nodes+1
	From   []int32
	Weight []float32 // positive; nil if all are 1

	degree []float32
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
	var used int64
	var keys []uint64
	for v := range int32(a.Nodes()) {
		from, weight := a.Into(v)
		a.Start[v] = used
		if weight == nil {
			slices.Sort(from)
			used += int64(copy(a.From[used:], slices.Compact(from)))
			continue
		}
		keys = keys[:0]
		for i, u := range from {
			keys = append(keys, uint64(u)<<32|uint64(^math.Float32bits(weight[i]))) // the heaviest first
		}
		slices.Sort(keys)
		for _, key := range slices.CompactFunc(keys, func(x, y uint64) bool { return x>>32 == y>>32 }) {
			a.From[used], a.Weight[used] = int32(key>>32), math.Float32frombits(^uint32(key))
			used++
		}
	}
	if a.Start[a.Nodes()], a.From = used, a.From[:used]; a.Weight != nil {
		a.Weight = a.Weight[:used]
	}
}

// Measured finds the degrees of an adjacency whose fields have been set by hand, and returns it.
func (a *Adjacency) Measured() *Adjacency {
	a.degree = make([]float32, a.Nodes())
	for v := range int32(a.Nodes()) {
		from, weight := a.Into(v)
		var total float64
		for i, u := range from {
			if u != v {
				total += float64(WeightAt(weight, i))
			}
		}
		a.degree[v] = float32(total)
	}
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
func (a *Adjacency) Degree(v int32) float32 { return a.degree[v] }

// Among returns the graph of some nodes, given in ascending order, and numbers them by their places there.
func (a *Adjacency) Among(nodes []int32) *Adjacency {
	if len(nodes) == a.Nodes() {
		return a
	}
	place, part := Places(a.Nodes(), nodes), &Adjacency{Start: make([]int64, 1, len(nodes)+1)}
	for _, v := range nodes {
		from, weight := a.Into(v)
		for i, u := range from {
			if place[u] < 0 {
				continue
			}
			if part.From = append(part.From, place[u]); weight != nil {
				part.Weight = append(part.Weight, weight[i])
			}
		}
		part.Start = append(part.Start, int64(len(part.From)))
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
