package train

import (
	"cmp"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/graphfold/graphfold/graph"
	"github.com/graphfold/graphfold/nn"
)

// orders yields the batches of every epoch from the given one, so that the feed can run
// on across their ends. All that is random in an epoch follows from the seed and its
// number, so a resumed run repeats an unbroken one.
func (p *problem) orders(first int, cut func(batch []int32) [][]int32) iter.Seq[nn.Order] {
	settings := p.model.Training.Settings
	return func(yield func(nn.Order) bool) {
		for number := first; number <= settings.Epochs; number++ {
			rng, shuffled := rand.New(rand.NewPCG(settings.Seed, uint64(number))), slices.Clone(p.train)
			rng.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
			seed := rng.Uint64()
			for _, batch := range evenBatches(shuffled, settings.Batch) {
				for _, graphs := range cut(batch) {
					if !yield(nn.Order{Graphs: graphs, Seed: seed, Masks: rng.Uint64()}) {
						return
					}
					seed++
				}
			}
		}
	}
}

// leastNodeCap spares small batches, which vary most and cost little, from being cut.
const leastNodeCap = 8192

// evenBatches cuts graphs into the fewest batches of at most size, all nearly
// equal. A last batch of a few graphs would upset the running statistics.
func evenBatches(graphs []int32, size int) [][]int32 {
	batches := make([][]int32, (len(graphs)-1)/size+1)
	for i := range batches {
		batches[i] = graphs[i*len(graphs)/len(batches) : (i+1)*len(graphs)/len(batches)]
	}
	return batches
}

// capped cuts a batch with too many nodes into parts of about equal nodes. A graph that is too
// large by itself goes with the smallest, since batch norm learns nothing from one graph.
func capped(set *graph.Set, batch []int32, mostNodes int) [][]int32 {
	if nodes, _ := set.Size(batch); len(batch) < 4 || nodes <= mostNodes {
		return [][]int32{batch}
	}
	largestFirst := slices.SortedStableFunc(slices.Values(batch), func(a, b int32) int { return cmp.Compare(set.Nodes(int(b)), set.Nodes(int(a))) })
	var halves [2][]int32
	excess := 0 // of the first half's nodes over the second's
	for _, g := range largestFirst {
		if excess <= 0 {
			halves[0], excess = append(halves[0], g), excess+set.Nodes(int(g))
		} else {
			halves[1], excess = append(halves[1], g), excess-set.Nodes(int(g))
		}
	}
	if last := len(halves[1]) - 1; len(halves[0]) == 1 {
		halves[0], halves[1] = append(halves[0], halves[1][last]), halves[1][:last]
	}
	return append(capped(set, halves[0], mostNodes), capped(set, halves[1], mostNodes)...)
}
