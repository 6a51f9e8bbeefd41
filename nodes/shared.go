package nodes

import "github.com/graphfold/graphfold/nn"

// SharedBatch is Batch for training on this rank's share of a step. A node that several ranks
// reach counts as a fraction on each, so that batch norms find the statistics of one rank.
func (p *Part) SharedBatch(n *nn.Network, share nn.Order) *nn.Batch {
	b := p.Batch(n, share.Graphs, true)
	if p.Ranks != nil {
		holders := make([]float32, len(p.Nodes))
		for i, shared := range b.Plan.Levels {
			level, places := *shared, b.Plan.NodeKinds[:len(shared.Count)]
			if clear(holders); !share.Idle {
				for _, place := range places {
					holders[place] = 1
				}
			}
			p.Ranks.StartSum(holders)
			p.Ranks.FinishSums()
			level.Count = make([]float32, len(places))
			for row, place := range places {
				level.Count[row] = 1 / holders[place]
			}
			b.Plan.Levels[i] = &level
		}
		p.prepare(n, b, true, false)
	}
	b.Order = share
	return b
}
