package fold

import (
	"math"
	"sort"

	"github.com/graphfold/graphfold/graph"
)

// EdgeWeights says what a model multiplies the message of an edge u→v by.
type EdgeWeights int

// The edge weights. Degrees count the loops that the model asks for.
const (
	Unit         EdgeWeights = iota
	Mean                     // 1 / (the edges into v)
	Symmetric                // 1 / √(the edges into v × the edges out of u)
	SymmetricIn              // 1 / √(the edges into v × the edges into u)
	SymmetricOut             // 1 / √(the edges out of v × the edges out of u)
)

// partByDegree puts in a node's first colour the degree that its neighbours read.
func (b *Builder) partByDegree() {
	in := &b.batch.in
	b.degree = resize(b.degree, b.batch.nodes())
	clear(b.degree)
	if b.Weights == SymmetricIn {
		for v := range b.degree {
			b.degree[v] = in.Start[v+1] - in.Start[v]
		}
	} else {
		for _, sender := range in.Index {
			b.degree[sender]++
		}
	}
	b.part(b.degree)
}

// part splits the latest rows so that the members of each have one label. As everywhere, rows are numbered by their first node.
func (b *Builder) part(labels []int32) {
	members, firstWith := b.rowMembers(), b.spare
	for row := range members.count() {
		b.distinct.start(max(len(b.batch.in.Index), len(b.batch.graphStart))+1, b.list)
		b.keys = b.keys[:0]
		for _, v := range members.of(row) {
			part := int(b.distinct.number(labels[v]))
			if part == len(b.keys) {
				b.keys = append(b.keys, uint64(v))
			}
			firstWith[v] = int32(b.keys[part])
		}
		b.list = b.distinct.finish()
	}
	b.rows = 0
	for v, first := range firstWith {
		if b.rowOf[v] = b.rowOf[first]; int(first) == v {
			b.rowOf[v] = int32(b.rows)
			b.rows++
		}
	}
}

// weighFirstMembers weighs an exact level, in which any member of a row stands for all.
func (b *Builder) weighFirstMembers(level *Level, rowOf []int32) {
	for v, row := 0, 0; b.Weights != Unit && row < len(level.Count); v++ {
		if int(rowOf[v]) == row {
			b.weigh(&level.In, row, b.everyNode[v:v+1])
			row++
		}
	}
}

// weigh sets the coefficients of a sorted row to the mean, over its members, of the weights of their edges.
func (b *Builder) weigh(m *graph.Sparse, row int, members []int32) {
	if b.Weights == Unit {
		return
	}
	in, first, entries := &b.batch.in, int(m.Start[row]), int(m.Start[row+1]-m.Start[row])
	b.sums = resize(b.sums, entries)
	clear(b.sums)
	for _, v := range members {
		degree := float64(in.Start[v+1] - in.Start[v])
		if b.Weights == SymmetricOut {
			degree = float64(b.degree[v])
		}
		for e := in.Start[v]; e < in.Start[v+1]; e++ {
			col, kind, weight := b.rowOf[in.Index[e]], in.Kind[e], 1/degree
			if b.Weights > Mean {
				weight = 1 / math.Sqrt(degree*float64(b.degree[in.Index[e]]))
			}
			b.sums[sort.Search(entries, func(i int) bool {
				return m.Index[first+i] > col || m.Index[first+i] == col && m.Kind[first+i] >= kind
			})] += weight
		}
	}
	for i, sum := range b.sums {
		m.Coef[first+i] = float32(sum / float64(len(members)))
	}
}
