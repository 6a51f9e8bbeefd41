package fold

import (
	"iter"

	"github.com/graphfold/graphfold/graph"
)

// Colouring gives each node of some graphs, graph after graph, a number below Count.
// Colours are numbered in the order of their first nodes.
type Colouring struct {
	Of    []int32
	Count int
}

// Colourer finds the colours that exact folding makes rows of, before a model's
// Needs split any. It serves one goroutine at a time.
type Colourer struct {
	Set *graph.Set

	batch    batch
	refiner  refiner
	plan     Plan
	from, to []int32
}

// Depths yields the colouring of the listed graphs at each depth from 0 to deepest.
// One is valid until the next is asked for.
func (c *Colourer) Depths(graphs []int32, deepest int) iter.Seq2[int, Colouring] {
	return func(yield func(int, Colouring) bool) {
		c.batch.load(c.Set, graphs, &c.plan, NoLoops)
		nodes, count := c.batch.nodes(), len(c.plan.NodeKinds)
		c.from, c.to = resize(c.from, nodes), resize(c.to, nodes)
		copy(c.from, c.batch.nodeKind)
		stable := false
		for depth := 0; yield(depth, Colouring{c.from, count}) && depth < deepest; depth++ {
			if !stable {
				c.plan.Levels = c.plan.Levels[:0]
				level := c.plan.addLevel(count)
				c.refiner.refine(level, c.to, &c.batch, c.from)
				stable = len(level.Count) == count
				c.from, c.to, count = c.to, c.from, len(level.Count)
			}
		}
	}
}
