package train

import (
	"cmp"
	"encoding/json"
	"iter"
	"math/rand/v2"

	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

// agree refuses ranks that were given other settings, or that read other files under the same names.
func (p *problem) agree(among model.Ranks) error {
	t := p.model.Training
	text := func(values ...any) string {
		encoded, _ := json.Marshal(values) // valid settings always encode
		return string(encoded)
	}
	return cmp.Or(
		among.Agree("their data", text(t.Data.Fingerprint, t.Data.Labels, t.Data.SplitFingerprint)),
		among.Agree("their checkpoints, which must lie where all can read them", text(t.History)),
		among.Agree("their settings", text(t.Settings)),
	)
}

// shares yields this rank's part of each order. The parts are of nearly equal cost, since every batch norm waits for the slowest.
func shares(orders iter.Seq[nn.Order], among model.Ranks, cost func(item int32) int) iter.Seq[nn.Order] {
	if among.Size() == 1 {
		return orders
	}
	return func(yield func(nn.Order) bool) {
		for whole := range orders {
			if !yield(shareOf(whole, among, cost)) {
				return
			}
		}
	}
}

func shareOf(whole nn.Order, among model.Ranks, cost func(item int32) int) nn.Order {
	own, total, before := nn.Order{Seed: ownSeed(whole.Seed, among), Masks: ownSeed(whole.Masks, among)}, 0, 0
	for _, item := range whole.Graphs {
		total += cost(item)
	}
	for _, item := range whole.Graphs {
		if middle := before + cost(item)/2; middle*among.Size()/total == among.Rank() {
			own.Graphs = append(own.Graphs, item)
		}
		before += cost(item)
	}
	if own.Others, own.Idle = len(whole.Graphs)-len(own.Graphs), own.Graphs == nil; own.Idle {
		own.Graphs = whole.Graphs[:1]
	}
	return own
}

// ownSeed keeps the ranks from drawing the same masks and neighbours.
func ownSeed(seed uint64, among model.Ranks) uint64 {
	if among.Leads() {
		return seed
	}
	return rand.NewPCG(seed, uint64(among.Rank())).Uint64()
}
