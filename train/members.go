package train

import (
	"github.com/graphfold/graphfold/model"
	"github.com/graphfold/graphfold/nn"
)

// learners trains the members of an ensemble side by side, on the same batches. They
// differ in their first weights and their dropout, and end with the epoch that is best for their mean.
type learners []*nn.Learner

func newLearners(members model.Ensemble, m *model.Model, among model.Ranks) (all learners) {
	for _, network := range members {
		l := nn.NewLearner(network, m.Task.Loss(), m.Training.Settings.Rate)
		l.Decay = m.Training.Settings.Decay
		l.Join(among)
		all = append(all, l)
	}
	return all
}

func (all learners) learn(b *nn.Batch, labels nn.Labels, rate float64) (activationBytes int) {
	masks := b.Masks
	defer func() { b.Masks = masks }()
	for member, l := range all {
		l.Rate, b.Masks = rate, model.MemberSeed(masks, member)
		activationBytes = l.Learn(b, labels)
	}
	return activationBytes
}

// losses returns the members' mean for each step since the last call.
func (all learners) losses() []float32 {
	mean := all[0].Losses()
	for member, l := range all[1:] {
		for step, loss := range l.Losses() {
			mean[step] += (loss - mean[step]) / float32(member+2)
		}
	}
	return mean
}

func stateOf(all nn.AdamState, member int) nn.AdamState {
	return nn.AdamState{Steps: all.Steps, First: model.Member(all.First, member), Second: model.Member(all.Second, member)}
}

func (all learners) setState(s nn.AdamState) {
	for member, l := range all {
		l.SetState(stateOf(s, member))
	}
}

func (all learners) copyState(s *nn.AdamState) {
	if s.First == nil {
		s.First, s.Second = nn.Weights{}, nn.Weights{}
	}
	for member, l := range all {
		own := stateOf(*s, member)
		l.CopyState(&own)
		s.Steps = own.Steps
		model.SetMember(s.First, member, own.First)
		model.SetMember(s.Second, member, own.Second)
	}
}
