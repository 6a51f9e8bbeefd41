package nn

import "github.com/graphfold/graphfold/internal/backend"

// Learner trains a network with Adam.
type Learner struct {
	network              *Network
	loss                 Loss
	rate                 float64
	grads, first, second backend.Matrix
	steps                int
}

// AdamState is what a Learner remembers between steps.
type AdamState struct {
	Steps         int
	First, Second Weights
}

// NewLearner returns a learner that has taken no steps.
func NewLearner(n *Network, loss Loss, rate float64) *Learner {
	l := &Learner{network: n, loss: loss, rate: rate}
	l.grads, l.first, l.second = n.params.allocate(n.device), n.params.allocate(n.device), n.params.allocate(n.device)
	for _, p := range n.params.all {
		p.Grad = p.in(l.grads)
	}
	return l
}

// Step learns from one batch, whose dropout masks follow from the seed. It returns
// the loss before the update, and the memory that was kept for the backward pass.
func (l *Learner) Step(b *Batch, labels []float32, seed uint64) (loss float64, activationBytes int) {
	n := l.network
	n.tape.BeginTraining(seed)
	total := n.loss(l.loss, n.forward(b), len(b.Graphs), labels)
	activationBytes = n.tape.LiveBytes()
	n.tape.Backward()
	l.steps++
	n.device.Adam(n.weights, l.grads, l.first, l.second,
		backend.AdamStep{Number: l.steps, Rate: l.rate, Beta1: 0.9, Beta2: 0.999, Epsilon: 1e-8})
	return n.scalar(total), activationBytes
}

// CopyState copies the learner's state into s, reusing its tensors.
func (l *Learner) CopyState(s *AdamState) {
	if s.First == nil {
		s.First, s.Second = Weights{}, Weights{}
	}
	s.Steps = l.steps
	l.network.params.download(l.network.device, s.First, l.first)
	l.network.params.download(l.network.device, s.Second, l.second)
}

// SetState restores what CopyState saved.
func (l *Learner) SetState(s AdamState) {
	l.steps = s.Steps
	l.network.params.upload(l.network.device, l.first, s.First)
	l.network.params.upload(l.network.device, l.second, s.Second)
}
