package fold

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/graphfold/graphfold/graph"
)

// Builder makes plans for batches of one set. It serves one goroutine at a time.
type Builder struct {
	Set    *graph.Set
	Mode   Mode
	Layers int // at least 1
	// NodeDropout says that the model will drop out cells of node rows. A row's
	// members share its mask, and the first levels have very few rows, so
	// sketching at depth K then uses the depth-K rows at every level.
	NodeDropout bool

	batch        batch
	refiner      refiner
	rowOf, spare []int32 // each node's row in the latest level
	rows         int
	membership   graph.Sparse
	everyNode    []int32
	distinct     renumbering
	list         []int32
	keys         []uint64
}

// Build makes plan the plan of the listed graphs, reusing its memory. Only
// random folding uses the seed.
func (b *Builder) Build(plan *Plan, graphs []int32, seed uint64) {
	b.batch.load(b.Set, graphs, plan)
	plan.Input, plan.Levels = nil, plan.Levels[:0]
	b.rowOf, b.rows = append(b.rowOf[:0], b.batch.nodeKind...), len(plan.NodeKinds)
	b.spare = append(b.spare[:0], b.rowOf...)

	switch mode := b.Mode; {
	case mode.method == exact:
		b.refine(plan, b.Layers)
	case mode.method == sketch && !b.NodeDropout:
		b.refine(plan, min(mode.depth, b.Layers))
	default:
		b.group(plan, seed)
		plan.Input = &plan.input
	}
	if len(plan.Levels) < b.Layers {
		members := b.rowMembers()
		if plan.Input != nil {
			b.means(plan.Input, len(plan.NodeKinds), members, b.batch.nodeKind)
		}
		level := b.addMeanLevel(plan, members)
		for len(plan.Levels) < b.Layers {
			plan.Levels = append(plan.Levels, level)
		}
	}
	b.everyNode = countUp(b.everyNode, plan.Nodes)
	b.means(&plan.Pool, b.rows, groups{b.batch.graphStart, b.everyNode}, b.rowOf)
}

// refine adds up to depth exact levels. It stops once no colour can split,
// since from there a mean over a row's members is exact too.
func (b *Builder) refine(plan *Plan, depth int) {
	for stable := false; depth > 0 && !stable && b.rows < plan.Nodes; depth-- {
		level := plan.addLevel(b.rows)
		b.refiner.refine(level, b.spare, &b.batch, b.rowOf)
		stable = len(level.Count) == b.rows
		b.rowOf, b.spare, b.rows = b.spare, b.rowOf, len(level.Count)
	}
}

// group chooses the rows that all levels will share.
func (b *Builder) group(plan *Plan, seed uint64) {
	switch b.Mode.method {
	case sketch:
		b.refine(plan, b.Mode.depth)
		plan.Levels = plan.Levels[:0]
	case random:
		rng := rand.New(rand.NewPCG(seed, 0))
		b.rows = int(math.Ceil(b.Mode.share * float64(plan.Nodes)))
		b.rowOf = countUp(b.rowOf, plan.Nodes) // no group is left empty
		for v := b.rows; v < plan.Nodes; v++ {
			b.rowOf[v] = rng.Int32N(int32(b.rows))
		}
		rng.Shuffle(plan.Nodes, func(u, v int) { b.rowOf[u], b.rowOf[v] = b.rowOf[v], b.rowOf[u] })
	default:
		b.rowOf, b.rows = countUp(b.rowOf, plan.Nodes), plan.Nodes
	}
}

func countUp(numbers []int32, n int) []int32 {
	numbers = slices.Grow(numbers[:0], n)[:n]
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}
