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

// factor returns what the degree at one of its ends does to an edge's weight.
func (b *Builder) factor(degree int32) float64 {
	if b.Weights == Mean {
		return 1 / float64(degree)
	}
	return 1 / math.Sqrt(float64(degree))
}

func (b *Builder) receiverFactor(v int32) float64 {
	if b.Weights == SymmetricOut {
		return b.factor(b.degree[v])
	}
	return b.factor(b.batch.in.Start[v+1] - b.batch.in.Start[v])
}

func (b *Builder) senderFactor(u int32) float64 {
	if b.Weights == Mean {
		return 1
	}
	return b.factor(b.degree[u])
}

// weighAlike weighs the counts of edges in m, where any member of a row, or of a previous one, stands for all.
// Rows must be numbered by their first node.
func (b *Builder) weighAlike(m *graph.Sparse, rowOf []int32) {
	if b.Weights == Unit {
		return
	}
	b.factors = b.factors[:0]
	for u, row := range b.rowOf {
		if int(row) == len(b.factors) {
			b.factors = append(b.factors, b.senderFactor(int32(u)))
		}
	}
	for v, row := int32(0), 0; row < m.Rows(); v++ {
		if int(rowOf[v]) == row {
			own := b.receiverFactor(v)
			cols, coef := m.Row(row)
			for i, col := range cols {
				coef[i] = float32(float64(coef[i]) * own * b.factors[col])
			}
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
		own := b.receiverFactor(v)
		for e := in.Start[v]; e < in.Start[v+1]; e++ {
			col, kind := b.rowOf[in.Index[e]], in.Kind[e]
			b.sums[sort.Search(entries, func(i int) bool {
				return m.Index[first+i] > col || m.Index[first+i] == col && m.Kind[first+i] >= kind
			})] += own * b.senderFactor(in.Index[e])
		}
	}
	for i, sum := range b.sums {
		m.Coef[first+i] = float32(sum / float64(len(members)))
	}
}
