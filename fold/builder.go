package fold

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/graphfold/graphfold/graph"
)

// Needs is what a model declares of its wiring. Layers never count degrees or look
// for loops, since the builder applies this to the graphs before any rows merge.
type Needs struct {
	Layers int // at least 1
	// NodeDropout says that the model will drop out cells of node rows. A row's
	// members share its mask, and the first levels have very few rows, so
	// sketching at depth K then uses the depth-K rows at every level.
	NodeDropout bool
	// VirtualNode says that each layer adds a state of the graph to its nodes, the same
	// for all graphs in the first layer. Sketching then uses the depth-K rows at every level too.
	VirtualNode bool
	Weights     EdgeWeights
	Loops       Loops
	// PoolSums and VirtualSums make Plan.Pool and Level.Pool take sums, and not means.
	PoolSums, VirtualSums bool
}

// Builder makes plans for batches of one set. It serves one goroutine at a time.
type Builder struct {
	Set  *graph.Set
	Mode Mode
	Needs

	batch        batch
	refiner      refiner
	rowOf, spare []int32 // each node's row in the latest level
	before       []int32
	rows         int
	membership   graph.Sparse
	everyNode    []int32
	distinct     renumbering
	list         []int32
	keys         []uint64
	sums         []float64
	degree       []int32
	factors      []float64
}

// Build makes plan the plan of the listed graphs, reusing its memory. Only
// random folding uses the seed.
func (b *Builder) Build(plan *Plan, graphs []int32, seed uint64) {
	b.batch.load(b.Set, graphs, plan, b.Loops)
	plan.Input, plan.Levels = nil, plan.Levels[:0]
	b.rowOf, b.rows = append(resize(b.rowOf, plan.Nodes)[:0], b.batch.nodeKind...), len(plan.NodeKinds)
	b.spare, b.everyNode = resize(b.spare, plan.Nodes), countUp(b.everyNode, plan.Nodes)
	if b.Weights > Mean {
		b.partByDegree()
	}

	depth := b.Layers
	if b.Mode.method == sketch {
		depth = min(depth, b.Mode.depth)
	}
	grouped := b.Mode.method != exact && (b.Mode.method != sketch || b.NodeDropout || b.VirtualNode)
	if grouped {
		b.group(plan, seed)
		depth = 0
	}
	plan.InputCount = tally(plan.InputCount, b.rows, b.rowOf)
	if grouped || b.rows > len(plan.NodeKinds) {
		plan.Input = &plan.input
		b.means(plan.Input, len(plan.NodeKinds), b.rowMembers(), b.batch.nodeKind)
	}
	if stable := b.refine(plan, depth, true); len(plan.Levels) < b.Layers {
		if !stable || plan.last().Split != nil {
			b.addMeanLevel(plan)
		}
		plan.repeatLast(b.Layers)
	}
	b.pool(&plan.Pool, b.PoolSums)
}

// refine adds up to depth exact levels, in full if they are to be kept. It stops once no colour can split,
// since from there a mean over a row's members is exact too. A stable last level has the rows of the one before.
func (b *Builder) refine(plan *Plan, depth int, kept bool) (stable bool) {
	for len(plan.Levels) < depth && !stable && b.rows < plan.Nodes {
		var split *graph.Sparse
		graphsDiffer := kept && b.VirtualNode && len(plan.Levels) > 0
		if graphsDiffer && len(plan.Levels) == 1 {
			split = b.partByGraph(&plan.split)
		}
		level := plan.addLevel(b.rows)
		b.refiner.refine(level, b.spare, &b.batch, b.rowOf)
		if kept {
			level.Split = split
			b.exchange(level)
			b.weighAlike(&level.In, b.spare)
		}
		stable = len(level.Count) == b.rows && (graphsDiffer || !kept || !b.VirtualNode)
		b.rowOf, b.spare, b.rows = b.spare, b.rowOf, len(level.Count)
	}
	return stable
}

// group chooses the rows that all levels will share.
func (b *Builder) group(plan *Plan, seed uint64) {
	switch b.Mode.method {
	case sketch:
		b.refine(plan, b.Mode.depth, false)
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

// resize leaves room for one more, which refinement uses.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n+1)[:n] }

func countUp(numbers []int32, n int) []int32 {
	numbers = resize(numbers, n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}

// tally counts how often each number below n occurs.
func tally(counts []float32, n int, numbers []int32) []float32 {
	counts = resize(counts, n)
	clear(counts)
	for _, number := range numbers {
		counts[number]++
	}
	return counts
}
