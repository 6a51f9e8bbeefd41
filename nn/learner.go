package nn

import (
	"github.com/graphfold/graphfold/internal/backend"
	"github.com/graphfold/graphfold/internal/ranks"
)

// Learner trains a network with Adam.
type Learner struct {
	// Rate may change between steps. Decay times a weight joins its gradient.
	Rate, Decay float64

	network              *Network
	loss                 Loss
	grads, first, second backend.Matrix
	losses               backend.Matrix // a row for each unread step
	steps, unread        int
	ranks                *ranks.Group
	sum                  *gradientSum // nil without ranks
}

// AdamState is what a Learner remembers between steps.
type AdamState struct {
	Steps         int
	First, Second Weights
}

// NewLearner returns a learner that has taken no steps.
func NewLearner(n *Network, loss Loss, rate float64) *Learner {
	l := &Learner{network: n, loss: loss, Rate: rate}
	l.grads, l.first, l.second = n.params.allocate(n.device), n.params.allocate(n.device), n.params.allocate(n.device)
	l.losses = backend.Matrix{Memory: n.device.Alloc(MaxUnreadSteps * backend.Align), Rows: MaxUnreadSteps, Cols: 1}
	for _, p := range n.params.all {
		p.Grad = p.in(l.grads)
	}
	return l
}

// Join has the learner take each step together with one on every other rank, as one
// step on all their batches. They must start from the same weights.
func (l *Learner) Join(g *ranks.Group) {
	if l.ranks = g; g != nil {
		l.sum = &gradientSum{ranks: g, network: l.network, grads: l.grads, host: make([]float32, l.network.params.trainedFloats)}
	}
}

// MaxUnreadSteps is the most steps that may pass between two calls of Losses.
const MaxUnreadSteps = 32

// Step is Learn for labels with no weights or bounds.
func (l *Learner) Step(b *Batch, labels []float32) (activationBytes int) {
	return l.Learn(b, Labels{Values: labels})
}

// Learn takes a step on one batch, and returns the memory that was kept for the backward
// pass. It does not wait for the device.
func (l *Learner) Learn(b *Batch, labels Labels) (activationBytes int) {
	n := l.network
	n.tape.BeginTraining(b.Masks)
	n.tape.Pool(l.ranks, b.Idle)
	n.sum = l.sum
	outputs := n.forward(b)
	n.sum = nil
	n.loss(l.loss, l.losses.Row(l.unread), outputs, len(b.Graphs), labels, l.labelWeight(b, labels))
	activationBytes = n.tape.LiveBytes()
	if n.tape.Backward(); l.sum != nil {
		l.sum.finish()
	}
	l.steps, l.unread = l.steps+1, l.unread+1
	trained := func(flat backend.Matrix) backend.Matrix {
		flat.Cols = n.params.trainedFloats
		return flat
	}
	n.device.Adam(trained(n.weights), trained(l.grads), trained(l.first), trained(l.second),
		backend.AdamStep{Number: l.steps, Rate: l.Rate, Decay: l.Decay, Beta1: 0.9, Beta2: 0.999, Epsilon: 1e-8})
	return activationBytes
}

// labelWeight returns what makes the step's loss a mean over the labels of all ranks.
func (l *Learner) labelWeight(b *Batch, labels Labels) float32 {
	if b.Idle {
		ranks.Total(l.ranks, 0)
		return 0
	}
	return 1 / float32(max(ranks.Total(l.ranks, labels.Known()), 1))
}

// Losses waits for the steps since the last call, and returns each one's loss before its update.
func (l *Learner) Losses() []float32 {
	unread, losses := l.losses, make([]float32, l.unread)
	unread.Rows, l.unread = l.unread, 0
	l.network.device.Download(losses, unread)
	if l.ranks != nil {
		l.ranks.StartSum(losses)
		l.ranks.FinishSums()
	}
	return losses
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
