package serve

import (
	"errors"
	"slices"
)

const deepestNesting = 4

var errUneven = errors.New("its lists differ in length or in depth, or nest too deeply")

// nesting finds the shape of lists within lists. Each step reports whether they still nest evenly.
type nesting struct {
	depth, deepest int
	hasCells       bool
	counts         [deepestNesting + 1]int // of the lists that are open, by depth
	lengths        [deepestNesting + 1]int // of those that have closed, plus one
}

func (n *nesting) open() bool {
	if n.depth == deepestNesting || n.hasCells && n.depth == n.deepest {
		return false
	}
	n.counts[n.depth]++
	n.depth++
	n.counts[n.depth], n.deepest = 0, max(n.deepest, n.depth)
	return true
}

func (n *nesting) close() bool {
	before, now := n.lengths[n.depth], n.counts[n.depth]+1
	n.lengths[n.depth] = now
	n.depth--
	return before == 0 || before == now
}

func (n *nesting) cell() bool {
	n.counts[n.depth]++
	n.hasCells = true
	return n.depth == n.deepest
}

// shape is nil for a lone value.
func (n *nesting) shape() []int {
	if n.deepest == 0 {
		return nil
	}
	shape := slices.Clone(n.lengths[1:][:n.deepest])
	for i := range shape {
		shape[i]--
	}
	return shape
}
